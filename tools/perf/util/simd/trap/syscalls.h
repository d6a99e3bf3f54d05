/* SPDX-License-Identifier: GPL-2.0 */
/* Follow the system calls that change what the tracer relies on. */
#ifndef __PERF_SIMD_TRAP_SYSCALLS_H
#define __PERF_SIMD_TRAP_SYSCALLS_H

#include "task.h"

/* The task is at the start or the end of a call. Return 0, or another stop to be handled. */
int trap_syscalls__handle(struct trap_run *run, struct trap_task *task, bool is_seccomp);
/* Stop watching the task's process if one of the tracer's signals could do lasting damage there. */
void trap_syscalls__check_sandbox(struct trap_run *run, struct trap_task *task);

#endif /* __PERF_SIMD_TRAP_SYSCALLS_H */
