// SPDX-License-Identifier: GPL-2.0
/*
 * The command line, and the three processes: perf, its child the tracer, and that one's
 * child, the program. A program cannot run on without its tracer, so the tracer stays
 * if perf is killed, and for as long as the program leaves processes behind.
 */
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
#include <subcmd/parse-options.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "../../../ui/ui.h"
#include "../../debug.h"
#include "../../time-utils.h"
#include "../../xregs/names.h"
#include "../names.h"
#include "../summary.h"
#include "trap.h"

#define POLL_NS		(5 * NSEC_PER_MSEC)
#define CANNOT_TRAP	125

const char * const trap_exception_names[NR_EXCEPTIONS] = {
	"invalid", "denormal", "divzero", "overflow", "underflow",
};

static const int forwarded[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

static struct {
	const char **argv;
	FILE *output;
	bool json, fail;
	struct sigaction on_child;
	pid_t tracer;
} command;

/* What the tracer tells perf at the program's end */
struct outcome {
	int status;
	bool tracer_stays;
};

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

static __noreturn void become_program(int traced)
{
	char go;

	if (read(traced, &go, 1) != 1)
		_exit(CANNOT_TRAP);

	restore_environment();
	sigaction(SIGCHLD, &command.on_child, NULL);
	trap_signals__filter_syscalls();
	sigprocmask(SIG_SETMASK, &initial_sigmask, NULL);
	execvp(command.argv[0], (char **)command.argv);
	pr_err("perf simd trap: cannot run %s: %m\n", command.argv[0]);
	_exit(errno == ENOENT ? 127 : 126);
}

static pid_t start_program(struct trap_run *run)
{
	const long options = PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
			     PTRACE_O_TRACEVFORK | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
			     PTRACE_O_EXITKILL;
	int traced[2];
	pid_t pid = pipe2(traced, O_CLOEXEC) ? -1 : fork();

	if (!pid) {
		close(traced[1]);
		become_program(traced[0]);
	}
	if (pid < 0 || ptrace(PTRACE_SEIZE, pid, 0L, options) || !trap_run__add_first(run, pid) ||
	    write(traced[1], "", 1) != 1) {
		pr_err("perf simd trap: cannot trace %s: %m. It needs ptrace, and no other tracer.\n",
		       command.argv[0]);
		return -1;
	}
	return pid;
}

/* A signal to the process group has reached the tracer and the program too. Pass on the others. */
static void wait_for_signal(pid_t program)
{
	static const struct timespec timeout = { .tv_nsec = POLL_NS };
	static bool to_group[NSIG];
	sigset_t signals;
	siginfo_t info;
	int signal;

	sigfillset(&signals);
	signal = sigtimedwait(&signals, &info, &timeout);
	if (signal == SIGRTMIN && info.si_value.sival_int > 0 && info.si_value.sival_int < NSIG) {
		if (!to_group[info.si_value.sival_int] && program)
			kill(program, info.si_value.sival_int);
		to_group[info.si_value.sival_int] = false;
	} else if (signal > 0) {
		to_group[signal] = true;
	}
}

static void finish(struct trap_run *run, int status, int to_perf)
{
	struct outcome outcome = { status, hashmap__size(&run->tasks) };
	int null = open("/dev/null", O_RDWR);

	run->gaps |= outcome.tracer_stays << GAP_OUTLIVED;
	trap_run__put_bystanders_last(run);
	if (run->began)
		(command.json ? trap_run__fprintf_json : trap_run__fprintf)(run, command.output);
	if (fflush(command.output)) {
		pr_err("perf simd trap: cannot write the report: %m\n");
		outcome.status = W_EXITCODE(CANNOT_TRAP, 0);
	} else if (command.fail &&
		   (!list_empty(&run->places) || run->missed || run->missed_in_x87)) {
		outcome.status = W_EXITCODE(2, 0);
	}

	for (int fd = 0; fd < 3; fd++)
		dup2(null, fd);
	writen(to_perf, &outcome, sizeof(outcome));
	run->watched = 0;
}

static __noreturn void become_tracer(struct trap_run *run, int to_perf)
{
	u64 polled = 0;
	pid_t program, tid;
	int status;

	program = start_program(run);
	if (program < 0)
		_exit(CANNOT_TRAP);

	while ((tid = waitpid(-1, &status, __WALL | WNOHANG)) >= 0) {
		if (tid)
			trap_run__handle(run, tid, status);
		else
			wait_for_signal(program);

		if (tid && tid == program && !WIFSTOPPED(status)) {
			finish(run, status, to_perf);
			program = 0;
		}
		if (rdclock() - polled >= POLL_NS) {
			trap_run__poll(run);
			polled = rdclock();
		}
	}
	_exit(0);
}

static void forward(int signal)
{
	sigqueue(command.tracer, SIGRTMIN, (union sigval) { .sival_int = signal });
}

/* End as the program has. */
static int wait_for_outcome(int from_tracer)
{
	struct outcome outcome;
	int status = 0;

	for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++)
		signal(forwarded[i], forward);
	sigprocmask(SIG_SETMASK, &initial_sigmask, NULL);

	if (readn(from_tracer, &outcome, sizeof(outcome)) != sizeof(outcome)) {
		if (waitpid(command.tracer, &status, 0) > 0 && WIFSIGNALED(status))
			pr_err("perf simd trap: the tracer was killed, and the program with it.\n");
		return CANNOT_TRAP;
	}
	if (!outcome.tracer_stays)
		waitpid(command.tracer, NULL, 0);
	if (WIFEXITED(outcome.status))
		return WEXITSTATUS(outcome.status);

	setrlimit(RLIMIT_CORE, &(struct rlimit) { 0, 0 });
	signal(WTERMSIG(outcome.status), SIG_DFL);
	raise(WTERMSIG(outcome.status));
	return 128 + WTERMSIG(outcome.status);
}

