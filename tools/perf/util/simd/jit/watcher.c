// SPDX-License-Identifier: GPL-2.0
/* The watcher's thread sleeps until a runtime appears, and from then on polls that. */
#include <pthread.h>
#include <stdlib.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/event.h>

#include "../../rlimit.h"
#include "../../time-utils.h"
#include "environment.h"
#include "sideband.h"
#include "watcher.h"

#define POLL_MS		10
/* How long to wait, at the end, for a node that is just starting */
#define LINGER_MS	2000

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
	struct jit_sideband sideband;
	pthread_t thread;
	bool has_stopped;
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

static void on_mapping(struct jit_watcher *watcher, pid_t pid, const char *path)
{
	struct jit_process *process;

	if (!jit_process__cares_for(path))
		return;

	process = running_process(watcher, pid) ?: add_process(watcher, jit_process__new(pid));
	if (process)
		jit_process__map(process, path);
}

static void on_fork(struct jit_watcher *watcher, pid_t parent, pid_t child)
{
	struct jit_process *process = running_process(watcher, parent);

	if (process && !running_process(watcher, child))
		add_process(watcher, jit_process__fork(process, child));
}

static bool handle_event(const union perf_event *event, void *watcher)
{
	if (event->header.type == PERF_RECORD_MMAP)
		on_mapping(watcher, event->mmap.pid, event->mmap.filename);
	else if (event->header.type == PERF_RECORD_FORK && event->fork.pid != event->fork.ppid)
		on_fork(watcher, event->fork.ppid, event->fork.pid);
	return true;
}

static void *watch(void *data)
{
	struct jit_watcher *watcher = data;
	struct jit_sideband *sideband = &watcher->sideband;
	u64 deadline;

	jit_sideband__enter_thread();
	while (jit_sideband__wait(sideband, list_empty(&watcher->running) ? -1 : POLL_MS)) {
		jit_sideband__read(sideband, handle_event, watcher);
		if (rdclock() >= watcher->next_poll)
			poll_programs(watcher, /*is_last=*/false);
	}

	/* A node that outlives the command would leave its files behind. */
	deadline = rdclock() + LINGER_MS * NSEC_PER_MSEC;
	while (jit_environment__expects_files() && rdclock() < deadline) {
		jit_sideband__wait(sideband, POLL_MS);
		jit_sideband__read(sideband, handle_event, watcher);
		poll_programs(watcher, /*is_last=*/false);
	}

	jit_sideband__read(sideband, handle_event, watcher);
	poll_programs(watcher, /*is_last=*/true);
	return NULL;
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
	if (jit_sideband__open(&watcher->sideband, pid, JIT_MAPPINGS) &&
	    !pthread_create(&watcher->thread, NULL, watch, watcher))
		return watcher;

	jit_sideband__close(&watcher->sideband);
	free(watcher);
	return NULL;
}

u64 jit_watcher__first_code(const struct jit_watcher *watcher)
{
	return READ_ONCE(watcher->first_code);
}

void jit_watcher__stop(struct jit_watcher *watcher)
{
	if (watcher->has_stopped)
		return;

	jit_sideband__stop(&watcher->sideband);
	pthread_join(watcher->thread, NULL);
	watcher->has_stopped = true;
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

bool jit_watcher__has_unseen_jvm(const struct jit_watcher *watcher)
{
	simd_table__for_each(&watcher->programs, entry) {
		const struct program *program = *(struct program **)entry->pvalue;

		if (jit_process__is_silent_jvm(program->process) &&
		    !jit_environment__has_seen_java(entry->key))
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
	jit_sideband__close(&watcher->sideband);
	free(watcher);
}
