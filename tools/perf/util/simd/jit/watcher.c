// SPDX-License-Identifier: GPL-2.0
/*
 * perf record does not read the events that it writes, and gets them only when a buffer is
 * well filled. So the watcher has a dummy event of its own, which reports each new mapping and
 * process at once. It sleeps until a runtime appears, and from then on polls that.
 */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/mmap.h>
#include <sys/eventfd.h>

#include "../../evlist.h"
#include "../../evsel.h"
#include "../../mmap.h"
#include "../../rlimit.h"
#include "../../target.h"
#include "../../time-utils.h"
#include "watcher.h"
#include "withdraw.h"

#define POLL_MS		10
#define BUFFER_PAGES	8
#define SLICE_NS	(100 * NSEC_PER_USEC)
#define NR_SCHED_SETATTR	314

/* One program that a process has run */
struct program {
	struct jit_process *process;
	/* When it was seen to have ended, or 0 while it is in the list of the running ones */
	u64 ended;
	struct list_head node;
	/* The program that had the same process ID before it */
	struct program *earlier;
};

struct jit_watcher {
	struct evlist *evlist;
	pthread_t thread;
	/* An eventfd that tells the thread to end, or -1 if there is no thread */
	int stop;
	/* The last struct program of each process ID */
	struct simd_table programs;
	struct list_head running;
	u64 first_code, next_poll;
};

static void poll_program(struct jit_watcher *watcher, struct program *program, bool is_last)
{
	if (!jit_process__poll(program->process) || is_last) {
		jit_process__end(program->process);
		program->ended = rdclock();
		list_del(&program->node);
	}
	if (!watcher->first_code && jit_process__has_code(program->process))
		WRITE_ONCE(watcher->first_code, rdclock());
}

static void poll_programs(struct jit_watcher *watcher, bool is_last)
{
	struct program *program, *next;

	list_for_each_entry_safe(program, next, &watcher->running, node)
		poll_program(watcher, program, is_last);
	watcher->next_poll = rdclock() + POLL_MS * NSEC_PER_MSEC;
}

static struct jit_process *running_process(struct jit_watcher *watcher, pid_t pid)
{
	struct program **last = simd_table__find(&watcher->programs, pid);

	if (last && !(*last)->ended)
		poll_program(watcher, *last, /*is_last=*/false);
	return last && !(*last)->ended ? (*last)->process : NULL;
}

static struct jit_process *add_process(struct jit_watcher *watcher, struct jit_process *process)
{
	struct program *program = process ? zalloc(sizeof(*program)) : NULL, **last = NULL;

	if (program)
		last = simd_table__get(&watcher->programs, process->memory.pid, sizeof(*last));
	if (!last) {
		jit_process__delete(process);
		free(program);
		return NULL;
	}

	*program = (struct program) { .process = process, .earlier = *last };
	list_add_tail(&program->node, &watcher->running);
	*last = program;
	return process;
}

static void handle_event(struct jit_watcher *watcher, const union perf_event *event)
{
	struct jit_process *process;

	if (event->header.type == PERF_RECORD_MMAP)
		jit_option__check(event->mmap.pid, event->mmap.filename);

	if (event->header.type == PERF_RECORD_MMAP &&
	    jit_process__cares_for(event->mmap.filename)) {
		process = running_process(watcher, event->mmap.pid);
		if (!process)
			process = add_process(watcher, jit_process__new(event->mmap.pid));
		if (process)
			jit_process__map(process, event->mmap.filename);
	} else if (event->header.type == PERF_RECORD_FORK && event->fork.pid != event->fork.ppid) {
		process = running_process(watcher, event->fork.ppid);
		if (process && !running_process(watcher, event->fork.pid))
			add_process(watcher, jit_process__fork(process, event->fork.pid));
	}
}

static void read_events(struct jit_watcher *watcher)
{
	for (int i = 0; i < evlist__core(watcher->evlist)->nr_mmaps; i++) {
		struct perf_mmap *buffer = &evlist__mmap(watcher->evlist)[i].core;
		union perf_event *event;

		if (perf_mmap__read_init(buffer))
			continue;
		while ((event = perf_mmap__read_event(buffer))) {
			handle_event(watcher, event);
			perf_mmap__consume(buffer);
		}
		perf_mmap__read_done(buffer);
	}
}

/*
 * jit_option__check() has only a millisecond or two. Since Linux 6.12, a thread that asks for a
 * short time slice preempts the running task when it wakes up.
 */
