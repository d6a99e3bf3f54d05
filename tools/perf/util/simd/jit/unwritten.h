/* SPDX-License-Identifier: GPL-2.0 */
/*
 * V8 writes its jitdump through stdio and never flushes it. So its newest function, which is
 * often the hottest, is only in the process's buffer, and is lost if the process is killed.
 */
#ifndef __PERF_SIMD_JIT_UNWRITTEN_H
#define __PERF_SIMD_JIT_UNWRITTEN_H

#include <linux/sizes.h>

#include "memory.h"

/* The buffer of stdio is no larger than this. */
#define JIT_UNWRITTEN_SIZE	SZ_8K

struct jit_unwritten {
	/* The address of the process's FILE, or 0 */
	u64 stream;
	/* The last good copy of its buffer, and where in the file that will be written */
	u64 offset;
	size_t size;
	u8 bytes[JIT_UNWRITTEN_SIZE];
};

/* Find the FILE with which the process writes to its file descriptor @number. */
void jit_unwritten__find(struct jit_unwritten *unwritten, const struct jit_memory *memory,
			 int number);
/* Copy the buffer again. @fd is perf's own descriptor for that file. */
void jit_unwritten__update(struct jit_unwritten *unwritten, const struct jit_memory *memory,
			   int fd);

#endif /* __PERF_SIMD_JIT_UNWRITTEN_H */
