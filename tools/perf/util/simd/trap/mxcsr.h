/* SPDX-License-Identifier: GPL-2.0 */
/* The two values of a thread's MXCSR: the real one, and the program's own. */
#ifndef __PERF_SIMD_TRAP_MXCSR_H
#define __PERF_SIMD_TRAP_MXCSR_H

#include "task.h"

/* Get the program's own value, and note what the real one shows of missed exceptions. */
u32 trap_mxcsr__get(struct trap_run *run, struct trap_task *task);
/* Put @own into the register as it is, for a step or for a signal's frame. */
void trap_mxcsr__expose(struct trap_task *task, u32 own);
/* Put @own into the register, with the watched exceptions unmasked. */
void trap_mxcsr__arm(struct trap_run *run, struct trap_task *task, u32 own);
/* The real register as it is, which trap_mxcsr__load() takes after the program has written it */
u32 trap_mxcsr__read(struct trap_task *task);
/*
 * The program has written @value. Unless @is_exact, that may stem from a copy of the real
 * register. Decide which of its unmasked exceptions are the program's, and arm the rest.
 */
void trap_mxcsr__load(struct trap_run *run, struct trap_task *task, u32 value, bool is_exact);
/* The watched exceptions that the program has not unmasked itself */
u32 trap_mxcsr__ours(const struct trap_run *run, const struct trap_task *task);
/* From now on, some code of the task's process can read MXCSR unseen. */
void trap_mxcsr__leak(struct trap_run *run, struct trap_task *task);

#endif /* __PERF_SIMD_TRAP_MXCSR_H */
