/* SPDX-License-Identifier: GPL-2.0 */
/* Undo what the kernel changes when it forces a SIGFPE or SIGTRAP of ours on the program. */
#ifndef __PERF_SIMD_TRAP_SIGNALS_H
#define __PERF_SIMD_TRAP_SIGNALS_H

#include "task.h"

/*
 * The functions that return an int make the task run. They return 0, or the status of
 * another stop that the task has come to meanwhile, such as its end. The caller must then
 * handle that stop instead of its own.
 */

/* The task has got @signal because of the tracer. Put back its handler and its mask. */
int trap_signals__restore(struct trap_task *task, int signal);
/* The task is about to get the program's own @signal. Make sure that its handler is there. */
int trap_signals__secure(struct trap_task *task, int signal);
/* The task is a new process. Give it the handlers that its parent should have had. */
int trap_signals__inherit(struct trap_task *task);
/* Has the CPU raised @signal while the same one was blocked and pending? It then has @info. */
bool trap_signals__is_merged(struct trap_task *task, int signal, const siginfo_t *info);
/* Send the task its own @signal again, after a signal from the CPU has merged with it. */
void trap_signals__requeue(struct trap_task *task, int signal);

#endif /* __PERF_SIMD_TRAP_SIGNALS_H */
