/* SPDX-License-Identifier: GPL-2.0 */
/* The functions on a stopped thread's stack, with their lines. */
#ifndef __PERF_SIMD_TRAP_STACK_H
#define __PERF_SIMD_TRAP_STACK_H

#include "task.h"

#define TRAP_MAX_FRAMES	(2 * SIMD_MAX_INLINED + TRAP_MAX_CALLERS)

struct trap_stack {
	/* From the innermost on, inlined functions too. There is at least one. */
	struct trap_frame frames[TRAP_MAX_FRAMES];
	int nr;
	/*
	 * The first frame that is not in a math library, a system header or a package. Or else 0.
	 */
	int own;
	/* Some of enum trap_unknown */
	u32 unknowns;
};

void trap_stack__unwind(struct trap_stack *stack, struct trap_task *task,
			const struct user_regs_struct *regs);

#endif /* __PERF_SIMD_TRAP_STACK_H */
