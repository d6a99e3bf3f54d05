// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>
#include <linux/capability.h>
#include <linux/kernel.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <sys/wait.h>

#include "../../cap.h"
#include "../../time-utils.h"
#include "calls.h"
#include "code.h"
#include "filter.h"
#include "mxcsr.h"
#include "syscalls.h"
#include "wakeups.h"

#define MAX_ERRNO	4095

static bool has_failed(const struct user_regs_struct *regs)
{
	return regs->rax >= (u64)-MAX_ERRNO;
}

static void skip_call(struct trap_task *task, struct user_regs_struct *regs, long result)
{
	regs->orig_rax = NR_NONE;
	regs->rax = result;
	trap_task__set_regs(task, regs);
}

/*
 * Run a call that cannot block to its end, with no other thread's stop handled in between.
 * Return 0 and the registers at its end, or the status of another stop.
 */
static int run_to_end(struct trap_task *task, struct user_regs_struct *regs)
{
	int status;

	do {
		ptrace(PTRACE_SYSCALL, task->tid, 0L, 0L);
		status = trap_task__wait(task);
	} while (status >> 16 == PTRACE_EVENT_SECCOMP);

	if (status != W_STOPCODE(SIGTRAP | 0x80))
		return status;
	trap_task__get_regs(task, regs);
	return 0;
}

/* Working the new mask out here saves a second stop, at the end of this frequent call. */
static void on_sigprocmask(struct trap_task *task, const struct user_regs_struct *regs)
{
	u64 set;

	if (regs->r10 != sizeof(set) || !trap_task__read(task, regs->rsi, &set, sizeof(set))) {
		task->awaited_call = NR_RT_SIGPROCMASK;
		return;
	}

	if (regs->rdi == SIG_BLOCK)
		task->blocked |= set;
	else if (regs->rdi == SIG_UNBLOCK)
		task->blocked &= ~set;
	else if (regs->rdi == SIG_SETMASK)
		task->blocked = set;
}

/*
 * To put a handler back after its own signals, the tracer injects a call. A filter of the
 * program's own may kill the program for that call.
 */
void trap_syscalls__check_sandbox(struct trap_run *run, struct trap_task *task)
{
	const struct trap_process *process = task->process;

	if (process->is_sandboxed && (process->actions[0].handler != (u64)SIG_DFL ||
				      process->actions[1].handler != (u64)SIG_DFL))
		trap_code__stop_watching(run, task, GAP_SANDBOX);
}

static int on_sigaction(struct trap_run *run, struct trap_task *task, struct user_regs_struct *regs)
{
	struct trap_action *action = trap_process__action(task->process, regs->rdi), wanted;
	bool sets = regs->rsi && trap_task__read(task, regs->rsi, &wanted, sizeof(wanted));
	int status;

	if (!action)
		return 0;

	status = run_to_end(task, regs);
	if (status || has_failed(regs))
		return status;

	/* Another thread's trap may have reset the handler, and not have been dealt with yet. */
	if (regs->rdx && task->process->space->is_watched)
		trap_task__write(task, regs->rdx, &action->handler, sizeof(action->handler));
	if (sets)
		*action = wanted;
	trap_syscalls__check_sandbox(run, task);
	return 0;
}

static int on_kill(struct trap_run *run, struct trap_task *task, struct user_regs_struct *regs)
{
	struct trap_task *target = task;

	if ((pid_t)regs->rdi > 0)
		target = simd_table__find(&run->tasks, (pid_t)regs->rdi);
	if (!target || !target->process || regs->rsi - 1 >= _NSIG - 1 ||
	    !trap_wakeups__expect(target, regs->rsi))
		return 0;
	return run_to_end(task, regs);
}

static void on_seccomp(struct trap_run *run, struct trap_task *task, struct user_regs_struct *regs,
		       bool is_strict)
{
	/* The kernel refuses strict mode to a task that has a filter, so the tracer enforces it. */
	if (is_strict && run->is_filtered) {
		task->is_strict = true;
		skip_call(task, regs, 0);
		return;
	}
	task->process->is_sandboxed = true;
	trap_syscalls__check_sandbox(run, task);
}

/*
 * Without CAP_SYS_PTRACE, the tracer cannot open the memory of a process that is not dumpable.
 * So stop watching the process while its breakpoints can still be removed.
 */
static void before_undumpable(struct trap_run *run, struct trap_task *task)
{
	if (!perf_cap__capable(CAP_SYS_PTRACE))
		trap_code__stop_watching(run, task, GAP_UNWATCHED);
}

/* A process that takes another user or group is no longer dumpable. */
static void on_set_id(struct trap_run *run, struct trap_task *task,
		      const struct user_regs_struct *regs, int nr_ids, u32 own)
{
	const u32 ids[] = { regs->rdi, regs->rsi, regs->rdx };

	for (int i = 0; i < nr_ids; i++) {
		if (ids[i] != own && ids[i] != ~0U)
			before_undumpable(run, task);
	}
}

