/* SPDX-License-Identifier: GPL-2.0 */
/* A generated function as a small ELF file in perf's build-ID cache. */
#ifndef __PERF_SIMD_JIT_CACHE_H
#define __PERF_SIMD_JIT_CACHE_H

#include "../../build-id.h"
#include "code.h"

struct jit_file {
	/* Its size is 0 if the file could not be written. */
	struct build_id id;
	/* As in "/jit/numba-jit-1f0c93aa.so" */
	char path[40];
};

/* Write the file unless that has been done. Return NULL on failure. */
const struct jit_file *jit_code__cache(struct jit_code *code, const char *runtime);

#endif /* __PERF_SIMD_JIT_CACHE_H */
