/* SPDX-License-Identifier: GPL-2.0 */
/* Take perf's option back from a runtime that it would harm. */
#ifndef __PERF_SIMD_JIT_WITHDRAW_H
#define __PERF_SIMD_JIT_WITHDRAW_H

#include <sys/types.h>

/*
 * The process @pid has mapped the file @path for execution. If that shows a JVM or a node that
 * perf's option would harm, blank the option.
 */
void jit_option__check(pid_t pid, const char *path);

#endif /* __PERF_SIMD_JIT_WITHDRAW_H */
