// SPDX-License-Identifier: GPL-2.0
/* confined NAME [blocked|ignored|handled]: compute 0/0 under seccomp, with SIGFPE in that state. */
#include <signal.h>
#include <stddef.h>
#include <unistd.h>
#include <xmmintrin.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "cases.h"

static void on_signal(int signal)
{
	syscall(SYS_exit, 3);
}

static void prepare_signals(void)
{
	const char *state = arguments[2] ?: "";
	sigset_t all;

	sigfillset(&all);
	if (!strcmp(state, "ignored")) {
		signal(SIGFPE, SIG_IGN);
		signal(SIGTRAP, SIG_IGN);
	}
	if (!strcmp(state, "handled")) {
		signal(SIGFPE, on_signal);
		signal(SIGTRAP, on_signal);
	}
	if (!strcmp(state, "handled") || !strcmp(state, "blocked"))
		sigprocmask(SIG_BLOCK, &all, NULL);
}

static void check(long result)
{
	if (result) {
		perror("seccomp");
		exit(1);
	}
}

/* This function makes no system call but write(). */
static void compute(void)
{
	_mm_setcsr(_mm_getcsr() | _MM_ROUND_UP);
	invalid();
	invalid();
	if (__builtin_isnan(sink))
		write(1, "nan\n", 4);
}

static void compute_in_filter(int first, int second, unsigned int listed, unsigned int others)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, first, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, second, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, others),
		BPF_STMT(BPF_RET | BPF_K, listed),
	};
	struct sock_fprog program = { sizeof(filter) / sizeof(*filter), filter };

	prepare_signals();
	check(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	check(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
	compute();
	syscall(SYS_exit, 0);
}

CASE(kills_on_sigaction)
{
	compute_in_filter(SYS_rt_sigaction, SYS_rt_sigprocmask, SECCOMP_RET_KILL_PROCESS,
			  SECCOMP_RET_ALLOW);
}

CASE(traps_on_sigaction)
{
	compute_in_filter(SYS_rt_sigaction, SYS_rt_sigprocmask, SECCOMP_RET_TRAP,
			  SECCOMP_RET_ALLOW);
}

CASE(allows_only_write)
{
	compute_in_filter(SYS_write, SYS_exit, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
}

CASE(strict)
{
	prepare_signals();
	check(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
	compute();
	syscall(SYS_exit, 0);
}

CASE(strict_by_seccomp)
{
	prepare_signals();
	check(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, NULL));
	compute();
	syscall(SYS_exit, 0);
}

/* Strict mode answers getpid() with SIGKILL. */
CASE(strict_and_broken)
{
	check(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
	compute();
	syscall(SYS_getpid);
	syscall(SYS_exit, 0);
}
