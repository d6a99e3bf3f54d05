// SPDX-License-Identifier: GPL-2.0
/* The real MXCSR and the program's own, and the step that takes an instruction past its trap. */
#include <elf.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "../../debug.h"
#include "../../time-utils.h"
#include "trap.h"

#define ALL_FLAGS	(BIT(NR_EXCEPTIONS) - 1)
/* So many traps of an exception are free. After them, it may trap once in each period. */
#define FREE_TRAPS	4096
#define TRAP_PERIOD_NS	(500 * NSEC_PER_USEC)

u32 trap_mxcsr__get(struct trap_run *run, struct trap_task *task)
{
	struct user_fpregs_struct fp;

	if (ptrace(PTRACE_GETFPREGS, task->tid, 0L, &fp))
		return 0;

	run->missed_in_x87 |= fp.swd & run->watched;
	/* It may have restored a value that it read while the masks were ours. */
	if (task->process->polled)
		task->unmasked |= task->borrowed & fp.cwd & ~(fp.mxcsr >> MXCSR_MASK_SHIFT);
	if (task->unmasked & (fp.mxcsr >> MXCSR_MASK_SHIFT)) {
		pr_debug("perf simd trap: thread %d has masked its exceptions again\n", task->tid);
		run->gaps |= BIT(GAP_MASKED);
		run->missed |= fp.mxcsr & ~task->flags & run->watched;
	}
	return fp.mxcsr | task->unmasked << MXCSR_MASK_SHIFT;
}

void trap_mxcsr__set(struct trap_run *run, struct trap_task *task, u32 own, bool unmask)
{
	struct user_fpregs_struct fp;

	task->flags = own & ALL_FLAGS;
	task->unmasked = !unmask || task->process->unwatched || !run->began ? 0 :
			 run->watched & ~task->paused & (own >> MXCSR_MASK_SHIFT);
	task->borrowed = (task->borrowed | task->unmasked) & own >> MXCSR_MASK_SHIFT;
	own &= ~(task->unmasked << MXCSR_MASK_SHIFT);
	if (!ptrace(PTRACE_GETFPREGS, task->tid, 0L, &fp) && fp.mxcsr != own) {
		fp.mxcsr = own;
		ptrace(PTRACE_SETFPREGS, task->tid, 0L, &fp);
	}
}

void trap_step__begin(struct trap_run *run, struct trap_task *task)
{
	struct iovec xsave = { task->xsave, XSAVE_SIZE };
	u32 own = trap_mxcsr__get(run, task);

	ptrace(PTRACE_GETREGS, task->tid, 0L, &task->regs);
	if (ptrace(PTRACE_GETREGSET, task->tid, (long)NT_X86_XSTATE, &xsave))
		ptrace(PTRACE_GETFPREGS, task->tid, 0L, task->xsave);

	/* Unmasked, any tiny result is an underflow. Masked, only one that is inexact too. */
	task->trap_flags = own & ALL_FLAGS & ~(task->unmasked & BIT(UNDERFLOW) & ~task->flags);
	/* Without the flags of old, those after the step are this instruction's. */
	trap_mxcsr__set(run, task, own & ~ALL_FLAGS, false);
	task->stepping = true;
}

/* Return those of @exceptions that have used up their traps for now. */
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

void trap_step__end(struct trap_run *run, struct trap_task *task, bool ran)
{
	u32 own = trap_mxcsr__get(run, task), raised = ran ? own & run->watched : 0;

	task->stepping = false;
	if (raised)
		trap_run__count(run, task, raised);

	/* A trap that has raised nothing was for an exact tiny result. */
	task->paused |= ran ? floods(raised ?: BIT(UNDERFLOW)) & run->watched : 0;
	run->gaps |= task->paused ? BIT(GAP_FLOOD) : 0;
	trap_mxcsr__set(run, task, own | task->trap_flags, true);
}
