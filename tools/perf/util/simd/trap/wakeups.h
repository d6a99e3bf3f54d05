/* SPDX-License-Identifier: GPL-2.0 */
/* Make sure that the thread which an ignored signal wakes is the one that stops for it. */
#ifndef __PERF_SIMD_TRAP_WAKEUPS_H
#define __PERF_SIMD_TRAP_WAKEUPS_H

#include "task.h"

/*
 * The process of @task is about to be sent @signal. If this returns true, the signal must
 * be sent before the tracer lets any thread of that process run again.
 */
bool trap_wakeups__expect(struct trap_task *task, int signal);
/* The tracer is about to let @task run. */
void trap_wakeups__before_resume(struct trap_task *task);

#endif /* __PERF_SIMD_TRAP_WAKEUPS_H */
