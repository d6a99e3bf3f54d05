// SPDX-License-Identifier: GPL-2.0
/*
 * If SIGFPE or SIGTRAP is blocked or ignored when the CPU raises it, the kernel
 * unblocks it and resets its handler before the tracer hears of it. So the tracer
 * follows the calls that change those, and puts them back after each signal of its own.
 */
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/kernel.h>
#include <linux/seccomp.h>
#include <linux/time64.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../../time-utils.h"
#include "trap.h"

#define RED_ZONE	128
/* The kernel's own error for "restart the call, unless a handler runs" */
#define ERESTARTNOHAND	514

#define LOAD(field)	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(what)	BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##what)
#define IF(test, value)	BPF_JUMP(BPF_JMP | BPF_##test | BPF_K, value, 0, 1)
#define STOP_IF(value)	IF(JEQ, value), RETURN(TRACE)
#define STOP_FOR_CODE(call) \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4), LOAD(args[2]), \
	IF(JSET, PROT_EXEC), RETURN(TRACE), RETURN(ALLOW)

/* On a kernel without seccomp, the tracer stops at every call instead. */
void trap_signals__filter_syscalls(void)
{
	struct sock_filter code[] = {
		LOAD(arch), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0),
		RETURN(ALLOW),
		LOAD(nr), STOP_IF(NR_RT_SIGPROCMASK), STOP_IF(NR_RT_SIGRETURN), STOP_IF(NR_EXECVE),
		STOP_IF(NR_EXIT), STOP_IF(NR_EXIT_GROUP),
		STOP_FOR_CODE(NR_MMAP), STOP_FOR_CODE(NR_MPROTECT), STOP_FOR_CODE(NR_PKEY_MPROTECT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NR_PRCTL, 0, 4),
		LOAD(args[0]), STOP_IF(PR_SET_DUMPABLE), RETURN(ALLOW),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NR_RT_SIGACTION, 0, 5),
		LOAD(args[0]), STOP_IF(SIGFPE), STOP_IF(SIGTRAP),
		RETURN(ALLOW),
	};
	struct sock_fprog filter = { ARRAY_SIZE(code), code };

	/* An ordinary user needs this. Under ptrace, set-user-ID gains nothing anyway. */
	if (geteuid())
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	syscall(__NR_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
}

struct kernel_action *trap_process__action(struct trap_process *process, int signal)
{
	return signal == SIGFPE || signal == SIGTRAP ? &process->actions[signal == SIGTRAP] : NULL;
}

/* The main loop reaps a task that dies, as a leader must wait for its threads. */
static int next_status(struct trap_task *task)
{
	siginfo_t info;

	return waitid(P_PID, task->tid, &info, WSTOPPED | __WALL) ? W_EXITCODE(0, SIGKILL) :
	       W_STOPCODE(info.si_status);
}

/*
 * Have the task call rt_sigaction(). Return its status if it has ended, or another
 * thread has exec'd.
 */
static int set_action(struct trap_task *task, int signal, const struct kernel_action *action)
{
	struct user_regs_struct saved, regs;
	struct kernel_action stack;
	bool stopped = false;
	int status;

	if (!task->process->syscall || ptrace(PTRACE_GETREGS, task->tid, 0L, &saved))
		return 0;

	regs = saved;
	regs.rip = task->process->syscall;
	regs.rax = NR_RT_SIGACTION;
	regs.rdi = signal;
	regs.rsi = saved.rsp - RED_ZONE - sizeof(*action);
	regs.rdx = 0;
	regs.r10 = sizeof(action->mask);
	if (!trap_task__read(task, regs.rsi, &stack, sizeof(stack)) ||
	    !trap_task__write(task, regs.rsi, action, sizeof(*action)))
		return 0;

	ptrace(PTRACE_SETSIGMASK, task->tid, sizeof(u64), &(u64) { ~0ULL });
	ptrace(PTRACE_SETREGS, task->tid, 0L, &regs);
	/* It stops as the call begins and as it ends. A SIGSTOP cannot be blocked. */
	for (int stops = 0, pass = 0; stops < 2;) {
		ptrace(PTRACE_SYSCALL, task->tid, 0L, (long)pass);
		status = next_status(task);
		if (!WIFSTOPPED(status) || status >> 16 == PTRACE_EVENT_EXEC)
			return status;

		stops += WSTOPSIG(status) == (SIGTRAP | 0x80);
		stopped |= status >> 16 == PTRACE_EVENT_STOP;
		pass = status >> 8 == SIGSTOP ? SIGSTOP : 0;
	}

	trap_task__write(task, regs.rsi, &stack, sizeof(stack));
	ptrace(PTRACE_SETREGS, task->tid, 0L, &saved);
	if (stopped)
		ptrace(PTRACE_INTERRUPT, task->tid, 0L, 0L);
	return 0;
}

