// SPDX-License-Identifier: GPL-2.0
/*
 * perf simd trap runs a program under ptrace, with some exceptions of SSE unmasked. An
 * instruction that raises one stops with SIGFPE. The tracer runs it again with the
 * exception masked, notes where it is, and lets the program go on.
 *
 * The program must behave as it does without the tracer. Where that and a complete report
 * conflict, the report is incomplete and says why. Three things could give the tracer away:
 *
 * - MXCSR has other masks. mxcsr.c keeps the program's own value apart from the real one,
 *   and code.c and breakpoints.c make the program see only its own.
 * - The kernel forces the tracer's signals on the program. signals.c undoes that.
 * - A stop cuts a system call short. calls.c and wakeups.c finish it.
 *
 * The tracer has one thread, and handles one stop at a time.
 */
#include <linux/kernel.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "../../time-utils.h"
#include "breakpoints.h"
#include "calls.h"
#include "code.h"
#include "family.h"
#include "mxcsr.h"
#include "runtime.h"
#include "sigfpe.h"
#include "signals.h"
#include "stop.h"
#include "syscalls.h"
#include "tracer.h"
#include "wakeups.h"

static void handle_stop(struct trap_run *run, struct trap_task *task, int status);

int trap_tracer__seize(struct trap_run *run, pid_t pid)
{
	/* Without its tracer, the program's next breakpoint or filtered call would go wrong. */
	const long options = PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
			     PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESECCOMP |
			     PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;

	if (ptrace(PTRACE_SEIZE, pid, 0L, options))
		return -1;

	trap_family__add_first(run, pid);
	return 0;
}

/* The kernel has just given the task an MXCSR and a signal mask that are the program's own. */
static void adopt_state(struct trap_run *run, struct trap_task *task)
{
	task->is_entering_handler = false;
	ptrace(PTRACE_GETSIGMASK, task->tid, sizeof(task->blocked), &task->blocked);
	trap_mxcsr__load(run, task, trap_mxcsr__read(task), /*is_exact=*/true);
}

static void on_exec(struct trap_run *run, struct trap_task *task)
{
	run->has_begun = true;
	trap_family__exec(run, task);
	trap_code__exec(run, task);
	adopt_state(run, task);
	trap_syscalls__check_sandbox(run, task);
}

static void on_clone(struct trap_run *run, struct trap_task *parent)
{
	struct trap_task *child = trap_family__add_child(run, parent);

	/*
	 * Patch a JVM's MXCSR at each clone: it starts some threads of its own after it has set
	 * itself up, and before it runs any Java code.
	 */
	if (parent->process->space->is_watched)
		trap_runtime__unmask_in_java(run, parent, run->result.watched);
	if (child && child->held_status)
		handle_stop(run, child, child->held_status);
}

static void on_exit_stop(struct trap_run *run, struct trap_task *task)
{
	struct user_regs_struct regs;

	trap_mxcsr__get(run, task);
	task->has_ended_calmly = trap_task__get_regs(task, &regs) && regs.orig_rax != NR_CLONE3 &&
				 (regs.orig_rax < NR_CLONE || regs.orig_rax > NR_VFORK);
}

/* The task is new, or has stopped for the tracer or for job control. */
static int on_event_stop(struct trap_run *run, struct trap_task *task, bool is_job_control)
{
	task->paused = 0;
	if (task->is_entering_handler)
		adopt_state(run, task);
	else
		trap_mxcsr__arm(run, task, trap_mxcsr__get(run, task));

	if (is_job_control)
		trap_call__give_up(task);
	else
		trap_call__resume(run, task);

	if (!task->is_new_process)
		return 0;
	task->is_new_process = false;
	return trap_signals__inherit(task);
}

/* The signal's frame gets the program's own MXCSR, and the task stops again before its handler. */
static int prepare_delivery(struct trap_run *run, struct trap_task *task, int signal)
{
	struct trap_action *action = trap_process__action(task->process, signal);
	int status;

	trap_call__give_up(task);
	status = trap_signals__secure(task, signal);
	if (status)
		return status;

	if (action && (action->flags & SA_RESETHAND) && action->handler != (u64)SIG_IGN)
		action->handler = (u64)SIG_DFL;
	if (!task->is_entering_handler)
		trap_mxcsr__expose(task, trap_mxcsr__get(run, task));
	task->is_entering_handler = true;
	trap_task__interrupt(task);
	return 0;
}

/* Set @signal to 0 unless the program is to get it. Return 0, or another stop to be handled. */
static int on_signal(struct trap_run *run, struct trap_task *task, int *signal)
{
	siginfo_t info = { .si_code = 0 };
	bool is_fault;
	int status;

	ptrace(PTRACE_GETSIGINFO, task->tid, 0L, &info);
	is_fault = trap_process__action(task->process, *signal) &&
		   (info.si_code > 0 || trap_signals__is_merged(task, *signal, &info));

	if ((*signal == SIGTRAP && trap_breakpoints__hit(run, task, &info, &status)) ||
	    (*signal == SIGFPE && is_fault &&
	     trap_sigfpe__handle(run, task, &info, &status) == SIGFPE_HANDLED)) {
		*signal = 0;
		return status;
	}

	if (!is_fault && trap_task__ignores(task, *signal)) {
		*signal = 0;
		trap_call__resume(run, task);
		return 0;
	}
	return prepare_delivery(run, task, *signal);
}

