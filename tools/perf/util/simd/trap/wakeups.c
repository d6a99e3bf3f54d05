// SPDX-License-Identifier: GPL-2.0
/*
 * For a signal to a whole process, the kernel wakes one thread, whose system call then ends.
 * But any thread that comes back from a ptrace stop may take the signal first. The woken
 * thread would then return to the program without a stop, so the tracer could not finish
 * its call.
 *
 * The tracer prevents that from both sides. Before a signal that it knows of, it stops the
 * threads that are on their way back. And while a signal is pending, it makes the woken
 * thread stop before it lets another one go.
 */
#include <linux/kernel.h>
#include <linux/time64.h>
#include <sys/ptrace.h>

#include "../../time-utils.h"
#include "wakeups.h"

/* On a busy machine, a thread may take this long to leave the kernel after a stop. */
#define MAX_DELAY_NS	(200 * NSEC_PER_MSEC)
#define MAX_PENDING	8

/* Interrupt the threads that are running, and that the tracer has let run since @time. */
static void interrupt_runners(struct trap_process *process, u64 time)
{
	struct trap_task *thread;

	trap_process__for_each_thread(process, thread) {
		if (thread->resumed_at >= time && !thread->is_interrupted &&
		    trap_task__is_running(thread))
			trap_task__interrupt(thread);
	}
}

bool trap_wakeups__expect(struct trap_task *task, int signal)
{
	if (!trap_process__has_threads(task->process) || !trap_task__ignores(task, signal))
		return false;

	interrupt_runners(task->process, rdclock() - MAX_DELAY_NS);
	return true;
}

void trap_wakeups__before_resume(struct trap_task *task)
{
	struct __ptrace_peeksiginfo_args wanted = { 0, PTRACE_PEEKSIGINFO_SHARED, MAX_PENDING };
	siginfo_t pending[MAX_PENDING];
	long nr;

	if (!trap_process__has_threads(task->process))
		return;

	nr = ptrace(PTRACE_PEEKSIGINFO, task->tid, &wanted, pending);
	for (long i = 0; i < nr; i++) {
		int signal = pending[i].si_signo;

		if (!(task->blocked & signal_bit(signal)) && trap_task__ignores(task, signal)) {
			interrupt_runners(task->process, 0);
			return;
		}
	}
}
