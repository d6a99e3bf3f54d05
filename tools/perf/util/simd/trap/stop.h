/* SPDX-License-Identifier: GPL-2.0 */
/* --stop: leave a process stopped and untraced, before the instruction that made a bad number. */
#ifndef __PERF_SIMD_TRAP_STOP_H
#define __PERF_SIMD_TRAP_STOP_H

#include "execution.h"

/* The task has run such an instruction. Put it back to @before, and begin to stop its process. */
void trap_stop__begin(struct trap_run *run, struct trap_task *task,
		      const struct trap_state *before);
/*
 * A thread of that process has stopped for job control. Let go of it if that is safe. Return false
 * if the caller must resume it, to take a signal of the tracer's. Otherwise @task may be freed.
 */
bool trap_stop__release(struct trap_run *run, struct trap_task *task);
/* Has the tracer let go of all its threads? */
bool trap_stop__is_done(const struct trap_run *run);

#endif /* __PERF_SIMD_TRAP_STOP_H */
