/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf simd trap runs a program under ptrace with some SSE exceptions unmasked.
 *
 * The program has an MXCSR of its own, which is the real one with the bits of
 * task->unmasked set again. That is the value which it reads, which a signal's frame
 * gets, and under which an instruction that has trapped is run once more.
 */
#ifndef __PERF_SIMD_TRAP_H
#define __PERF_SIMD_TRAP_H

#include <signal.h>
#include <stdio.h>
#include <sys/user.h>
#include <linux/list.h>

#include "../../hashmap.h"
#include "../insn.h"
#include "../source.h"

/* These are in the order of their flags in MXCSR. A set of them is a mask of such flags. */
enum { INVALID, DENORMAL, DIVZERO, OVERFLOW, UNDERFLOW, NR_EXCEPTIONS };
#define MXCSR_MASK_SHIFT	7
#define MAX_FRAMES		32
/* Up to the last vector register. ptrace takes a buffer that is shorter than the state. */
#define XSAVE_SIZE		2688

/* x86-64's numbers. perf's own <asm/unistd_64.h> hides those of the C library. */
enum {
	NR_MMAP = 9, NR_MPROTECT, NR_RT_SIGACTION = 13, NR_RT_SIGPROCMASK, NR_RT_SIGRETURN,
	NR_EXECVE = 59, NR_EXIT, NR_RT_SIGTIMEDWAIT = 128, NR_PRCTL = 157, NR_EXIT_GROUP = 231,
	NR_EPOLL_WAIT, NR_EPOLL_PWAIT = 281, NR_PKEY_MPROTECT = 329, NR_EPOLL_PWAIT2 = 441,
};

/* As rt_sigaction() takes it */
struct kernel_action {
	u64 handler, flags, restorer, mask;
};

struct trap_process {
	pid_t pid;
	int users, memory;
	/* What the program has asked for, for SIGFPE and SIGTRAP */
	struct kernel_action actions[2];
	/* The address of some syscall instruction, or 0 */
	u64 syscall;
	bool maps_changed, is_32_bit;
	/* It is 32-bit code, or has closed its memory to us. */
	bool unwatched;
	/* It may change MXCSR unseen, so its threads are looked at from time to time. */
	bool polled;
};

struct trap_task {
	pid_t tid;
	/* NULL until its parent has reported it. If it stops before that, it waits with @held. */
	struct trap_process *process;
	int held;
	/* The exceptions that we have unmasked, and those that a flood has us leave masked */
	u32 unmasked, paused;
	/* Those that we have had unmasked since the program itself last had */
	u32 borrowed;
	/* The flags of MXCSR and the blocked signals, as they were before a trap changed them */
	u32 flags;
	u64 blocked;
	/* MXCSR is the program's own until the next stop. */
	bool is_own;
	bool stepping;
	/* When a stop first restarted the system call that it is in, or 0 */
	u64 restarted;
	struct kernel_action new_action;
	/* The state at the trap that is being stepped over */
	struct user_regs_struct regs;
	u8 xsave[XSAVE_SIZE];
	u32 trap_flags;
};

struct trap_frame {
	const char *function, *dso;
	struct simd_line line;
	/* As objdump shows it */
	u64 address;
};

struct trap_place {
	struct list_head node;
	int exception;
	u64 count;
	/* The library function that has the instruction, if it is not the place's own */
	struct trap_frame library;
	char instruction[INSN_TEXT_LEN], *operands;
	bool is_padding, met_nan, met_signalling_nan;
	/* The place itself, and its callers */
	struct trap_frame frames[MAX_FRAMES];
	int nr_frames;
};

/* Why exceptions may have been missed */
enum trap_gap { GAP_FLOOD, GAP_MASKED, GAP_BUSY_MXCSR, GAP_UNWATCHED, GAP_OUTLIVED, NR_GAPS };

struct trap_run {
	u32 watched;
	/* A bit for each gap, and the exceptions that are known to have been missed */
	u32 gaps, missed, missed_in_x87;
	/* In the order of their first traps, and in the end with the bystanders last */
	struct list_head places;
	struct hashmap tasks;
	/* For a child whose parent was killed before it could report it */
	struct trap_task last_gone;
	struct trap_process last_process;
	/* NULL until the first trap */
	struct machine *machine;
	/* The first exec has been made. */
	bool began;
	/* A seccomp filter stops the system calls that matter, so the others need not stop. */
	bool filtered;
};

extern const char * const trap_exception_names[NR_EXCEPTIONS];

/* tracer.c: the program's threads and their stops */
struct trap_task *trap_run__add_first(struct trap_run *run, pid_t pid);
void trap_run__handle(struct trap_run *run, pid_t tid, int status);
/* Stop the running threads whose MXCSR needs a look. */
void trap_run__poll(struct trap_run *run);
/* As ps shows it, or 0 if it is gone. */
char trap_task__state(const struct trap_task *task);
bool trap_task__read(struct trap_task *task, u64 address, void *to, size_t size);
bool trap_task__write(struct trap_task *task, u64 address, const void *from, size_t size);

/* mxcsr.c: the two values of MXCSR, and the step over a trap */
u32 trap_mxcsr__get(struct trap_run *run, struct trap_task *task);
/* Take @own for the program's value, and with @unmask let the watched exceptions trap. */
void trap_mxcsr__set(struct trap_run *run, struct trap_task *task, u32 own, bool unmask);
void trap_step__begin(struct trap_run *run, struct trap_task *task);
/* With @ran, the instruction has run or has raised an exception of the program's own. */
void trap_step__end(struct trap_run *run, struct trap_task *task, bool ran);

/* signals.c: what the kernel changes when it forces a signal of ours on the program */
void trap_signals__filter_syscalls(void);
struct kernel_action *trap_process__action(struct trap_process *process, int signal);
/* Return a status to be handled instead of resuming the task, or 0. */
int trap_signals__restore(struct trap_task *task, int signal);
/* Make sure that the handler is there for the program's own @signal. It returns the like. */
int trap_signals__secure(struct trap_run *run, struct trap_task *task, int signal);
/* Some calls fail with EINTR at any stop. Without us there would have been none. */
void trap_signals__restart_syscall(struct trap_task *task);

/* watch.c: breakpoints on the instructions that read and write MXCSR */
/* In a process that is no longer watched, this takes them out. */
void trap_watch__plant(struct trap_task *task, u64 start, u64 end);
/* Watch the busy writes for a few more hits. */
void trap_watch__plant_again(struct trap_task *task);
/* Return false if the breakpoint that the task has hit is not ours. */
bool trap_watch__emulate(struct trap_run *run, struct trap_task *task);

/* operands.c */
bool trap_operand__address(const struct simd_insn *insn, const struct user_regs_struct *regs,
			   u64 *address, unsigned int *size);
void trap_place__describe(struct trap_place *place, struct trap_task *task);

/* places.c */
void trap_run__count(struct trap_run *run, struct trap_task *task, u32 raised);
/* A runtime tests a few NaNs as it starts, which must not hide where the program makes one. */
void trap_run__put_bystanders_last(struct trap_run *run);
/* nextafter() raises underflow and overflow on purpose, for a result that is right. */
bool trap_place__is_deliberate(const struct trap_place *place);

/* print.c */
void trap_run__fprintf(const struct trap_run *run, FILE *fp);
void trap_run__fprintf_json(const struct trap_run *run, FILE *fp);

#endif /* __PERF_SIMD_TRAP_H */
