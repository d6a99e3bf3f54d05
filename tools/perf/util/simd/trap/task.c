// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "../jit/start.h"
#include "task.h"

struct trap_action *trap_process__action(struct trap_process *process, int signal)
{
	if (signal != SIGFPE && signal != SIGTRAP)
		return NULL;
	return &process->actions[signal == SIGTRAP];
}

bool trap_task__read(struct trap_task *task, u64 address, void *to, size_t size)
{
	return trap_space__read(task->process->space, task->tid, address, to, size) ==
	       (ssize_t)size;
}

bool trap_task__write(struct trap_task *task, u64 address, const void *from, size_t size)
{
	return trap_space__write(task->process->space, task->tid, address, from, size);
}

bool trap_task__get_regs(struct trap_task *task, struct user_regs_struct *regs)
{
	return !ptrace(PTRACE_GETREGS, task->tid, 0L, regs);
}

void trap_task__set_regs(struct trap_task *task, const struct user_regs_struct *regs)
{
	ptrace(PTRACE_SETREGS, task->tid, 0L, regs);
}

void trap_regs__to_gprs(const struct user_regs_struct *r, u64 gprs[X86_NR_GPRS])
{
	const u64 values[X86_NR_GPRS] = {
		r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp,
		r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
	};

	memcpy(gprs, values, sizeof(values));
}

u64 trap_regs__operand_address(const struct user_regs_struct *regs, const struct x86_insn *insn)
{
	u64 gprs[X86_NR_GPRS], address;

	trap_regs__to_gprs(regs, gprs);
	address = x86_insn__memory_address(insn, gprs);
	if (insn->memory.segment == X86_IN_FS)
		address += regs->fs_base;
	else if (insn->memory.segment == X86_IN_GS)
		address += regs->gs_base;
	return address;
}

void trap_task__interrupt(struct trap_task *task)
{
	task->is_interrupted = true;
	ptrace(PTRACE_INTERRUPT, task->tid, 0L, 0L);
}

/* A leader can be reaped only after its threads, so waiting for its end here could hang. */
int trap_task__wait(struct trap_task *task)
{
	siginfo_t info;

	if (waitid(P_PID, task->tid, &info, WSTOPPED | __WALL))
		return W_EXITCODE(0, SIGKILL);
	return W_STOPCODE(info.si_status);
}

/* Read the start of a file in the task's folder of /proc. */
static void read_proc(pid_t tid, const char *name, char *text, size_t size)
{
	ssize_t length = 0;
	int fd;

	/* The folder of a whole process would add up the figures of all its threads. */
	scnprintf(text, size, "/proc/%d/task/%d/%s", tid, tid, name);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = max_t(ssize_t, read(fd, text, size - 1), 0);
		close(fd);
	}
	text[length] = '\0';
}

/* The fields of a task's "stat" that follow its name, which may itself have blanks */
static const char *read_stat(pid_t tid, char *text, size_t size)
{
	const char *end;

	read_proc(tid, "stat", text, size);
	end = strrchr(text, ')');
	return end ? skip_spaces(end + 1) : "";
}

bool trap_task__is_running(const struct trap_task *task)
{
	char text[128];

	return *read_stat(task->tid, text, sizeof(text)) == 'R';
}

static u64 number_after(const char *text, const char *key, int base)
{
	const char *found = strstr(text, key);

	return found ? strtoull(found + strlen(key), NULL, base) : 0;
}

struct trap_status trap_status__of(pid_t tid)
{
	struct trap_status status = { .state = 0 };
	char path[48], *text;
	const char *state;
	size_t size;

	scnprintf(path, sizeof(path), "/proc/%d/status", tid);
	if (filename__read_str(path, &text, &size))
		return status;

	state = strstr(text, "\nState:");
	if (state)
		status.state = *skip_spaces(state + strlen("\nState:"));
	status.parent = number_after(text, "\nPPid:", 10);
	status.ignored = number_after(text, "\nSigIgn:", 16);
	status.caught = number_after(text, "\nSigCgt:", 16);
	free(text);
	return status;
}

bool trap_task__ignores(struct trap_task *task, int signal)
{
	const u64 by_default = signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) |
			       signal_bit(SIGWINCH);
	const struct trap_action *action = trap_process__action(task->process, signal);
	struct trap_status status;

	/*
	 * For SIGFPE and SIGTRAP, use the tracer's record of the action, as another thread's
	 * trap may just have reset the kernel's.
	 */
	if (action && !task->process->is_32_bit)
		return action->handler == (u64)SIG_IGN;

	status = trap_status__of(task->tid);
	return (status.ignored | (by_default & ~status.caught)) & signal_bit(signal);
}

int trap_rank__of(pid_t pid)
{
	/*
	 * The first of these variables that is set wins. SLURM_PROCID is last, as mpirun's
	 * ranks inherit it from the Slurm task that started them.
	 */
	static const char * const names[] = {
		"OMPI_COMM_WORLD_RANK=", "PMIX_RANK=", "PMI_RANK=", "SLURM_PROCID="
	};
	int rank = TRAP_NO_RANK;
	struct jit_words environment;

	if (!jit_words__read(&environment, pid, "environ"))
		return rank;

	for (size_t i = 0; i < ARRAY_SIZE(names) && rank == TRAP_NO_RANK; i++) {
		jit_words__for_each(&environment, at) {
			if (strstarts(at, names[i]) && isdigit(at[strlen(names[i])]))
				rank = max(atoi(at + strlen(names[i])), 0);
		}
	}
	free(environment.text);
	return rank;
}
