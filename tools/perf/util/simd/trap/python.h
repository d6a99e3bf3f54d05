/* SPDX-License-Identifier: GPL-2.0 */
/* The Python functions that a stopped thread is in, read from CPython's memory. */
#ifndef __PERF_SIMD_TRAP_PYTHON_H
#define __PERF_SIMD_TRAP_PYTHON_H

#include "task.h"

#define TRAP_UNKNOWN_PYTHON	(-1)

/* Is @file_name that of CPython's program, or of its library? */
bool trap_python__is_file(const char *file_name);
/*
 * Fill in up to @max frames, from the innermost on. @fs_base tells which thread it is. Return
 * their number, or TRAP_UNKNOWN_PYTHON for a version whose structures are not known.
 */
int trap_python__frames(struct trap_task *task, u64 fs_base, struct trap_frame *frames, int max);

#endif /* __PERF_SIMD_TRAP_PYTHON_H */
