// SPDX-License-Identifier: GPL-2.0
/*
 * While the command runs, the watcher collects the code that its runtimes generate. At the end,
 * perf record reads its own file, to learn which binaries have samples. Each generated function
 * that has a sample then goes into the build-ID cache, and an MMAP2 event maps it just before
 * that sample. So every command of perf knows the code, and the file needs no second pass.
 *
 * The kernel reports a runtime's memory again whenever that changes its protection, and such an
 * event hides the function. The next sample then gets another event.
 */
#include <libelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <sys/mman.h>

#include "../../debug.h"
#include "../../dso.h"
#include "../../event.h"
#include "../../genelf.h"
#include "../../machine.h"
#include "../../map.h"
#include "../../maps.h"
#include "../../record.h"
#include "../../synthetic-events.h"
#include "../../thread.h"
#include "../../tool.h"
#include "cache.h"
#include "catcher.h"
#include "environment.h"
#include "recorder.h"
#include "watcher.h"

struct jit_recorder {
	struct perf_tool tool;
	struct jit_watcher *watcher;
	/* The events that have been made, and the stream that collects them */
	char *events;
	size_t size;
	FILE *stream;
};

struct jit_recorder *jit_recorder__new(struct record_opts *opts, const char **argv)
{
	struct jit_recorder *recorder;

	if (opts->use_clockid && opts->clockid != CLOCK_MONOTONIC)
		return NULL;

	recorder = zalloc(sizeof(*recorder));
	if (recorder)
		recorder->stream = open_memstream(&recorder->events, &recorder->size);
	if (!recorder || !recorder->stream) {
		free(recorder);
		return NULL;
	}

	opts->use_clockid = true;
	opts->clockid = CLOCK_MONOTONIC;
	jit_environment__set(argv);
	return recorder;
}

void jit_recorder__delete(struct jit_recorder *recorder)
{
	if (!recorder)
		return;

	jit_catcher__stop();
	if (recorder->watcher)
		jit_watcher__delete(recorder->watcher);
	fclose(recorder->stream);
	free(recorder->events);
	free(recorder);
}

void jit_recorder__start(struct jit_recorder *recorder, pid_t pid)
{
	if (!recorder)
		return;

	jit_environment__set_pid(pid);
	recorder->watcher = jit_watcher__start(pid);
	if (!recorder->watcher || !jit_catcher__start(pid))
		pr_warning("Cannot watch for generated code: %m. A smaller --mmap-pages may help.\n");
}

bool jit_recorder__adds_events(const struct jit_recorder *recorder)
{
	return recorder && recorder->watcher && jit_watcher__first_code(recorder->watcher);
}

void jit_recorder__before_wait(void)
{
	jit_catcher__stop();
}

void jit_recorder__stop(struct jit_recorder *recorder)
{
	if (!recorder || !recorder->watcher)
		return;

	jit_watcher__stop(recorder->watcher);
	if (jit_watcher__has_unseen_jvm(recorder->watcher))
		pr_warning("%s\n", JIT_UNSEEN_JVM);
	for (int i = 0; i < JIT_NR_REQUESTS; i++) {
		if (jit_environment__refusals(i))
			pr_warning("%s\n", jit_environment__refusals(i));
	}
}

static int keep_event(const struct perf_tool *tool, union perf_event *event,
		      struct perf_sample *sample, struct machine *machine)
{
	const struct jit_recorder *recorder = container_of(tool, struct jit_recorder, tool);

	fwrite(event, event->header.size, 1, recorder->stream);
	return machine__process_mmap2_event(machine, event, sample);
}

static void add_event(struct jit_recorder *recorder, const struct jit_code *code,
		      const struct perf_sample *sample, struct machine *machine)
{
	struct perf_sample just_before = *sample;

	just_before.time--;
	just_before.cpumode = PERF_RECORD_MISC_USER;
	perf_event__synthesize_mmap2_build_id(&recorder->tool, &just_before, machine, keep_event,
					      PERF_RECORD_MISC_USER, sample->pid, sample->tid,
					      code->start, code->size, GEN_ELF_TEXT_OFFSET,
					      &code->file->id, PROT_READ | PROT_EXEC, MAP_PRIVATE,
					      code->file->path);
}

/* Does @map have @code already? Or is it of a real file, as for the helpers that node has? */
static bool is_known(struct map *map, const struct jit_code *code)
{
	const char *path = dso__long_name(map__dso(map));

	if (is_jit_path(path))
		return code->file && !strcmp(path, code->file->path) &&
		       map__map_ip(map, code->start) == GEN_ELF_TEXT_OFFSET;
	return *path == '/' && !is_perf_pid_map_name(path) && !strstr(path, " (deleted)");
}

static void map_code(struct jit_recorder *recorder, struct jit_process *process, u64 address,
		     struct perf_sample *sample, struct machine *machine)
{
	struct jit_code *code = jit_process__code_at(process, address, sample->time);
	const struct jit_file *file = NULL;
	struct thread *thread;
	struct map *map;

	thread = code ? machine__findnew_thread(machine, sample->pid, sample->tid) : NULL;
	if (!thread)
		return;

	map = maps__find(thread__maps(thread), address);
	if (!map || !is_known(map, code))
		file = jit_code__cache(code, jit_process__runtime(process, code));
	map__put(map);
	thread__put(thread);
	if (file)
		add_event(recorder, code, sample, machine);
}

void jit_recorder__sample(struct jit_recorder *recorder, struct perf_sample *sample,
			  struct machine *machine)
{
	struct jit_process *process = NULL;

	/*
	 * Skip samples from before generated code was first seen. A PERF_RECORD_FINISHED_ROUND
	 * may follow them, so an event added for them could not be sorted into place.
	 */
	if (jit_recorder__adds_events(recorder) &&
	    sample->time > jit_watcher__first_code(recorder->watcher))
		process = jit_watcher__process(recorder->watcher, sample->pid, sample->time);
	if (!process)
		return;

	map_code(recorder, process, sample->ip, sample, machine);
	for (u64 i = 0; sample->callchain && i < sample->callchain->nr; i++)
		map_code(recorder, process, sample->callchain->ips[i], sample, machine);
}

size_t jit_recorder__events(struct jit_recorder *recorder, void **events)
{
	if (!recorder || fflush(recorder->stream))
		return 0;

	*events = recorder->events;
	return recorder->size;
}
