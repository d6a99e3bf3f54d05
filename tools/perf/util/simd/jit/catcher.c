// SPDX-License-Identifier: GPL-2.0
/*
 * A runtime reads its options a millisecond or two after its exec. So a thread waits for execs,
 * and does nothing else. When it sees a runtime, it stops that with ptrace, which the parent does
 * not notice. It leaves the waiting to a new thread, as more runtimes may be starting, and as the
 * scheduler is slow to wake a thread that has just worked.
 */
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <perf/event.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "catcher.h"
#include "environment.h"
#include "sideband.h"
#include "start.h"

#define SLICE_NS		(100 * NSEC_PER_USEC)
#define NR_SCHED_SETATTR	314

static struct {
	/* The command's process, or 0 if the catcher does not run */
	pid_t command;
	struct jit_sideband sideband;
	struct sigaction perfs_action;
	/* @lock protects @nr_threads, and @has_ended tells of a fall in that. */
	pthread_mutex_t lock;
	pthread_cond_t has_ended;
	int nr_threads;
} catcher = { .lock = PTHREAD_MUTEX_INITIALIZER, .has_ended = PTHREAD_COND_INITIALIZER };

/* perf record takes any SIGCHLD for the end of the command, but a held process may be killed. */
static void on_sigchld(int signal)
{
	siginfo_t info = { .si_pid = 0 };

	if (waitid(P_PID, catcher.command, &info, WEXITED | WNOHANG | WNOWAIT) ||
	    (info.si_pid && info.si_code != CLD_TRAPPED))
		catcher.perfs_action.sa_handler(signal);
}

/*
 * Ask to preempt the command when woken. A real-time thread always does, but needs privileges.
 * Since Linux 6.12, a thread with a short time slice mostly does.
 */
static void ask_for_priority(void)
{
	/* The first version of the kernel's struct sched_attr, which the C library may lack */
	struct {
		u32 size, policy;
		u64 flags;
		s32 nice;
		u32 priority;
		u64 runtime, deadline, period;
	} attr = { sizeof(attr), SCHED_OTHER, .nice = nice(0), .runtime = SLICE_NS };
	const struct sched_param lowest = { .sched_priority = 1 };

	if (sched_getscheduler(0) == SCHED_OTHER && sched_setscheduler(0, SCHED_FIFO, &lowest))
		syscall(NR_SCHED_SETATTR, 0, &attr, 0);
}

/* Set *@found, a pid_t, if the event is the exec of a runtime. */
static bool handle_event(const union perf_event *event, void *found)
{
	char link[32], program[PATH_MAX] = "";

	if (event->header.type != PERF_RECORD_COMM ||
	    !(event->header.misc & PERF_RECORD_MISC_COMM_EXEC))
		return true;

	/* The event has the name of a script, and not that of its interpreter. */
	scnprintf(link, sizeof(link), "/proc/%d/exe", event->comm.pid);
	if (readlink(link, program, sizeof(program) - 1) <= 0 ||
	    !jit_environment__is_runtime(program))
		return true;

	*(pid_t *)found = event->comm.pid;
	return false;
}

/* Return 0 once the catcher is told to stop. */
static pid_t wait_for_runtime(void)
{
	pid_t found = 0;

	do {
		jit_sideband__read(&catcher.sideband, handle_event, &found);
	} while (!found && jit_sideband__wait(&catcher.sideband, /*timeout_ms=*/-1));
	return found;
}

/*
 * Wait until the process has stopped, ask it, and let it go on. If it is killed meanwhile, its
 * parent hears of that when this thread ends.
 */
static void ask_and_release(pid_t pid)
{
	siginfo_t info;
	long signal;

	if (waitid(P_PID, pid, &info, WSTOPPED | WEXITED | WNOWAIT | __WALL) ||
	    info.si_code != CLD_TRAPPED)
		return;

	jit_environment__ask(pid, /*is_stopped=*/true);
	/* A signal of the program's own may have stopped it first. Deliver that. */
	signal = info.si_status >> 8 == PTRACE_EVENT_STOP ? 0 : info.si_status;
	ptrace(PTRACE_DETACH, pid, 0L, signal);
}

static void count_threads(int change)
{
	pthread_mutex_lock(&catcher.lock);
	catcher.nr_threads += change;
	pthread_cond_signal(&catcher.has_ended);
	pthread_mutex_unlock(&catcher.lock);
}

static bool start_thread(void *(*run)(void *))
{
	pthread_t thread;

	count_threads(1);
	if (pthread_create(&thread, NULL, run, NULL)) {
		count_threads(-1);
		return false;
	}
	pthread_detach(thread);
	return true;
}

static void *catch_runtime(void *unused __maybe_unused)
{
	bool has_successor = false;

	while (!has_successor) {
		pid_t pid = wait_for_runtime();

		if (!pid)
			break;
		if (!jit_start__is_early(pid) || ptrace(PTRACE_SEIZE, pid, 0L, 0L)) {
			jit_environment__ask(pid, /*is_stopped=*/false);
			continue;
		}
		ptrace(PTRACE_INTERRUPT, pid, 0L, 0L);
		has_successor = start_thread(catch_runtime);
		ask_and_release(pid);
	}
	count_threads(-1);
	return NULL;
}

/* The later threads inherit what the first one sets up. */
static void *catch_first_runtime(void *unused)
{
	jit_sideband__enter_thread();
	ask_for_priority();
	return catch_runtime(unused);
}

bool jit_catcher__start(pid_t pid)
{
	/* A signal for each stop would cut the sleep of --delay short. */
	struct sigaction action = {
		.sa_handler = on_sigchld, .sa_flags = SA_NOCLDSTOP | SA_RESTART
	};

	if (!jit_sideband__open(&catcher.sideband, pid, JIT_EXECS) ||
	    !start_thread(catch_first_runtime)) {
		jit_sideband__close(&catcher.sideband);
		return false;
	}

	catcher.command = pid;
	sigaction(SIGCHLD, NULL, &catcher.perfs_action);
	sigaction(SIGCHLD, &action, NULL);
	return true;
}

void jit_catcher__stop(void)
{
	if (!catcher.command)
		return;

	jit_sideband__stop(&catcher.sideband);
	pthread_mutex_lock(&catcher.lock);
	while (catcher.nr_threads)
		pthread_cond_wait(&catcher.has_ended, &catcher.lock);
	pthread_mutex_unlock(&catcher.lock);

	sigaction(SIGCHLD, &catcher.perfs_action, NULL);
	jit_sideband__close(&catcher.sideband);
	catcher.command = 0;
}