int simd__trap(int argc, const char **argv)
{
	static const char * const usage[] = { "perf simd trap [<options>] [--] <command>", NULL };
	const char *on = "invalid,divzero,overflow", *path = NULL;
	const struct option options[] = {
		OPT_STRING(0, "on", &on, "exception,...",
			   "invalid, denormal, divzero, overflow or underflow"),
		OPT_BOOLEAN(0, "json", &command.json, "write the report as JSON"),
		OPT_STRING('o', "output", &path, "file",
			   "write the report there, not to standard error"),
		OPT_BOOLEAN(0, "fail", &command.fail, "end with status 2 if anything trapped"),
		OPT_INCR('v', "verbose", &verbose, "tell what the tracer decides"),
		OPT_END()
	};
	struct trap_run run = { .places = LIST_HEAD_INIT(run.places) };
	int outcome[2];
	sigset_t all;

	if (!parse_options(argc, argv, options, usage, PARSE_OPT_STOP_AT_NON_OPTION))
		usage_with_options(usage, options);
	if (!simd__parse_names(on, trap_exception_names, NR_EXCEPTIONS, &run.watched))
		return xregs__mistake("--on: \"%s\" is no list of exceptions; they are invalid, denormal, divzero, overflow and underflow.",
				      on);
	if (!cpu_can_trap()) {
		pr_err("perf simd trap: this CPU raises no SSE exceptions, like QEMU without KVM.\n");
		return CANNOT_TRAP;
	}

	command.argv = argv;
	command.output = path ? fopen(path, "we") : stderr;
	if (!command.output)
		return xregs__mistake("perf simd trap: cannot write to %s: %s.", path,
				      strerror(errno));

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	sigaction(SIGCHLD, &(struct sigaction) { .sa_handler = SIG_DFL }, &command.on_child);
	command.tracer = pipe2(outcome, O_CLOEXEC) ? -1 : fork();
	if (command.tracer < 0) {
		pr_err("perf simd trap: cannot start the tracer: %m\n");
		return CANNOT_TRAP;
	}
	if (!command.tracer)
		become_tracer(&run, outcome[1]);

	close(outcome[1]);
	return wait_for_outcome(outcome[0]);
}