int trap_signals__restore(struct trap_task *task, int signal)
{
	const struct kernel_action *action = trap_process__action(task->process, signal);
	int status = 0;

	if (action->handler != (u64)SIG_IGN && !(task->blocked >> (signal - 1) & 1))
		return 0;

	if (action->handler != (u64)SIG_DFL)
		status = set_action(task, signal, action);
	if (!status)
		ptrace(PTRACE_SETSIGMASK, task->tid, sizeof(task->blocked), &task->blocked);
	return status;
}

/* Stop the other threads whose traps would reset the handler. Return whether there are any. */
static bool stop_blockers(struct trap_run *run, struct trap_task *task, int signal)
{
	struct hashmap_entry *entry;
	bool any = false;
	size_t bucket;

	hashmap__for_each_entry((&run->tasks), entry, bucket) {
		struct trap_task *other = entry->pvalue;

		if (other == task || other->process != task->process ||
		    !(other->blocked >> (signal - 1) & 1))
			continue;

		any = true;
		ptrace(PTRACE_INTERRUPT, other->tid, 0L, 0L);
		while (trap_task__state(other) == 'R')
			usleep(1);
	}
	return any;
}

int trap_signals__secure(struct trap_run *run, struct trap_task *task, int signal)
{
	const struct kernel_action *action = trap_process__action(task->process, signal);
	siginfo_t info;
	u64 blocked;
	int status;

	if (!action || action->handler == (u64)SIG_DFL || (task->blocked >> (signal - 1) & 1) ||
	    !stop_blockers(run, task, signal))
		return 0;

	/* Setting the handler uses this stop up, so make another like it. */
	ptrace(PTRACE_GETSIGINFO, task->tid, 0L, &info);
	ptrace(PTRACE_GETSIGMASK, task->tid, sizeof(blocked), &blocked);
	status = set_action(task, signal, action);
	if (status)
		return status;

	ptrace(PTRACE_SETSIGMASK, task->tid, sizeof(u64), &(u64) { ~(1ULL << (signal - 1)) });
	tgkill(task->process->pid, task->tid, signal);
	do {
		ptrace(PTRACE_CONT, task->tid, 0L, 0L);
		status = next_status(task);
	} while (status >> 16 == PTRACE_EVENT_STOP);

	ptrace(PTRACE_SETSIGMASK, task->tid, sizeof(blocked), &blocked);
	if (status != W_STOPCODE(signal))
		return status;
	ptrace(PTRACE_SETSIGINFO, task->tid, 0L, &info);
	return 0;
}

/* Of the calls that fail with EINTR and not with a restart, in nanoseconds */
static u64 timeout_of(struct trap_task *task, const struct user_regs_struct *regs)
{
	u64 address = regs->orig_rax == NR_RT_SIGTIMEDWAIT ? regs->rdx :
		      regs->orig_rax == NR_EPOLL_PWAIT2 ? regs->r10 : 0;
	struct timespec time;

	if (regs->orig_rax == NR_EPOLL_WAIT || regs->orig_rax == NR_EPOLL_PWAIT)
		return (int)regs->r10 < 0 ? ~0ULL : (u32)regs->r10 * NSEC_PER_MSEC;
	return address && trap_task__read(task, address, &time, sizeof(time)) ?
	       (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec : ~0ULL;
}

void trap_signals__restart_syscall(struct trap_task *task)
{
	struct user_regs_struct regs;

	if (ptrace(PTRACE_GETREGS, task->tid, 0L, &regs) || (long)regs.orig_rax < 0 ||
	    (long)regs.rax != -EINTR)
		return;

	/*
	 * A restart has the whole timeout again, so a stream of ignored signals
	 * would never end it.
	 */
	task->restarted = task->restarted ?: rdclock();
	regs.rax = -ERESTARTNOHAND;
	if (rdclock() - task->restarted >= timeout_of(task, &regs)) {
		regs.rax = regs.orig_rax == NR_RT_SIGTIMEDWAIT ? -EAGAIN : 0;
		task->restarted = 0;
	}
	ptrace(PTRACE_SETREGS, task->tid, 0L, &regs);
}
