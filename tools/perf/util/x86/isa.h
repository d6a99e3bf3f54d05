/* SPDX-License-Identifier: GPL-2.0 */
/* The extensions of x86's instruction set. Each has a small number, and 0 stands for none. */
#ifndef __PERF_X86_ISA_H
#define __PERF_X86_ISA_H

#include <linux/types.h>

#define X86_NR_ISAS	256

/* The extension that a ZydisISASet belongs to */
u8 x86_isa__of_set(unsigned int set);
/* A name such as SSE2 or AVX512F, or NULL if @isa is not the number of an extension. */
const char *x86_isa__name(u8 isa);
/* The one of two extensions that came to CPUs later */
u8 x86_isa__newer(u8 a, u8 b);

#endif /* __PERF_X86_ISA_H */
