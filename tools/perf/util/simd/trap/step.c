// SPDX-License-Identifier: GPL-2.0
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "signals.h"
#include "step.h"

/* Hold back the signals from elsewhere, or a quick timer could keep the step from ever running. */
static u64 mask_for_step(const struct trap_task *task)
{
	const u64 faults = signal_bit(SIGTRAP) | signal_bit(SIGFPE) | signal_bit(SIGSEGV) |
			   signal_bit(SIGBUS) | signal_bit(SIGILL);

	return task->blocked | ~faults;
}

/* Return the stop that ends the step, and get the registers at that stop. */
static int run_step(struct trap_task *task, struct user_regs_struct *after)
{
	u64 mask = mask_for_step(task), faulted;
	bool has_trapped = false;
	int status;

	ptrace(PTRACE_SETSIGMASK, task->tid, sizeof(mask), &mask);
	for (;;) {
		ptrace(PTRACE_SINGLESTEP, task->tid, 0L, 0L);
		status = trap_task__wait(task);
		if (status >> 16 != PTRACE_EVENT_STOP)
			break;
		has_trapped = true;
	}
	if (!WIFSTOPPED(status) || status >> 16)
		return status;

	/* A stop for job control or for the tracer was passed over, so ask for it again. */
	if (has_trapped)
		trap_task__interrupt(task);

	/* The kernel unblocks the signal of a fault, which must then kill the program as ever. */
	faulted = WSTOPSIG(status) == SIGTRAP ? 0 : signal_bit(WSTOPSIG(status));
	mask = task->blocked & ~faulted;
	ptrace(PTRACE_SETSIGMASK, task->tid, sizeof(mask), &mask);
	trap_task__get_regs(task, after);
	return status;
}

/* Deal with the SIGTRAP that has ended a step. Return the status of a stop to handle, or 0. */
static int end_step(struct trap_task *task)
{
	siginfo_t info = { .si_code = TRAP_TRACE };
	int status;

	ptrace(PTRACE_GETSIGINFO, task->tid, 0L, &info);
	status = trap_signals__restore(task, SIGTRAP);
	/* The program had sent itself a SIGTRAP, and the step's own has merged with that. */
	if (!status && info.si_code <= 0)
		trap_signals__requeue(task, SIGTRAP);
	return status;
}

struct trap_step trap_task__step(struct trap_task *task, const struct user_regs_struct *regs)
{
	struct user_regs_struct after = *regs;
	struct trap_step step = { .status = run_step(task, &after) };

	step.has_run = after.rip != regs->rip;
	if (step.has_run && step.status == W_STOPCODE(SIGTRAP))
		step.status = end_step(task);
	return step;
}

struct trap_step trap_task__step_aside(struct trap_task *task, const struct user_regs_struct *regs,
				       const struct x86_insn *insn)
{
	u64 scratch = task->process->space->scratch;
	u8 copy[X86_MAX_INSN_SIZE], saved[X86_MAX_INSN_SIZE];
	struct user_regs_struct moved = *regs, after;
	bool needs_base = x86_insn__make_movable(insn, copy);
	struct trap_step step = { .status = 0 };

	if (!trap_task__read(task, scratch, saved, insn->length) ||
	    !trap_task__write(task, scratch, copy, insn->length))
		return step;

	moved.rip = scratch;
	if (needs_base) {
		moved.rsi = regs->rip + insn->length;
		moved.r14 = moved.rsi;
	}
	trap_task__set_regs(task, &moved);
	after = moved;
	step.status = run_step(task, &after);
	if (!WIFSTOPPED(step.status) || step.status >> 16 == PTRACE_EVENT_EXEC)
		return step;

	trap_task__write(task, scratch, saved, insn->length);
	step.has_run = after.rip != scratch;
	after.rip = regs->rip + (after.rip - scratch);
	if (needs_base) {
		after.rsi = regs->rsi;
		after.r14 = regs->r14;
	}
	trap_task__set_regs(task, &after);

	if (step.has_run && step.status == W_STOPCODE(SIGTRAP))
		step.status = end_step(task);
	return step;
}
