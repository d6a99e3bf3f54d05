/* SPDX-License-Identifier: GPL-2.0 */
/* The operands of an instruction that has been stepped, and the lanes that raised an exception. */
#ifndef __PERF_SIMD_TRAP_EXECUTION_H
#define __PERF_SIMD_TRAP_EXECUTION_H

#include "task.h"

/* Up to the last vector register. ptrace takes a buffer that is shorter than the whole state. */
#define TRAP_XSAVE_SIZE	2688

/* A thread's registers before an instruction */
struct trap_state {
	struct user_regs_struct regs;
	u8 xsave[TRAP_XSAVE_SIZE];
};

/* Read the vector registers. The caller fills in the general ones. */
void trap_state__read_vectors(struct trap_state *state, struct trap_task *task);
/* Give the task these registers again. */
void trap_state__restore(const struct trap_state *state, struct trap_task *task);
/* Decode the instruction at @address, as it is without any breakpoint. */
bool trap_task__decode(struct trap_task *task, u64 address, struct x86_insn *insn);
/* The task has just run the instruction that @before is at. Get its inputs and its result. */
void trap_execution__read(struct trap_execution *execution, struct trap_task *task,
			  const struct trap_state *before);
/* The CPU tells only that some lane has raised @exception. The inputs and the result tell which. */
u64 trap_execution__lanes(const struct trap_execution *execution, enum trap_exception exception);
/* The exceptions that an instruction which raises none, such as RSQRTPS, has kept silent about */
u32 trap_execution__hidden_exceptions(const struct trap_execution *execution);
/* Has any input a NaN in @lane? With @signalling, a quiet one does not count. */
bool trap_execution__has_nan(const struct trap_execution *execution, unsigned int lane,
			     bool signalling);

#endif /* __PERF_SIMD_TRAP_EXECUTION_H */
