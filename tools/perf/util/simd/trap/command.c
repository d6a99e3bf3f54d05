// SPDX-License-Identifier: GPL-2.0
/*
 * There are three processes: perf, its child the tracer, and that one's child, the program.
 * A program cannot run on without its tracer. So the tracer stays if perf is killed, and for
 * as long as the program leaves processes behind. perf ends when the program does.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xmmintrin.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "../../../ui/ui.h"
#include "../../debug.h"
#include "../../time-utils.h"
#include "../jit/environment.h"
#include "calls.h"
#include "command.h"
#include "filter.h"
#include "output.h"
#include "stop.h"
#include "tracer.h"

#define POLL_NS		(5 * NSEC_PER_MSEC)
/* With many threads a poll is slow. It then takes one part in this many of the time. */
#define POLL_RATIO	50
#define CANNOT_TRAP	125

static const int forwarded[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

/* What the tracer's process works with */
struct session {
	const struct trap_command *command;
	struct trap_run run;
	struct trap_output output;
	/* What perf was given for SIGCHLD, which the program must get too */
	struct sigaction on_child;
	/* The command's own process, or 0 once it has ended */
	pid_t program;
	int to_perf;
};

/* What the tracer tells perf when the program ends */
struct outcome {
	int status;
	bool tracer_stays;
};

static pid_t tracer_pid;
static sigjmp_buf trapped;

static void on_own_trap(int signal __maybe_unused)
{
	siglongjmp(trapped, 1);
}

static bool cpu_can_trap(void)
{
	struct sigaction ours = { .sa_handler = on_own_trap }, old;
	unsigned int mxcsr = _mm_getcsr();
	volatile bool can = true;
	double zero = 0;
	sigset_t none;

	sigemptyset(&none);
	sigaction(SIGFPE, &ours, &old);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (!sigsetjmp(trapped, 1)) {
		_mm_setcsr(mxcsr & ~_MM_MASK_INVALID);
		asm volatile("divsd %0, %0" : "+x" (zero));
		can = false;
	}
	_mm_setcsr(mxcsr);
	sigaction(SIGFPE, &old, NULL);
	return can;
}

/* perf has added to its environment, but /proc has the one that it was given. */
static void restore_environment(void)
{
	size_t size;
	char *text;

	if (filename__read_str("/proc/self/environ", &text, &size) || clearenv())
		return;
	for (char *at = text; at < text + size; at += strlen(at) + 1)
		putenv(at);
}

/*
 * The reader of a pipe sees its end only when all writers have closed it. So perf and the
 * tracer keep none of the files that they have handed on, but standard error and these two.
 */
static void close_other_files(int keep, int keep_too)
{
	DIR *dir = opendir("/proc/self/fd");
	int null = open("/dev/null", O_RDWR);
	struct dirent *entry;

	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	while (dir && (entry = readdir(dir))) {
		int fd = atoi(entry->d_name);

		if (fd > STDERR_FILENO && fd != keep && fd != keep_too && fd != dirfd(dir))
			close(fd);
	}
	if (dir)
		closedir(dir);
}

static __noreturn void become_program(struct session *session, int traced)
{
	const char **argv = session->command->argv;
	char go;

	if (read(traced, &go, 1) != 1)
		_exit(CANNOT_TRAP);

	sigaction(SIGCHLD, &session->on_child, NULL);
	/*
	 * With --stop, install no seccomp filter: the system calls that it traps would fail
	 * once the tracer has detached. The tracer stops at every call instead.
	 */
	if (!session->command->stop)
		trap_filter__install();
	sigprocmask(SIG_SETMASK, &initial_sigmask, NULL);
	execvp(argv[0], (char **)argv);
	pr_err("perf simd trap: cannot run %s: %m\n", argv[0]);
	_exit(errno == ENOENT ? 127 : 126);
}

static bool start_program(struct session *session)
{
	int traced[2];

	restore_environment();
	if (session->command->jit)
		jit_environment__set(session->command->argv);

	session->program = pipe2(traced, O_CLOEXEC) ? -1 : fork();
	if (!session->program) {
		close(traced[1]);
		become_program(session, traced[0]);
	}
	if (session->program < 0 || trap_tracer__seize(&session->run, session->program) ||
	    write(traced[1], "", 1) != 1) {
		pr_err("perf simd trap: cannot trace %s: %m. It needs ptrace, and no other tracer.\n",
		       session->command->argv[0]);
		return false;
	}
	close_other_files(session->to_perf, session->output.fd);
	return true;
}

/* perf has got @signal. If its whole process group has, then so has the tracer. */
static void pass_on(pid_t program, int signal, bool was_to_group)
{
	pid_t group = getpgid(program);

	/* A command such as timeout(1) leaves the group, and so misses the terminal's Ctrl-C. */
	if (!was_to_group)
		kill(program, signal);
	else if (group > 0 && group != getpgrp())
		killpg(group, signal);
}

/* Sleep until a task stops, or for @nanoseconds. All signals are blocked, and are taken here. */
static void wait_for_signal(struct session *session, u64 nanoseconds)
{
	struct timespec timeout = { nanoseconds / NSEC_PER_SEC, nanoseconds % NSEC_PER_SEC };
	static bool has_got[NSIG];
	sigset_t signals;
	siginfo_t info;
	int signal;

	sigfillset(&signals);
	signal = sigtimedwait(&signals, &info, &timeout);
	if (signal == SIGRTMIN && info.si_value.sival_int > 0 && info.si_value.sival_int < NSIG) {
		signal = info.si_value.sival_int;
		if (session->program)
			pass_on(session->program, signal, has_got[signal]);
		has_got[signal] = false;
	} else if (signal > 0) {
		has_got[signal] = true;
	}
}

/* Write the report, and return the status that perf is to end with. */
static int write_report(struct session *session, int status)
{
	const struct trap_result *result = &session->run.result;

	if (!session->run.has_begun)
		return status;

	if (trap_output__write(&session->output, result)) {
		pr_err("perf simd trap: cannot write the report: %m\n");
		return W_EXITCODE(CANNOT_TRAP, 0);
	}
	if (!session->command->fail)
		return status;

	if (!list_empty(&result->places) || result->missed || result->missed_in_x87)
		return W_EXITCODE(2, 0);
	if (!result->has_watched) {
		pr_err("perf simd trap: --fail cannot pass a run of which nothing was watched.\n");
		return W_EXITCODE(CANNOT_TRAP, 0);
	}
	return status;
}

static void hand_over(const struct trap_stop *stop)
{
	/*
	 * Move the tracer to a process group of its own, so that the program's group is not
	 * orphaned. The kernel sends SIGHUP to a stopped process unless its group has a parent
	 * in another group.
	 */
	setpgid(0, 0);

	fprintf(stderr, "\nProcess %d is stopped before the instruction that makes the bad number.\n",
		stop->pid);
	fprintf(stderr, "    To look at it:    gdb -p %d\n", stop->tid);
	fprintf(stderr, "    To let it go on:  kill -CONT %d\n", stop->pid);
	if (stop->may_trap)
		fputs("It may have saved MXCSR with the exceptions unmasked. If it loads that copy, its next exception is a SIGFPE.\n",
		      stderr);
}

static void finish(struct session *session, int status)
{
	struct trap_run *run = &session->run;
	bool is_stopped = trap_stop__is_done(run);
	struct outcome outcome = { .tracer_stays = is_stopped || simd_table__size(&run->tasks) };

	if (outcome.tracer_stays && !is_stopped)
		trap_result__add_gap(&run->result, GAP_OUTLIVED);
	outcome.status = write_report(session, status);
	if (is_stopped)
		hand_over(&run->stop);

	run->has_ended = true;
	session->program = 0;
	close(session->output.fd);
	dup2(STDOUT_FILENO, STDERR_FILENO);
	writen(session->to_perf, &outcome, sizeof(outcome));
}

static __noreturn void become_tracer(struct session *session)
{
	struct trap_run *run = &session->run;
	u64 next_poll = 0, next_deadline, now;
	int status;
	pid_t tid;

	run->began = rdclock();
	if (!start_program(session))
		_exit(CANNOT_TRAP);

	while ((tid = trap_tracer__handle_next(run, &status)) >= 0) {
		if (tid && tid == session->program && !WIFSTOPPED(status))
			finish(session, status);
		else if (!run->has_ended && trap_stop__is_done(run))
			finish(session, W_EXITCODE(0, 0));
		if (run->has_news && !run->has_ended)
			run->has_news = !trap_output__draft(&session->output, &run->result);

		now = rdclock();
		if (now >= next_poll) {
			trap_tracer__poll(run);
			next_poll = now + max((u64)POLL_NS, (u64)(POLL_RATIO * (rdclock() - now)));
		}
		next_deadline = trap_calls__expire(run, now);
		if (!tid)
			wait_for_signal(session, min_t(u64, next_poll, next_deadline) - now);
	}
	_exit(0);
}

static void forward(int signal)
{
	sigqueue(tracer_pid, SIGRTMIN, (union sigval) { .sival_int = signal });
}

/* End as the program has ended. */
static int wait_for_outcome(int from_tracer)
{
	struct outcome outcome;
	int status = 0;

	for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++)
		signal(forwarded[i], forward);
	sigprocmask(SIG_SETMASK, &initial_sigmask, NULL);

	if (readn(from_tracer, &outcome, sizeof(outcome)) != sizeof(outcome)) {
		if (waitpid(tracer_pid, &status, 0) > 0 && WIFSIGNALED(status))
			pr_err("perf simd trap: the tracer was killed, and the program with it.\n");
		return CANNOT_TRAP;
	}
	if (!outcome.tracer_stays)
		waitpid(tracer_pid, NULL, 0);
	if (WIFEXITED(outcome.status))
		return WEXITSTATUS(outcome.status);

	setrlimit(RLIMIT_CORE, &(struct rlimit) { 0, 0 });
	signal(WTERMSIG(outcome.status), SIG_DFL);
	raise(WTERMSIG(outcome.status));
	return 128 + WTERMSIG(outcome.status);
}

int trap_command__run(const struct trap_command *command)
{
	struct session session = { .command = command, .output.json = command->json };
	int outcome[2], err;
	sigset_t all;

	session.run.result.watched = command->watched;
	session.run.wants_stop = command->stop;
	INIT_LIST_HEAD(&session.run.result.places);
	INIT_LIST_HEAD(&session.run.timed_calls);

	if (!cpu_can_trap()) {
		pr_err("perf simd trap: this CPU raises no SSE exceptions, like QEMU without KVM.\n");
		return CANNOT_TRAP;
	}
	err = trap_output__open(&session.output, command->path);
	if (err)
		return err;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	sigaction(SIGCHLD, &(struct sigaction) { .sa_handler = SIG_DFL }, &session.on_child);
	tracer_pid = pipe2(outcome, O_CLOEXEC) ? -1 : fork();
	if (tracer_pid < 0) {
		pr_err("perf simd trap: cannot start the tracer: %m\n");
		return CANNOT_TRAP;
	}
	if (!tracer_pid) {
		session.to_perf = outcome[1];
		become_tracer(&session);
	}

	close_other_files(outcome[0], outcome[0]);
	return wait_for_outcome(outcome[0]);
}
