/* SPDX-License-Identifier: GPL-2.0 */
/* Decide what each stop of a traced thread means, and let the thread go on. */
#ifndef __PERF_SIMD_TRAP_TRACER_H
#define __PERF_SIMD_TRAP_TRACER_H

#include "task.h"

/* Attach to @pid, which has yet to make its exec. Return 0, or -1 with errno. */
int trap_tracer__seize(struct trap_run *run, pid_t pid);
/*
 * Handle one stop or end of a task, without waiting for one. Return the task's ID and its
 * @status as waitpid() does, or 0 if there is nothing to do, or -1 if no task is left.
 */
pid_t trap_tracer__handle_next(struct trap_run *run, int *status);
/* Stop the running threads whose MXCSR needs a look. */
void trap_tracer__poll(struct trap_run *run);

#endif /* __PERF_SIMD_TRAP_TRACER_H */
