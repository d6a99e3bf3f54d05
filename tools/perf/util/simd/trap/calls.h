/* SPDX-License-Identifier: GPL-2.0 */
/* Finish the system calls that only the tracer has cut short. */
#ifndef __PERF_SIMD_TRAP_CALLS_H
#define __PERF_SIMD_TRAP_CALLS_H

#include "task.h"

/* The task is at a stop that it would not have had without the tracer. */
void trap_call__resume(struct trap_run *run, struct trap_task *task);
/* The task is at the end of a call that trap_call__resume() has made. */
void trap_call__continue(struct trap_task *task, const struct user_regs_struct *regs);
/* A signal of the program's own has come, so the call ends now, as it would anyway. */
void trap_call__give_up(struct trap_task *task);
/* The task is gone. */
void trap_call__forget(struct trap_task *task);
/* Interrupt the calls whose time is up. Return the next deadline, or ~0. */
u64 trap_calls__expire(struct trap_run *run, u64 now);

#endif /* __PERF_SIMD_TRAP_CALLS_H */
