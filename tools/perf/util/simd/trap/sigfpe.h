/* SPDX-License-Identifier: GPL-2.0 */
/* What happens when an instruction raises an exception that is unmasked. */
#ifndef __PERF_SIMD_TRAP_SIGFPE_H
#define __PERF_SIMD_TRAP_SIGFPE_H

#include "task.h"

enum trap_sigfpe_outcome {
	/* The instruction has completed, or will trap again. */
	SIGFPE_HANDLED,
	/* The task is at a SIGFPE that it would have got without the tracer too. */
	SIGFPE_IS_OWN,
};

/*
 * The CPU has raised SIGFPE with @info. Run the instruction again with the program's own
 * MXCSR, and count what it raises. @status gets 0, or another stop that the caller must handle.
 */
enum trap_sigfpe_outcome trap_sigfpe__handle(struct trap_run *run, struct trap_task *task,
					     const siginfo_t *info, int *status);

#endif /* __PERF_SIMD_TRAP_SIGFPE_H */