static void resume(struct trap_run *run, struct trap_task *task, int signal)
{
	bool stops_at_calls = !run->is_filtered || task->awaited_call != NR_NONE ||
			      task->call.is_resumed || task->is_strict;

	trap_wakeups__before_resume(task);
	task->resumed_at = rdclock();
	ptrace(stops_at_calls ? PTRACE_SYSCALL : PTRACE_CONT, task->tid, 0L, (long)signal);

	/*
	 * After delivering SIGFPE or SIGTRAP, wait for the task's next stop. Until the task has
	 * reached its handler, another thread's trap could reset that handler.
	 */
	if (trap_process__action(task->process, signal))
		waitid(P_PID, task->tid, &(siginfo_t){ .si_code = 0 }, WSTOPPED | WNOWAIT | __WALL);
}

/*
 * A thread that --stop could not release yet runs on with its own MXCSR. It must come back to its
 * stop after each signal.
 */
static void resume_to_stop(struct trap_run *run, struct trap_task *task, int signal, bool was_event)
{
	trap_mxcsr__arm(run, task, trap_mxcsr__get(run, task));
	if (!was_event)
		trap_task__interrupt(task);
	resume(run, task, signal);
}

static void handle_stop(struct trap_run *run, struct trap_task *task, int status)
{
	bool is_job_control = false, is_syscall = WSTOPSIG(status) == (SIGTRAP | 0x80);
	int event = status >> 16, signal = 0, other = 0;

	/* A task that has ended while the tracer made it run is reaped by the main loop. */
	if (!WIFSTOPPED(status))
		return;

	task->held_status = 0;
	if (!task->process && event != PTRACE_EVENT_EXIT) {
		task->held_status = status;
		return;
	}
	if (!task->process) {
		ptrace(PTRACE_CONT, task->tid, 0L, 0L);
		return;
	}

	/*
	 * Any stop satisfies a PTRACE_INTERRUPT. Keep the flag at a system call's stop, as its
	 * handler must know whether the tracer has cut the call short.
	 */
	if (!is_syscall)
		task->is_interrupted = false;

	if (is_syscall || event == PTRACE_EVENT_SECCOMP) {
		other = trap_syscalls__handle(run, task, !is_syscall);
		task->is_interrupted = false;
	} else if (event == PTRACE_EVENT_EXEC) {
		on_exec(run, task);
	} else if (event == PTRACE_EVENT_EXIT) {
		on_exit_stop(run, task);
	} else if (event == PTRACE_EVENT_STOP) {
		is_job_control = WSTOPSIG(status) != SIGTRAP;
		other = on_event_stop(run, task, is_job_control);
	} else if (event) {
		on_clone(run, task);
	} else {
		signal = WSTOPSIG(status);
		other = on_signal(run, task, &signal);
	}

	if (other) {
		handle_stop(run, task, other);
	} else if (task->process->is_stopping) {
		if (!is_job_control || !trap_stop__release(run, task))
			resume_to_stop(run, task, signal, event || is_syscall);
	} else if (!is_job_control || ptrace(PTRACE_LISTEN, task->tid, 0L, 0L)) {
		/* After PTRACE_LISTEN, the task stays stopped until a SIGCONT. */
		resume(run, task, signal);
	}
}

/* The real parent of a traced process gets its SIGCHLD when the tracer reaps that process. */
static void before_reaping(struct trap_run *run, pid_t tid)
{
	struct trap_task *task = simd_table__find(&run->tasks, tid), *parent;

	if (!task || !task->process || task->process->pid != tid)
		return;

	parent = simd_table__find(&run->tasks, trap_status__of(tid).parent);
	if (parent && parent->process)
		trap_wakeups__expect(parent, SIGCHLD);
}

pid_t trap_tracer__handle_next(struct trap_run *run, int *status)
{
	siginfo_t info = { .si_pid = 0 };
	pid_t tid;

	if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL))
		return -1;
	if (!info.si_pid)
		return 0;

	if (info.si_code != CLD_TRAPPED)
		before_reaping(run, info.si_pid);
	tid = waitpid(info.si_pid, status, WNOHANG | __WALL);
	if (tid <= 0)
		return 0;

	if (WIFSTOPPED(*status))
		handle_stop(run, trap_family__get(run, tid), *status);
	else
		trap_family__remove(run, tid);
	return tid;
}

static bool needs_a_look(const struct trap_task *task)
{
	const struct trap_space *space = task->process->space;

	/* A thread that sleeps raises nothing, and a stop would cut its system call short. */
	return space->is_watched && (task->paused || space->has_unseen_writes) &&
	       !task->is_interrupted && !task->call.is_resumed && trap_task__is_running(task);
}

void trap_tracer__poll(struct trap_run *run)
{
	struct trap_task *orphan = NULL;

	simd_table__for_each(&run->tasks, entry) {
		struct trap_task *task = entry->pvalue;

		if (task->process && task->tid == task->process->pid && task->process->space->jit)
			jit_process__poll(task->process->space->jit);

		if (task->process && !run->has_ended && needs_a_look(task))
			trap_task__interrupt(task);
		else if (task->held_status && !orphan && trap_family__adopt(run, task))
			orphan = task;
	}
	if (orphan)
		handle_stop(run, orphan, orphan->held_status);
}
