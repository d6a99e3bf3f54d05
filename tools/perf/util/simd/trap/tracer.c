// SPDX-License-Identifier: GPL-2.0
/* Follow the program's threads, and decide what each of their stops means. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "../../debug.h"
#include "trap.h"

#define USER32_CS	0x23

bool trap_task__read(struct trap_task *task, u64 address, void *to, size_t size)
{
	return pread(task->process->memory, to, size, address) == (ssize_t)size;
}

bool trap_task__write(struct trap_task *task, u64 address, const void *from, size_t size)
{
	return pwrite(task->process->memory, from, size, address) == (ssize_t)size;
}

/* The program dies with the tracer, so say why. */
static void *or_die(void *memory)
{
	if (!memory) {
		pr_err("perf simd trap: out of memory.\n");
		abort();
	}
	return memory;
}

static struct trap_task *get_task(struct trap_run *run, pid_t tid)
{
	struct trap_task *task = or_die(simd_map__get(&run->tasks, tid, sizeof(*task)));

	task->tid = tid;
	return task;
}

static void leave_process(struct trap_task *task)
{
	if (task->process && !--task->process->users) {
		close(task->process->memory);
		free(task->process);
	}
}

static void remove_task(struct trap_run *run, pid_t tid)
{
	struct trap_task *task;

	if (hashmap__delete(&run->tasks, (long)tid, NULL, &task)) {
		if (task->process) {
			run->last_process = *task->process;
			run->last_gone = *task;
			run->last_gone.process = &run->last_process;
		}
		leave_process(task);
		free(task);
	}
}

/* The task has a new address space, by a fork or an exec. */
static void enter_process(struct trap_task *task, struct trap_process model)
{
	char path[32];

	scnprintf(path, sizeof(path), "/proc/%d/mem", task->tid);
	task->process = or_die(malloc(sizeof(model)));
	*task->process = model;
	task->process->pid = task->tid;
	task->process->users = 1;
	task->process->memory = open(path, O_RDWR | O_CLOEXEC);
	task->process->maps_changed = true;
}

struct trap_task *trap_run__add_first(struct trap_run *run, pid_t pid)
{
	struct trap_process model = { .pid = 0 };
	struct sigaction action;
	struct trap_task *task;

	simd_map__init(&run->tasks);
	task = get_task(run, pid);
	for (int i = 0; i < 2; i++) {
		sigaction(i ? SIGTRAP : SIGFPE, NULL, &action);
		model.actions[i].handler = action.sa_handler == SIG_IGN;
	}
	enter_process(task, model);
	return task->process->memory < 0 ? NULL : task;
}

/* The kernel has just given the task the MXCSR and the signal mask that the program is due. */
static void adopt_state(struct trap_run *run, struct trap_task *task)
{
	task->unmasked = 0;
	task->is_own = false;
	ptrace(PTRACE_GETSIGMASK, task->tid, sizeof(task->blocked), &task->blocked);
	trap_mxcsr__set(run, task, trap_mxcsr__get(run, task), true);
}

static void on_exec(struct trap_run *run, struct trap_task *task)
{
	struct trap_process model = { .pid = 0 };
	struct user_regs_struct regs;
	unsigned long former;

	/* A thread that is not the leader takes the leader's ID. */
	if (!ptrace(PTRACE_GETEVENTMSG, task->tid, 0L, &former) && (pid_t)former != task->tid)
		remove_task(run, former);
	run->began = true;

	for (int i = 0; i < 2; i++)
		model.actions[i].handler = task->process->actions[i].handler == (u64)SIG_IGN;
	model.is_32_bit = !ptrace(PTRACE_GETREGS, task->tid, 0L, &regs) && regs.cs == USER32_CS;
	leave_process(task);
	enter_process(task, model);
	task->process->unwatched = model.is_32_bit || task->process->memory < 0;
	run->gaps |= task->process->unwatched << GAP_UNWATCHED;

	task->stepping = false;
	if (!task->process->unwatched)
		trap_watch__plant(task, 0, ~0ULL);
	adopt_state(run, task);
}

static void inherit(struct trap_run *run, struct trap_task *child, struct trap_task *parent)
{
	pid_t tid = child->tid;

	child->unmasked = parent->unmasked;
	child->paused = parent->paused;
	child->borrowed = parent->borrowed;
	child->flags = parent->flags;
	child->blocked = parent->blocked;
	if (!tgkill(parent->process->pid, tid, 0)) {
		child->process = parent->process;
		child->process->users++;
	} else {
		enter_process(child, *parent->process);
	}
	if (child->held)
		trap_run__handle(run, tid, child->held);
}

