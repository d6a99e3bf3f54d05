// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <perf/mmap.h>
#include <sys/eventfd.h>

#include "../../evlist.h"
#include "../../evsel.h"
#include "../../mmap.h"
#include "../../target.h"
#include "sideband.h"

/* The pages of each CPU's buffer */
#define PAGES_FOR_MAPPINGS	8
#define PAGES_FOR_EXECS		2

bool jit_sideband__open(struct jit_sideband *sideband, pid_t pid, enum jit_news news)
{
	struct perf_event_attr attr = {
		.type		  = PERF_TYPE_SOFTWARE,
		.config		  = PERF_COUNT_SW_DUMMY,
		.size		  = PERF_ATTR_SIZE_VER5,
		.inherit	  = 1,
		.exclude_kernel	  = 1,
		.exclude_hv	  = 1,
		.mmap		  = news == JIT_MAPPINGS,
		.comm		  = news == JIT_EXECS,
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

	*sideband = (struct jit_sideband) { evlist, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	scnprintf(number, sizeof(number), "%d", pid);
	return evlist && sideband->stop >= 0 &&
	       !evlist__add_sb_event(evlist, &attr, /*cb=*/NULL, /*data=*/NULL) &&
	       !evlist__create_maps(evlist, &target) && !evlist__open(evlist) &&
	       !evlist__do_mmap(evlist, attr.mmap ? PAGES_FOR_MAPPINGS : PAGES_FOR_EXECS) &&
	       evlist__add_wakeup_eventfd(evlist, sideband->stop) >= 0;
}

void jit_sideband__close(struct jit_sideband *sideband)
{
	close(sideband->stop);
	evlist__put(sideband->evlist);
}

/*
 * Block all signals, so that the main thread gets them. Unshare CLONE_FS, as the main thread
 * cannot call setns() while it shares its root and working directory.
 */
void jit_sideband__enter_thread(void)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	unshare(CLONE_FS);
}

bool jit_sideband__wait(struct jit_sideband *sideband, int timeout_ms)
{
	eventfd_t stops = 0;

	evlist__poll(sideband->evlist, timeout_ms);
	eventfd_read(sideband->stop, &stops);
	return !stops;
}

void jit_sideband__stop(struct jit_sideband *sideband)
{
	eventfd_write(sideband->stop, 1);
}

void jit_sideband__read(struct jit_sideband *sideband,
			bool (*handle)(const union perf_event *event, void *data), void *data)
{
	for (int i = 0; i < evlist__core(sideband->evlist)->nr_mmaps; i++) {
		struct perf_mmap *buffer = &evlist__mmap(sideband->evlist)[i].core;
		union perf_event *event;

		if (perf_mmap__read_init(buffer))
			continue;
		while ((event = perf_mmap__read_event(buffer))) {
			bool goes_on = handle(event, data);

			perf_mmap__consume(buffer);
			if (!goes_on)
				return;
		}
		perf_mmap__read_done(buffer);
	}
	/* This unmaps the buffers of a command that has ended, so it comes after the reading. */
	evlist__filter_pollfd(sideband->evlist, POLLERR | POLLHUP);
}
