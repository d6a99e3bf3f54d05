// SPDX-License-Identifier: GPL-2.0
/* No memory for the scratch areas. This needs fault injection, and a kernel that is fresh. */
#include <sched.h>
#include <sys/mount.h>

#include "model.h"

static int open_failing(const struct perf_event_attr *attr, int nth)
{
	int control = open("/proc/thread-self/fail-nth", O_RDWR), fd;

	dprintf(control, "%d", nth);
	fd = event_open(attr, 0, -1);
	dprintf(control, "0");
	close(control);
	if (fd >= 0)
		close(fd);
	return fd < 0 ? fd : 0;
}

static int allocations(struct __test_metadata *_metadata, const struct perf_event_attr *attr)
{
	int failures = 0, result;

	for (int nth = 1; nth < 40; nth++) {
		/* An area that was allocated stays, so the next one takes its turn. */
		result = open_failing(attr, nth);
		ASSERT_TRUE(result == 0 || result == -ENOMEM || result == -EFAULT);
		failures += result == -ENOMEM;
	}
	return failures;
}

TEST(no_memory)
{
	struct perf_event_attr plain = new_attr(), attr;
	static struct state state;
	cpu_set_t here = { };
	struct ring *ring;
	int first;

	ASSERT_EQ(0, mount("debugfs", "/sys/kernel/debug", "debugfs", 0, NULL));
	write_file("/sys/kernel/debug/failslab/ignore-gfp-wait", "N");
	write_file("/sys/kernel/debug/failslab/verbose", "0");

	ASSERT_TRUE(source_attr(&plain, PAGE_FAULT));
	ASSERT_GE(event_open(&plain, 0, -1), 0);
	attr = plain;
	ask_all(&attr, X_ALL);

	/* A CPU's first use of a slab cache allocates too, and gets over a failure. */
	CPU_SET(sched_getcpu(), &here);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(here), &here));
	allocations(_metadata, &plain);

	/* Only the first event has the areas to allocate. */
	first = allocations(_metadata, &attr);
	ASSERT_GT(first, allocations(_metadata, &plain));
	ASSERT_EQ(allocations(_metadata, &plain), allocations(_metadata, &attr));

	state_fill(&state, OWNER_TASK, 0, X_ALL);
	ring = source_open(&attr, PAGE_FAULT, 64);
	source_run(ring, PAGE_FAULT, &state, 10);
	ASSERT_GE(ring_judge(ring, &state.values).side[USER][RIGHT], 10);
}

TEST_HARNESS_MAIN
