/* SPDX-License-Identifier: GPL-2.0 */
/* Run one instruction of a stopped thread, while the tracer waits. */
#ifndef __PERF_SIMD_TRAP_STEP_H
#define __PERF_SIMD_TRAP_STEP_H

#include "task.h"

struct trap_step {
	/* The instruction has completed. */
	bool has_run;
	/*
	 * The status of a stop that is not the step's own, or 0. It may be a fault of the
	 * instruction, a signal from elsewhere, or the thread's end. The caller must handle it.
	 */
	int status;
};

/* Run the instruction at the IP in @regs, which are the thread's registers. */
struct trap_step trap_task__step(struct trap_task *task, const struct user_regs_struct *regs);
/*
 * Run @insn, whose own place has a breakpoint. That stays, so no other thread can slip past.
 * If the instruction does not complete, the IP is left at the breakpoint.
 */
struct trap_step trap_task__step_aside(struct trap_task *task, const struct user_regs_struct *regs,
				       const struct x86_insn *insn);

#endif /* __PERF_SIMD_TRAP_STEP_H */