static void on_clone(struct trap_run *run, struct trap_task *parent)
{
	unsigned long tid;

	/* A child that was killed at once may be gone. */
	if (!ptrace(PTRACE_GETEVENTMSG, parent->tid, 0L, &tid) &&
	    (!kill(tid, 0) || errno != ESRCH) && !get_task(run, tid)->process)
		inherit(run, get_task(run, tid), parent);
}

static void on_syscall(struct trap_run *run, struct trap_task *task)
{
	struct kernel_action *action;
	struct user_regs_struct regs;
	bool entering, failed;

	if (task->process->is_32_bit || ptrace(PTRACE_GETREGS, task->tid, 0L, &regs))
		return;

	entering = (long)regs.rax == -ENOSYS;
	failed = regs.rax > -4096ULL;
	if (!entering && (long)regs.rax != -EINTR)
		task->restarted = 0;

	switch ((long)regs.orig_rax) {
	case -1:	/* rt_sigreturn() has restored the registers. */
		return adopt_state(run, task);
	case NR_RT_SIGPROCMASK:
		ptrace(PTRACE_GETSIGMASK, task->tid, sizeof(task->blocked), &task->blocked);
		break;
	case NR_RT_SIGACTION:
		action = regs.rsi ? trap_process__action(task->process, regs.rdi) : NULL;
		if (action && entering)
			trap_task__read(task, regs.rsi, &task->new_action, sizeof(*action));
		else if (action && !failed)
			*action = task->new_action;
		break;
	case NR_MMAP:
	case NR_MPROTECT:
	case NR_PKEY_MPROTECT:
		if (failed || !(regs.rdx & PROT_EXEC))
			break;
		if (regs.orig_rax == NR_MMAP && !(regs.r10 & MAP_ANONYMOUS)) {
			task->process->maps_changed = true;
			trap_watch__plant(task, regs.rax, regs.rax + regs.rsi);
		} else {
			task->process->polled = true;
		}
		break;
	case NR_PRCTL:
		/* Its children's memory will be closed to us, so they must get no breakpoint. */
		if (entering && regs.rdi == PR_SET_DUMPABLE && !regs.rsi && geteuid()) {
			task->process->unwatched = true;
			run->gaps |= BIT(GAP_UNWATCHED);
			trap_watch__plant(task, 0, ~0ULL);
			trap_mxcsr__set(run, task, trap_mxcsr__get(run, task), false);
		}
		break;
	case NR_RT_SIGRETURN:
	case NR_EXECVE:
	case NR_EXIT:
	case NR_EXIT_GROUP:
		/* A last look at the masks and the flags */
		if (entering)
			trap_mxcsr__get(run, task);
		break;
	default:
		break;
	}
}

static void on_interrupt(struct trap_run *run, struct trap_task *task)
{
	task->paused = 0;
	if (task->is_own)
		adopt_state(run, task);
	else
		trap_mxcsr__set(run, task, trap_mxcsr__get(run, task), true);
	trap_signals__restart_syscall(task);
}

/* The frame gets the program's MXCSR, and the task stops again before its handler begins. */
static void deliver(struct trap_run *run, struct trap_task *task, int signal)
{
	struct kernel_action *action = trap_process__action(task->process, signal);

	if (action && (action->flags & SA_RESETHAND) && action->handler != (u64)SIG_IGN)
		action->handler = (u64)SIG_DFL;
	if (!task->is_own)
		trap_mxcsr__set(run, task, trap_mxcsr__get(run, task), false);
	task->is_own = true;
	ptrace(PTRACE_INTERRUPT, task->tid, 0L, 0L);
}

/* The step has run without the flags of old, but the kernel takes si_code from those too. */
static void mend_code(struct trap_run *run, struct trap_task *task, siginfo_t *info)
{
	static const int codes[] = {
		FPE_FLTINV, FPE_FLTUND, FPE_FLTDIV, FPE_FLTOVF, FPE_FLTUND, FPE_FLTRES
	};
	u32 own = trap_mxcsr__get(run, task), unmasked = own & ~(own >> MXCSR_MASK_SHIFT) & 0x3f;

	if (unmasked & (BIT(DIVZERO) | BIT(OVERFLOW)))
		unmasked &= ~BIT(DENORMAL);
	if (unmasked && info->si_code != FPE_INTDIV) {
		info->si_code = codes[__ffs(unmasked)];
		ptrace(PTRACE_SETSIGINFO, task->tid, 0L, info);
	}
}

/* A signal that was blocked and pending has swallowed one that the CPU has raised. */
static bool is_merged(struct trap_task *task, int signal, const siginfo_t *info)
{
	struct user_regs_struct regs;

	return info->si_code <= 0 && trap_process__action(task->process, signal) &&
	       (task->blocked >> (signal - 1) & 1) &&
	       !ptrace(PTRACE_GETREGS, task->tid, 0L, &regs) && (long)regs.orig_rax < 0;
}

