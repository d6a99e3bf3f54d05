/* SPDX-License-Identifier: GPL-2.0 */
/* The traced threads and processes, and what /proc and ptrace tell of them. */
#ifndef __PERF_SIMD_TRAP_TASK_H
#define __PERF_SIMD_TRAP_TASK_H

#include <signal.h>
#include <sys/user.h>

#include "result.h"
#include "space.h"

/* The numbers of x86-64's system calls. perf's own <asm/unistd_64.h> hides the C library's. */
enum trap_syscall {
	NR_NONE = -1, NR_READ, NR_WRITE, NR_CLOSE = 3, NR_MMAP = 9, NR_MPROTECT,
	NR_RT_SIGACTION = 13, NR_RT_SIGPROCMASK, NR_RT_SIGRETURN, NR_READV = 19, NR_WRITEV,
	NR_SHMAT = 30, NR_SENDFILE = 40, NR_CONNECT = 42, NR_ACCEPT, NR_SENDTO, NR_RECVFROM,
	NR_SENDMSG, NR_RECVMSG, NR_CLONE = 56, NR_FORK, NR_VFORK, NR_EXECVE, NR_EXIT, NR_KILL = 62,
	NR_SETUID = 105, NR_SETGID, NR_SETREUID = 113, NR_SETREGID, NR_SETRESUID = 117,
	NR_SETRESGID = 119, NR_SETFSUID = 122, NR_SETFSGID, NR_RT_SIGTIMEDWAIT = 128,
	NR_PRCTL = 157, NR_IO_GETEVENTS = 208, NR_SEMTIMEDOP = 220, NR_EPOLL_WAIT = 232,
	NR_EPOLL_PWAIT = 281, NR_ACCEPT4 = 288, NR_RECVMMSG = 299, NR_SENDMMSG = 307,
	NR_SECCOMP = 317, NR_GETRANDOM, NR_EXECVEAT = 322, NR_PKEY_MPROTECT = 329,
	NR_IO_PGETEVENTS = 333, NR_IO_URING_ENTER = 426, NR_PIDFD_OPEN = 434, NR_CLONE3,
	NR_PIDFD_GETFD = 438, NR_EPOLL_PWAIT2 = 441,
};

/* As rt_sigaction() takes it */
struct trap_action {
	u64 handler, flags, restorer, mask;
};

struct trap_process {
	pid_t pid;
	struct list_head threads;
	struct trap_space *space;
	/* What the program has asked for, for SIGFPE and for SIGTRAP */
	struct trap_action actions[2];
	bool is_32_bit;
	/* It has a seccomp filter of its own, which may forbid a call that the tracer injects. */
	bool is_sandboxed;
	/* Its MPI rank or TRAP_NO_RANK, once @knows_rank */
	int rank;
	bool knows_rank;
	/* --stop is letting go of it. */
	bool is_stopping;
};

/* A system call that a stop has cut short, and that the tracer is finishing. See calls.c. */
struct trap_call {
	bool is_resumed;
	/* The registers with which the call would have returned */
	struct user_regs_struct regs;
	/* When the program began its last call with a timeout, and when this one must end */
	u64 began, deadline;
	struct list_head node;
};

struct trap_task {
	pid_t tid;
	/*
	 * NULL until its parent has reported it. Its first stop may come earlier, and is then held.
	 */
	struct trap_process *process;
	struct list_head sibling;
	int held_status;
	/* It is the first thread of a new process, and has yet to run. */
	bool is_new_process;
	/* It was seen to end, and was not within a call that makes a child. */
	bool has_ended_calmly;

	/* These sets of exceptions belong to mxcsr.c, which explains them. */
	u32 claimed, unmasked, paused, doubted, flags;
	/* The function in which the thread has last read MXCSR at a breakpoint */
	u64 last_reader;
	/* A signal is being delivered, so MXCSR has the program's own value until the next stop. */
	bool is_entering_handler;

	/* The signals that the program has blocked, whatever a trap has done to the real mask */
	u64 blocked;
	/* The system call at whose end the thread must stop, or NR_NONE */
	enum trap_syscall awaited_call;
	struct trap_call call;
	/* It has asked for seccomp's strict mode, which the tracer enforces. */
	bool is_strict;
	/* The tracer has asked it to stop. */
	bool is_interrupted;
	/* When the tracer last let it run */
	u64 resumed_at;
};

/* The thread at which --stop has stopped a process */
struct trap_stop {
	pid_t pid, tid;
	/* The program may hold a copy of MXCSR with the tracer's masks, and may yet load that. */
	bool may_trap;
	/* How often other threads have been let run on */
	int runs;
};

/* All that the tracer knows */
struct trap_run {
	struct trap_result result;
	u64 began;
	/* struct trap_task by thread ID */
	struct simd_table tasks;
	/* The calls that have a deadline */
	struct list_head timed_calls;
	/* struct trap_place, and its instructions and paths, by a hash of what tells them apart */
	struct simd_table places;
	/* The places or their instructions have changed since the report was last written. */
	bool has_news;
	/* The exceptions that the program has raised with feraiseexcept() */
	u32 raised_by_call;
	/* A seccomp filter stops the system calls that matter, so the others need not stop. */
	bool is_filtered;
	/* The command has begun, and has ended. Processes that outlive it are not watched. */
	bool has_begun, has_ended;
	/* --stop was given. Its IDs are 0 until a bad number has been made. */
	bool wants_stop;
	struct trap_stop stop;
};

#define trap_process__for_each_thread(process, task) \
	list_for_each_entry(task, &(process)->threads, sibling)

static inline u64 signal_bit(int signal)
{
	return 1ULL << (signal - 1);
}

static inline bool trap_process__has_threads(const struct trap_process *process)
{
	return !list_is_singular(&process->threads);
}

static inline bool trap_run__awaits_stop(const struct trap_run *run)
{
	return run->wants_stop && !run->stop.pid;
}

/* The action for SIGFPE or SIGTRAP, or NULL for any other signal */
struct trap_action *trap_process__action(struct trap_process *process, int signal);

bool trap_task__read(struct trap_task *task, u64 address, void *to, size_t size);
bool trap_task__write(struct trap_task *task, u64 address, const void *from, size_t size);
bool trap_task__get_regs(struct trap_task *task, struct user_regs_struct *regs);
void trap_task__set_regs(struct trap_task *task, const struct user_regs_struct *regs);
/* The general registers, in the order of enum x86_reg */
void trap_regs__to_gprs(const struct user_regs_struct *regs, u64 gprs[X86_NR_GPRS]);
/* The address of @insn's operand in memory */
u64 trap_regs__operand_address(const struct user_regs_struct *regs, const struct x86_insn *insn);

void trap_task__interrupt(struct trap_task *task);
/* Wait for the task's next stop. If it has ended instead, leave it for the main loop to reap. */
int trap_task__wait(struct trap_task *task);

struct trap_status {
	/* As ps shows it, or 0 if the task is gone */
	char state;
	pid_t parent;
	/* The signals that its process ignores by SIG_IGN, and those that it has a handler for */
	u64 ignored, caught;
};

struct trap_status trap_status__of(pid_t tid);
/* Is it on a CPU, or waiting for one? This is quicker than its whole status. */
bool trap_task__is_running(const struct trap_task *task);
/* Would the kernel drop @signal without a trace, if the task were not traced? */
bool trap_task__ignores(struct trap_task *task, int signal);
/* The MPI rank that a launcher has put into the environment of the process @pid */
int trap_rank__of(pid_t pid);

#endif /* __PERF_SIMD_TRAP_TASK_H */
