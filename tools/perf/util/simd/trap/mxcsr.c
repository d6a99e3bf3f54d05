// SPDX-License-Identifier: GPL-2.0
/*
 * The tracer unmasks the watched exceptions in the real MXCSR, so that they trap. The
 * program must not see that. It has a value of its own, which is what it reads, what a
 * signal's frame gets, and what an instruction runs with once it has trapped.
 *
 * A SIGFPE that is passed on by mistake kills the program. So this file keeps one rule:
 * a watched exception is masked in the program's own value, unless the program was seen
 * to unmask it. Only trap_mxcsr__load() adds to task->claimed, the set of those.
 *
 * Code without a breakpoint can read the real register, and later write that copy back.
 * The bits that are clear in the copy are not the program's. So once such a copy may
 * exist, a write claims an exception only if the value cannot stem from the copy.
 *
 * The other sets of a task are:
 *
 *   unmasked	those that the tracer has unmasked in the real register
 *   paused	those that it leaves masked for now, because they come too often
 *   doubted	those that the last write has unmasked, but could not claim
 *   flags	the sticky flags at the thread's last stop
 */
#include <signal.h>
#include <sys/ptrace.h>

#include "mxcsr.h"

static u32 masks_of(u32 mxcsr)
{
	return mxcsr >> MXCSR_MASK_SHIFT & ALL_EXCEPTIONS;
}

u32 trap_mxcsr__ours(const struct trap_run *run, const struct trap_task *task)
{
	return task->process->space->was_watched ? run->result.watched & ~task->claimed : 0;
}

u32 trap_mxcsr__read(struct trap_task *task)
{
	struct user_fpregs_struct fp = { .mxcsr = 0 };

	ptrace(PTRACE_GETFPREGS, task->tid, 0L, &fp);
	return fp.mxcsr;
}

u32 trap_mxcsr__get(struct trap_run *run, struct trap_task *task)
{
	struct trap_space *space = task->process->space;
	struct trap_result *result = &run->result;
	struct user_fpregs_struct fp;

	if (ptrace(PTRACE_GETFPREGS, task->tid, 0L, &fp))
		return 0;

	result->missed_in_x87 |= fp.swd & result->watched & ~run->raised_by_call;
	if (task->unmasked & masks_of(fp.mxcsr)) {
		trap_result__add_gap(result, GAP_MASKED);
		result->missed |= fp.mxcsr & ~task->flags & task->unmasked & masks_of(fp.mxcsr);
	}

	if (space->has_unseen_writes) {
		/* feenableexcept() unmasks an exception in x87 too, which the tracer never does. */
		u32 enabled = ~fp.cwd & ALL_EXCEPTIONS;

		/*
		 * Drop the claims that may stem from a leaked copy of MXCSR. Keep those that
		 * x87 confirms, if the program has a handler for SIGFPE.
		 */
		if (trap_process__action(task->process, SIGFPE)->handler > (u64)SIG_IGN)
			task->claimed &= ~space->leaked | enabled;
		else
			task->claimed &= ~space->leaked;
		task->doubted |= enabled & trap_mxcsr__ours(run, task);
	}
	return fp.mxcsr | trap_mxcsr__ours(run, task) << MXCSR_MASK_SHIFT;
}

static void write_register(struct trap_task *task, u32 value)
{
	struct user_fpregs_struct fp;

	task->flags = value & ALL_EXCEPTIONS;
	if (!ptrace(PTRACE_GETFPREGS, task->tid, 0L, &fp) && fp.mxcsr != value) {
		fp.mxcsr = value;
		ptrace(PTRACE_SETFPREGS, task->tid, 0L, &fp);
	}
}

void trap_mxcsr__expose(struct trap_task *task, u32 own)
{
	task->unmasked = 0;
	write_register(task, own);
}

void trap_mxcsr__arm(struct trap_run *run, struct trap_task *task, u32 own)
{
	struct trap_space *space = task->process->space;

	task->unmasked = 0;
	if (space->is_watched && !run->has_ended)
		task->unmasked = trap_mxcsr__ours(run, task) & ~task->paused;
	if (space->has_unseen_reads)
		space->leaked |= task->unmasked;
	write_register(task, own & ~(task->unmasked << MXCSR_MASK_SHIFT));
}

void trap_mxcsr__load(struct trap_run *run, struct trap_task *task, u32 value, bool is_exact)
{
	u32 clear = run->result.watched & ~masks_of(value);

	task->doubted = is_exact ? 0 : clear & task->process->space->leaked;
	task->claimed = clear & ~task->doubted;
	trap_mxcsr__arm(run, task, value | task->doubted << MXCSR_MASK_SHIFT);
}

void trap_mxcsr__leak(struct trap_run *run, struct trap_task *task)
{
	struct trap_space *space = task->process->space;
	struct trap_task *thread;

	if (space->has_unseen_reads)
		return;

	space->has_unseen_reads = true;
	trap_process__for_each_thread(task->process, thread)
		space->leaked |= trap_mxcsr__ours(run, thread);
}
