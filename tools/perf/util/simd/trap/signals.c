// SPDX-License-Identifier: GPL-2.0
/*
 * If SIGFPE or SIGTRAP is blocked or ignored when the CPU raises it, the kernel unblocks
 * it and resets its handler before the tracer hears of it. So the tracer keeps its own
 * record of both, and puts them back after each signal that it has caused.
 */
#include <unistd.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "signals.h"

/* A function may keep data in this many bytes below the stack pointer. */
#define RED_ZONE	128

static void set_mask(struct trap_task *task, u64 blocked)
{
	ptrace(PTRACE_SETSIGMASK, task->tid, sizeof(blocked), &blocked);
}

/* Run the task through one system call. It stops as the call begins, and as it ends. */
static int run_syscall(struct trap_task *task)
{
	bool has_trapped = false;
	long signal = 0;

	for (int stops = 0; stops < 2;) {
		int status, event;

		ptrace(PTRACE_SYSCALL, task->tid, 0L, signal);
		status = trap_task__wait(task);
		event = status >> 16;
		if (!WIFSTOPPED(status) || event == PTRACE_EVENT_EXEC || event == PTRACE_EVENT_EXIT)
			return status;

		stops += WSTOPSIG(status) == (SIGTRAP | 0x80);
		has_trapped |= event == PTRACE_EVENT_STOP;
		/* SIGSTOP cannot be blocked, so pass it on. */
		signal = !event && WSTOPSIG(status) == SIGSTOP ? SIGSTOP : 0;
	}

	/* A stop for job control or for the tracer was passed over, so ask for it again. */
	if (has_trapped)
		trap_task__interrupt(task);
	return 0;
}

/* Make the task call rt_sigaction(). All its signals are blocked afterwards. */
static int set_action(struct trap_task *task, int signal)
{
	const struct trap_action *action = trap_process__action(task->process, signal);
	struct user_regs_struct saved, regs;
	struct trap_action stack;
	int status;

	if (!task->process->space->syscall || task->process->is_sandboxed ||
	    !trap_task__get_regs(task, &saved))
		return 0;

	regs = saved;
	regs.rip = task->process->space->syscall;
	regs.rax = NR_RT_SIGACTION;
	regs.rdi = signal;
	regs.rsi = saved.rsp - RED_ZONE - sizeof(*action);
	regs.rdx = 0;
	regs.r10 = sizeof(action->mask);
	if (!trap_task__read(task, regs.rsi, &stack, sizeof(stack)) ||
	    !trap_task__write(task, regs.rsi, action, sizeof(*action)))
		return 0;

	set_mask(task, ~0ULL);
	trap_task__set_regs(task, &regs);
	status = run_syscall(task);
	if (!status) {
		trap_task__write(task, regs.rsi, &stack, sizeof(stack));
		trap_task__set_regs(task, &saved);
	}
	return status;
}

int trap_signals__restore(struct trap_task *task, int signal)
{
	const struct trap_action *action = trap_process__action(task->process, signal);
	int status = 0;

	if (action->handler != (u64)SIG_IGN && !(task->blocked & signal_bit(signal)))
		return 0;

	if (action->handler != (u64)SIG_DFL)
		status = set_action(task, signal);
	if (!status)
		set_mask(task, task->blocked);
	return status;
}

/* Stop the other threads whose traps would reset the handler. Return whether there are any. */
static bool stop_blockers(struct trap_task *task, int signal)
{
	struct trap_task *other;
	bool any = false;

	trap_process__for_each_thread(task->process, other) {
		if (other == task || !(other->blocked & signal_bit(signal)))
			continue;

		any = true;
		trap_task__interrupt(other);
		while (trap_task__is_running(other))
			usleep(1);
	}
	return any;
}

int trap_signals__secure(struct trap_task *task, int signal)
{
	const struct trap_action *action = trap_process__action(task->process, signal);
	siginfo_t info;
	u64 blocked;
	int status;

	if (!action || action->handler == (u64)SIG_DFL || (task->blocked & signal_bit(signal)) ||
	    !stop_blockers(task, signal) ||
	    (trap_status__of(task->tid).caught & signal_bit(signal)))
		return 0;

	ptrace(PTRACE_GETSIGINFO, task->tid, 0L, &info);
	ptrace(PTRACE_GETSIGMASK, task->tid, sizeof(blocked), &blocked);
	status = set_action(task, signal);
	if (status)
		return status;

	/* Injecting rt_sigaction() has used up this signal's stop, so queue the signal again. */
	set_mask(task, ~signal_bit(signal));
	trap_signals__requeue(task, signal);
	do {
		ptrace(PTRACE_CONT, task->tid, 0L, 0L);
		status = trap_task__wait(task);
	} while (status >> 16 == PTRACE_EVENT_STOP);

	set_mask(task, blocked);
	if (status != W_STOPCODE(signal))
		return status;
	ptrace(PTRACE_SETSIGINFO, task->tid, 0L, &info);
	return 0;
}

/* A thread may fork just after the trap of another thread has reset a handler. */
int trap_signals__inherit(struct trap_task *task)
{
	static const int signals[] = { SIGFPE, SIGTRAP };

	for (int i = 0; i < 2; i++) {
		struct trap_status real;
		int status;

		if (trap_process__action(task->process, signals[i])->handler == (u64)SIG_DFL)
			continue;
		real = trap_status__of(task->tid);
		if ((real.caught | real.ignored) & signal_bit(signals[i]))
			continue;

		status = set_action(task, signals[i]);
		if (status)
			return status;
		set_mask(task, task->blocked);
	}
	return 0;
}

/*
 * A blocked signal can reach the task only because the kernel has unblocked it for a fault.
 * The exception is a call such as sigsuspend(), which has a mask of its own.
 */
bool trap_signals__is_merged(struct trap_task *task, int signal, const siginfo_t *info)
{
	struct user_regs_struct regs;

	return info->si_code <= 0 && trap_process__action(task->process, signal) &&
	       (task->blocked & signal_bit(signal)) && trap_task__get_regs(task, &regs) &&
	       (long)regs.orig_rax == NR_NONE;
}

void trap_signals__requeue(struct trap_task *task, int signal)
{
	tgkill(task->process->pid, task->tid, signal);
}
