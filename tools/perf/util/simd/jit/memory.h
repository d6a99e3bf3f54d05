/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc tells of a process that runs on meanwhile. */
#ifndef __PERF_SIMD_JIT_MEMORY_H
#define __PERF_SIMD_JIT_MEMORY_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct jit_memory {
	pid_t pid;
	/* Its /proc/PID/mem, or -1. This stays with the program, and ends with an exec. */
	int fd;
};

void jit_memory__open(struct jit_memory *memory, pid_t pid);
void jit_memory__close(struct jit_memory *memory);
/* Return false once the program has ended, or has made an exec. */
bool jit_memory__is_alive(const struct jit_memory *memory);
bool jit_memory__read(const struct jit_memory *memory, u64 address, void *to, size_t size);
bool jit_memory__write(const struct jit_memory *memory, u64 address, const void *from, size_t size);
/* The address of the variable @name in the mapped file whose path matches @pattern, or 0 */
u64 jit_memory__variable(const struct jit_memory *memory, const char *pattern, const char *name);
/* The number of the file descriptor with which the process has @path open, or -1 */
int jit_memory__descriptor(const struct jit_memory *memory, const char *path);

#endif /* __PERF_SIMD_JIT_MEMORY_H */
