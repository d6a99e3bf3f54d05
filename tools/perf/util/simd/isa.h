/* SPDX-License-Identifier: GPL-2.0 */
/* The extensions of x86's instruction set. Each has a small number, and 0 is none. */
#ifndef __PERF_SIMD_ISA_H
#define __PERF_SIMD_ISA_H

#include <linux/types.h>

/* From a ZydisISASet */
u8 simd_isa__of_set(unsigned int set);
/* As in SSE2 or AVX512F, or NULL if @isa is not the number of an extension. */
const char *simd_isa__name(u8 isa);
/* The one that came later. */
u8 simd_isa__newer(u8 a, u8 b);

#endif /* __PERF_SIMD_ISA_H */