static void ask_for_short_slice(void)
{
	/* The first version of the kernel's struct sched_attr, which the C library may lack */
	struct {
		u32 size, policy;
		u64 flags;
		s32 nice;
		u32 priority;
		u64 runtime, deadline, period;
	} attr = { sizeof(attr), SCHED_OTHER, .nice = nice(0), .runtime = SLICE_NS };

	if (sched_getscheduler(0) == SCHED_OTHER)
		syscall(NR_SCHED_SETATTR, 0, &attr, 0);
}

static void *watch(void *data)
{
	struct jit_watcher *watcher = data;
	eventfd_t stops = 0;
	sigset_t all;

	/*
	 * Block all signals, so that the main thread gets them. Unshare CLONE_FS, as the main
	 * thread cannot call setns() while it shares its root and working directory.
	 */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	unshare(CLONE_FS);
	ask_for_short_slice();

	while (!stops) {
		evlist__poll(watcher->evlist, list_empty(&watcher->running) ? -1 : POLL_MS);
		eventfd_read(watcher->stop, &stops);
		read_events(watcher);
		evlist__filter_pollfd(watcher->evlist, POLLERR | POLLHUP);
		if (stops || rdclock() >= watcher->next_poll)
			poll_programs(watcher, /*is_last=*/stops);
	}
	return NULL;
}

static struct evlist *open_events(pid_t pid)
{
	struct perf_event_attr attr = {
		.type		  = PERF_TYPE_SOFTWARE,
		.config		  = PERF_COUNT_SW_DUMMY,
		.size		  = PERF_ATTR_SIZE_VER5,
		.inherit	  = 1,
		.exclude_kernel	  = 1,
		.exclude_hv	  = 1,
		.mmap		  = 1,
		.task		  = 1,
		.sample_id_all	  = 1,
		.watermark	  = 1,
		.wakeup_watermark = 1,
	};
	char number[16];
	struct target target = {
		.pid = number, .uses_mmap = true, .default_per_cpu = true, .inherit = true,
	};
	struct evlist *evlist = evlist__new();

	scnprintf(number, sizeof(number), "%d", pid);
	if (evlist && (evlist__add_sb_event(evlist, &attr, /*cb=*/NULL, /*data=*/NULL) ||
		       evlist__create_maps(evlist, &target) || evlist__open(evlist) ||
		       evlist__do_mmap(evlist, BUFFER_PAGES))) {
		evlist__put(evlist);
		return NULL;
	}
	return evlist;
}

struct jit_watcher *jit_watcher__start(pid_t pid)
{
	struct jit_watcher *watcher = zalloc(sizeof(*watcher));
	enum rlimit_action action = NO_CHANGE;

	if (!watcher)
		return NULL;

	/*
	 * Raise the limit on open files, as each jitdump stays open to the end. The command has
	 * already been forked, so it keeps the old limit.
	 */
	rlimit__increase_nofile(&action);
	INIT_LIST_HEAD(&watcher->running);
	watcher->evlist = open_events(pid);
	watcher->stop = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (watcher->evlist && watcher->stop >= 0 &&
	    evlist__add_wakeup_eventfd(watcher->evlist, watcher->stop) >= 0 &&
	    !pthread_create(&watcher->thread, NULL, watch, watcher))
		return watcher;

	close(watcher->stop);
	evlist__put(watcher->evlist);
	free(watcher);
	return NULL;
}

u64 jit_watcher__first_code(const struct jit_watcher *watcher)
{
	return READ_ONCE(watcher->first_code);
}

void jit_watcher__stop(struct jit_watcher *watcher)
{
	if (watcher->stop < 0)
		return;

	eventfd_write(watcher->stop, 1);
	pthread_join(watcher->thread, NULL);
	close(watcher->stop);
	watcher->stop = -1;
}

struct jit_process *jit_watcher__process(const struct jit_watcher *watcher, pid_t pid, u64 time)
{
	struct program **last = simd_table__find(&watcher->programs, pid);
	struct jit_process *found = NULL;

	for (struct program *program = last ? *last : NULL; program && program->ended >= time;
	     program = program->earlier)
		found = program->process;
	return found;
}

bool jit_watcher__has_silent_jvm(const struct jit_watcher *watcher)
{
	simd_table__for_each(&watcher->programs, entry) {
		const struct program *program = *(struct program **)entry->pvalue;

		if (jit_process__is_silent_jvm(program->process))
			return true;
	}
	return false;
}

void jit_watcher__delete(struct jit_watcher *watcher)
{
	jit_watcher__stop(watcher);
	simd_table__for_each(&watcher->programs, entry) {
		struct program *program = *(struct program **)entry->pvalue;

		while (program) {
			struct program *earlier = program->earlier;

			jit_process__delete(program->process);
			free(program);
			program = earlier;
		}
	}
	simd_table__exit(&watcher->programs);
	evlist__put(watcher->evlist);
	free(watcher);
}
