// SPDX-License-Identifier: GPL-2.0
/*
 * The process gets an ordinary SIGSTOP, which brings each of its threads to a stop that the
 * tracer sees. There the thread gets the program's own MXCSR, and is detached. The kernel keeps
 * a thread stopped if it is detached in that state.
 */
#include <sched.h>
#include <unistd.h>
#include <linux/string.h>
#include <sys/ptrace.h>

#include "code.h"
#include "family.h"
#include "stop.h"

#define MAX_PENDING	64
/* How long, and how often in all, threads may run on to get out of libm */
#define RUN_US		50
#define MAX_RUNS	4096

/*
 * Is the task in libm, libgcc_s or the dynamic loader? Those save MXCSR and load it again
 * without a breakpoint.
 */
static bool may_hold_copy(struct trap_task *task)
{
	const struct trap_mapping *mapping = NULL;
	struct user_regs_struct regs;

	if (trap_task__get_regs(task, &regs))
		mapping = trap_space__mapping_at(task->process->space, regs.rip);
	return mapping && (mapping->file->is_libm || strstarts(mapping->file->name, "libgcc_s.") ||
			   strstarts(mapping->file->name, "ld-linux"));
}

/* A thread that ran on without the breakpoints could save the tracer's MXCSR, and load it later. */
static void halt_others(struct trap_task *task)
{
	struct trap_task *other;

	trap_process__for_each_thread(task->process, other) {
		if (other != task)
			trap_task__interrupt(other);
	}
	trap_process__for_each_thread(task->process, other) {
		while (trap_task__is_running(other))
			sched_yield();
	}
}

void trap_stop__begin(struct trap_run *run, struct trap_task *task,
		      const struct trap_state *before)
{
	run->stop = (struct trap_stop) {
		.pid	  = task->process->pid,
		.tid	  = task->tid,
		.may_trap = task->process->space->leaked || may_hold_copy(task),
	};
	trap_state__restore(before, task);
	halt_others(task);
	trap_code__stop_watching(run, task, GAP_STOPPED);
	task->process->is_stopping = true;
	tgkill(task->process->pid, task->tid, SIGSTOP);
}

/* A thread stops for job control before it takes the signal of a trap or a breakpoint. */
static bool has_pending_fault(const struct trap_task *task)
{
	struct __ptrace_peeksiginfo_args wanted = { .nr = MAX_PENDING };
	siginfo_t pending[MAX_PENDING];
	long nr = ptrace(PTRACE_PEEKSIGINFO, task->tid, &wanted, pending);

	for (long i = 0; i < nr; i++) {
		if (trap_process__action(task->process, pending[i].si_signo) &&
		    pending[i].si_code > 0)
			return true;
	}
	return false;
}

/* Return false if the thread need not, or may not, run a little further. */
static bool run_on(struct trap_stop *stop, struct trap_task *task)
{
	if (task->tid == stop->tid || !may_hold_copy(task))
		return false;

	if (++stop->runs > MAX_RUNS) {
		stop->may_trap = true;
		return false;
	}

	ptrace(PTRACE_CONT, task->tid, 0L, 0L);
	usleep(RUN_US);
	trap_task__interrupt(task);
	return true;
}

bool trap_stop__release(struct trap_run *run, struct trap_task *task)
{
	if (has_pending_fault(task))
		return false;
	if (run_on(&run->stop, task))
		return true;
	if (ptrace(PTRACE_DETACH, task->tid, 0L, 0L))
		return false;

	task->has_ended_calmly = true;
	trap_family__remove(run, task->tid);
	return true;
}

bool trap_stop__is_done(const struct trap_run *run)
{
	if (!run->stop.pid)
		return false;

	simd_table__for_each(&run->tasks, entry) {
		const struct trap_task *task = entry->pvalue;

		if (task->process && task->process->is_stopping && !task->has_ended_calmly)
			return false;
	}
	return true;
}