/* Return the signal if it is the program's, or 0. @other gets a stop that came in between. */
static int on_signal(struct trap_run *run, struct trap_task *task, int signal, int *other)
{
	siginfo_t info = { .si_code = 0 };
	bool merged, forced, ours;

	ptrace(PTRACE_GETSIGINFO, task->tid, 0L, &info);
	merged = is_merged(task, signal, &info);
	forced = merged || info.si_code > 0;
	if (task->stepping) {
		trap_step__end(run, task, forced && (signal == SIGTRAP || signal == SIGFPE));
		ours = forced && signal == SIGTRAP;
		if (forced && signal == SIGFPE)
			mend_code(run, task, &info);
	} else if (signal == SIGFPE) {
		if (task->process->polled)
			trap_mxcsr__get(run, task);
		/* It has undone a pause, and would do so in each round of its loop. */
		if (task->unmasked & task->paused)
			trap_watch__plant_again(task);
		ours = forced && task->unmasked;
	} else {
		ours = signal == SIGTRAP && (merged || info.si_code == SI_KERNEL) &&
		       trap_watch__emulate(run, task);
	}

	*other = ours ? trap_signals__restore(task, signal) :
			trap_signals__secure(run, task, signal);
	if (*other)
		return 0;
	if (!ours) {
		deliver(run, task, signal);
		return signal;
	}

	if (merged)
		tgkill(task->process->pid, task->tid, signal);
	if (signal == SIGFPE)
		trap_step__begin(run, task);
	return 0;
}

void trap_run__handle(struct trap_run *run, pid_t tid, int status)
{
	int signal = 0, other = 0, event = status >> 16;
	struct trap_task *task;

	if (!WIFSTOPPED(status))
		return remove_task(run, tid);

	task = get_task(run, tid);
	task->held = task->process ? 0 : status;
	if (task->held)
		return;

	if (event == PTRACE_EVENT_EXEC) {
		on_exec(run, task);
	} else if (event == PTRACE_EVENT_STOP) {
		if (!task->stepping)
			on_interrupt(run, task);
		/* Job control: it stays stopped until a SIGCONT. */
		if (WSTOPSIG(status) != SIGTRAP && !ptrace(PTRACE_LISTEN, tid, 0L, 0L))
			return;
	} else if (event == PTRACE_EVENT_SECCOMP || WSTOPSIG(status) == (SIGTRAP | 0x80)) {
		run->filtered |= !!event;
		on_syscall(run, task);
	} else if (event) {
		on_clone(run, task);
	} else {
		signal = on_signal(run, task, WSTOPSIG(status), &other);
	}

	if (other)
		return trap_run__handle(run, tid, other);
	ptrace(task->stepping ? PTRACE_SINGLESTEP :
	       event == PTRACE_EVENT_SECCOMP || !run->filtered || task->restarted ? PTRACE_SYSCALL :
	       PTRACE_CONT, tid, 0L, (long)signal);

	/* The other threads wait until it has its handler. */
	if (trap_process__action(task->process, signal))
		waitid(P_PID, tid, &(siginfo_t) { .si_code = 0 }, WSTOPPED | WNOWAIT | __WALL);
}

static char read_stat(const struct trap_task *task, int *parent)
{
	char text[128], *end = NULL, state = 0;
	int fd;

	scnprintf(text, sizeof(text), "/proc/%d/stat", task->tid);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		text[max_t(ssize_t, 0, read(fd, text, sizeof(text) - 1))] = '\0';
		end = strrchr(text, ')');
		close(fd);
	}
	return end && sscanf(end, ") %c %d", &state, parent) == 2 ? state : 0;
}

char trap_task__state(const struct trap_task *task)
{
	return read_stat(task, &(int) { 0 });
}

/* A new process whose parent is gone. A thread's parent is outside, but its group is not. */
static bool is_orphan(struct trap_run *run, const struct trap_task *task)
{
	int parent;

	return task->held && run->last_gone.process && !tgkill(task->tid, task->tid, 0) &&
	       read_stat(task, &parent) && !hashmap__find(&run->tasks, (long)parent, NULL);
}

void trap_run__poll(struct trap_run *run)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&run->tasks), entry, bucket) {
		struct trap_task *task = entry->pvalue;

		if (is_orphan(run, task))
			return inherit(run, task, &run->last_gone);

		/* A thread that sleeps raises nothing, and a stop would start its timeout anew. */
		if (run->watched && task->process && (task->paused || task->process->polled) &&
		    trap_task__state(task) == 'R')
			ptrace(PTRACE_INTERRUPT, task->tid, 0L, 0L);
	}
}