static int on_entry(struct trap_run *run, struct trap_task *task, struct user_regs_struct *regs)
{
	long nr = regs->orig_rax;

	if (task->is_strict && nr != NR_READ && nr != NR_WRITE && nr != NR_EXIT &&
	    nr != NR_RT_SIGRETURN) {
		skip_call(task, regs, -ENOSYS);
		tgkill(task->process->pid, task->tid, SIGKILL);
		return 0;
	}

	task->call.began = rdclock();
	switch (nr) {
	case NR_RT_SIGPROCMASK:
		if (regs->rsi)
			on_sigprocmask(task, regs);
		break;
	case NR_RT_SIGACTION:
		return on_sigaction(run, task, regs);
	case NR_KILL:
		return on_kill(run, task, regs);
	case NR_RT_SIGRETURN:
		task->awaited_call = nr;
		fallthrough;
	case NR_EXECVE:
	case NR_EXECVEAT:
		/* These replace the registers, so take a last look at the flags. */
		trap_mxcsr__get(run, task);
		break;
	case NR_MMAP:
	case NR_MPROTECT:
	case NR_PKEY_MPROTECT:
		if (regs->rdx & PROT_EXEC)
			task->awaited_call = nr;
		break;
	case NR_SHMAT:
		if (regs->rdx & SHM_EXEC)
			trap_code__add_unseen(run, task, GAP_GENERATED_CODE);
		break;
	case NR_SECCOMP:
		if (regs->rdi == SECCOMP_SET_MODE_STRICT && !regs->rsi && !regs->rdx)
			on_seccomp(run, task, regs, /*is_strict=*/true);
		else if (regs->rdi == SECCOMP_SET_MODE_FILTER && regs->rdx)
			on_seccomp(run, task, regs, /*is_strict=*/false);
		break;
	case NR_PRCTL:
		if (regs->rdi == PR_SET_SECCOMP)
			on_seccomp(run, task, regs, regs->rsi == SECCOMP_MODE_STRICT);
		else if (regs->rdi == PR_SET_DUMPABLE && !regs->rsi)
			before_undumpable(run, task);
		break;
	case NR_SETUID: case NR_SETFSUID:
		on_set_id(run, task, regs, 1, geteuid());
		break;
	case NR_SETGID: case NR_SETFSGID:
		on_set_id(run, task, regs, 1, getegid());
		break;
	case NR_SETREUID: case NR_SETRESUID:
		on_set_id(run, task, regs, nr == NR_SETREUID ? 2 : 3, geteuid());
		break;
	case NR_SETREGID: case NR_SETRESGID:
		on_set_id(run, task, regs, nr == NR_SETREGID ? 2 : 3, getegid());
		break;
	default:
		break;
	}
	return 0;
}

static void on_end(struct trap_run *run, struct trap_task *task,
		   const struct user_regs_struct *regs)
{
	enum trap_syscall nr = task->awaited_call;

	task->awaited_call = NR_NONE;
	if (nr == NR_RT_SIGRETURN || nr == NR_RT_SIGPROCMASK)
		ptrace(PTRACE_GETSIGMASK, task->tid, sizeof(task->blocked), &task->blocked);

	if (nr == NR_RT_SIGRETURN)
		trap_mxcsr__load(run, task, trap_mxcsr__read(task), /*is_exact=*/false);
	else if (nr == NR_MMAP && !has_failed(regs))
		trap_code__mmap(run, task, regs);
	else if ((nr == NR_MPROTECT || nr == NR_PKEY_MPROTECT) && !has_failed(regs))
		trap_code__mprotect(run, task, regs->rdi, regs->rsi);
	else if (task->is_interrupted)
		trap_call__resume(run, task);
}

int trap_syscalls__handle(struct trap_run *run, struct trap_task *task, bool is_seccomp)
{
	struct user_regs_struct regs;
	unsigned long tag;
	bool is_entry;

	if (!trap_task__get_regs(task, &regs))
		return 0;

	/* The program's own filter has asked for a tracer. Untraced, the call would get ENOSYS. */
	if (is_seccomp && !ptrace(PTRACE_GETEVENTMSG, task->tid, 0L, &tag) &&
	    tag != TRAP_FILTER_TAG) {
		task->awaited_call = NR_NONE;
		skip_call(task, &regs, -ENOSYS);
		return 0;
	}
	run->is_filtered |= is_seccomp;
	if (task->process->is_32_bit)
		return 0;

	/* At a call's entry, AX is -ENOSYS. After rt_sigreturn(), AX may hold anything. */
	is_entry = (long)regs.rax == -ENOSYS && (long)regs.orig_rax != NR_NONE;
	if (task->call.is_resumed) {
		if (!is_entry)
			trap_call__continue(task, &regs);
		return 0;
	}
	if (is_entry)
		return on_entry(run, task, &regs);
	on_end(run, task, &regs);
	return 0;
}
