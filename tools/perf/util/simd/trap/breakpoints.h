/* SPDX-License-Identifier: GPL-2.0 */
/* What happens when a thread hits one of the tracer's breakpoints. */
#ifndef __PERF_SIMD_TRAP_BREAKPOINTS_H
#define __PERF_SIMD_TRAP_BREAKPOINTS_H

#include "task.h"

/*
 * The task has got a SIGTRAP with @info. Return false unless a breakpoint of the tracer's has
 * caused it. Otherwise @status gets 0, or another stop that the caller must now handle.
 */
bool trap_breakpoints__hit(struct trap_run *run, struct trap_task *task, const siginfo_t *info,
			   int *status);
/*
 * A program that clears its flags begins a new piece of work, as NumPy does for each operation.
 * From now on that ends the pause of a flood, so that the next piece is watched from its start.
 */
void trap_breakpoints__watch_flags(struct trap_task *task);
/* Put back, for a few hits, the breakpoints of the writes to MXCSR that ran too often. */
void trap_breakpoints__watch_writes_again(struct trap_task *task);

#endif /* __PERF_SIMD_TRAP_BREAKPOINTS_H */
