// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "../../time-utils.h"
#include "breakpoints.h"
#include "mxcsr.h"
#include "places.h"
#include "runtime.h"
#include "sigfpe.h"
#include "signals.h"
#include "step.h"
#include "stop.h"

/*
 * The rate limit for each exception: a burst of FREE_TRAPS traps, and then one in each
 * TRAP_PERIOD_NS.
 */
#define FREE_TRAPS	4096
#define TRAP_PERIOD_NS	(500 * NSEC_PER_USEC)

/* Charge each of @exceptions for a trap, and return those that have used up their share. */
static u32 floods(u32 exceptions)
{
	static u64 paid_until[NR_EXCEPTIONS];
	u64 now = rdclock();
	u32 flooding = 0;

	for (int i = 0; i < NR_EXCEPTIONS; i++) {
		if (!(exceptions & BIT(i)))
			continue;
		if (paid_until[i] > now + FREE_TRAPS * TRAP_PERIOD_NS)
			flooding |= BIT(i);
		else
			paid_until[i] = max(paid_until[i], now) + TRAP_PERIOD_NS;
	}
	return flooding;
}

/*
 * The kernel derives si_code from all the sticky flags in MXCSR. The earlier ones were
 * cleared for the step, so derive it again with them.
 */
static void mend_code(struct trap_task *task, u32 own)
{
	static const int codes[] = {
		FPE_FLTINV, FPE_FLTUND, FPE_FLTDIV, FPE_FLTOVF, FPE_FLTUND, FPE_FLTRES
	};
	u32 unmasked = own & ~(own >> MXCSR_MASK_SHIFT) & (ALL_EXCEPTIONS | INEXACT_FLAG);
	siginfo_t info;

	if (unmasked & (BIT(DIVZERO) | BIT(OVERFLOW)))
		unmasked &= ~BIT(DENORMAL);
	if (unmasked && !ptrace(PTRACE_GETSIGINFO, task->tid, 0L, &info) && info.si_code > 0 &&
	    info.si_code != FPE_INTDIV) {
		info.si_code = codes[__ffs(unmasked)];
		ptrace(PTRACE_SETSIGINFO, task->tid, 0L, &info);
	}
}

/*
 * The flags as they were before the trap. While underflow is unmasked, any tiny result raises
 * its flag. While it is masked, only an inexact one does, which also raises "inexact".
 */
static u32 earlier_flags(const struct trap_run *run, const struct trap_task *task, u32 own)
{
	bool had_underflow = (task->flags & BIT(UNDERFLOW)) &&
			     (!task->process->space->has_unseen_writes || (own & INEXACT_FLAG));

	if ((trap_mxcsr__ours(run, task) & ~task->paused & BIT(UNDERFLOW)) && !had_underflow)
		own &= ~BIT(UNDERFLOW);
	return own & ALL_EXCEPTIONS;
}

/* The breakpoint at the start of feraiseexcept() has counted all that this function raises. */
static bool is_in_feraiseexcept(const struct trap_run *run, const struct trap_stack *stack,
				u32 raised)
{
	if (raised & ~run->raised_by_call)
		return false;

	for (int i = 0; i < stack->nr && i <= stack->own; i++) {
		if (trap_symbol__is(stack->frames[i].function, "feraiseexcept"))
			return true;
	}
	return false;
}

/* Return whether the instruction has made a bad number. */
static bool count(struct trap_run *run, struct trap_task *task, const struct trap_state *before,
		  u32 raised)
{
	struct trap_stack stack;

	if (run->has_ended || trap_runtime__tests_type(task, before->regs.rip))
		return false;

	run->result.withheld |= raised & task->doubted;
	trap_stack__unwind(&stack, task, &before->regs);
	return !is_in_feraiseexcept(run, &stack, raised) &&
	       trap_places__count(run, task, before, &stack, raised);
}

static void pause_floods(struct trap_run *run, struct trap_task *task, u32 raised)
{
	/* A trap that has raised nothing was for an exact tiny result. */
	task->paused |= floods(raised ?: BIT(UNDERFLOW)) & run->result.watched;
	if (task->paused) {
		trap_result__add_gap(&run->result, GAP_FLOOD);
		trap_breakpoints__watch_flags(task);
	}
}

static bool is_fault(struct trap_task *task, int status)
{
	siginfo_t info;

	return status == W_STOPCODE(SIGFPE) && !ptrace(PTRACE_GETSIGINFO, task->tid, 0L, &info) &&
	       (info.si_code > 0 || trap_signals__is_merged(task, SIGFPE, &info));
}

enum trap_sigfpe_outcome trap_sigfpe__handle(struct trap_run *run, struct trap_task *task,
					     const siginfo_t *info, int *status)
{
	struct trap_state before;
	struct trap_step step;
	size_t known = simd_table__size(&run->places);
	u32 own, flags, raised;
	bool is_own, is_bad;

	*status = 0;
	if (!task->process->space->was_watched || info->si_code == FPE_INTDIV ||
	    !trap_task__get_regs(task, &before.regs))
		return SIGFPE_IS_OWN;

	*status = trap_signals__restore(task, SIGFPE);
	if (*status)
		return SIGFPE_HANDLED;
	if (info->si_code <= 0)
		trap_signals__requeue(task, SIGFPE);

	trap_state__read_vectors(&before, task);
	own = trap_mxcsr__get(run, task);
	flags = earlier_flags(run, task, own);
	/* With the earlier flags cleared, those after the step are this instruction's. */
	trap_mxcsr__expose(task, own & ~ALL_EXCEPTIONS);
	step = trap_task__step(task, &before.regs);
	is_own = !step.has_run && is_fault(task, step.status);
	if (!WIFSTOPPED(step.status) || step.status >> 16) {
		*status = step.status;
		if (*status)
			return SIGFPE_HANDLED;
	}

	own = trap_mxcsr__read(task);
	raised = own & run->result.watched;
	is_bad = raised && count(run, task, &before, raised);
	if (is_bad && trap_run__awaits_stop(run) && (is_own || !step.status)) {
		trap_mxcsr__arm(run, task, own | flags);
		trap_stop__begin(run, task, &before);
		return SIGFPE_HANDLED;
	}

	/*
	 * A loop that restores a saved MXCSR has undone the pause, and would do so in each round.
	 */
	if (raised & task->paused)
		trap_breakpoints__watch_writes_again(task);
	/* A trap that tells something new is no part of a flood. */
	if (step.has_run && simd_table__size(&run->places) == known)
		pause_floods(run, task, raised);

	trap_mxcsr__arm(run, task, own | flags);
	if (is_own)
		mend_code(task, own | flags);
	else
		*status = step.status;
	return is_own ? SIGFPE_IS_OWN : SIGFPE_HANDLED;
}
