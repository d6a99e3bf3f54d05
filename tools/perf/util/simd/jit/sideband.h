/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record does not read the events that it writes, and gets them only when a buffer is well
 * filled. A thread that must know at once what the command does has a dummy event of its own.
 */
#ifndef __PERF_SIMD_JIT_SIDEBAND_H
#define __PERF_SIMD_JIT_SIDEBAND_H

#include <stdbool.h>
#include <sys/types.h>

struct evlist;
union perf_event;

/* What to report of the command, besides its new processes */
enum jit_news { JIT_MAPPINGS, JIT_EXECS };

struct jit_sideband {
	struct evlist *evlist;
	/* An eventfd that tells the thread to end */
	int stop;
};

/* The command's process is @pid. Call jit_sideband__close() also after a failure. */
bool jit_sideband__open(struct jit_sideband *sideband, pid_t pid, enum jit_news news);
void jit_sideband__close(struct jit_sideband *sideband);

/* A thread calls this first, to keep out of the way of perf's main thread. */
void jit_sideband__enter_thread(void);
/* Wait for an event, or for @timeout_ms unless that is -1. Return false once told to stop. */
bool jit_sideband__wait(struct jit_sideband *sideband, int timeout_ms);
void jit_sideband__stop(struct jit_sideband *sideband);
/* Pass on the events that have come. If @handle returns false, keep the rest for the next call. */
void jit_sideband__read(struct jit_sideband *sideband,
			bool (*handle)(const union perf_event *event, void *data), void *data);

#endif /* __PERF_SIMD_JIT_SIDEBAND_H */
