// SPDX-License-Identifier: GPL-2.0
/* A sample's header.size is that of its contents. */
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <linux/perf_event.h>

#include "../kselftest_harness.h"

#define RING_BYTES	(256 * 1024)

struct event {
	int fd;
	struct perf_event_mmap_page *page;
};

static struct event open_faults(struct perf_event_attr attr)
{
	struct event event;

	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	attr.sample_period = 1;
	attr.exclude_kernel = 1;
	attr.disabled = 1;
	event.fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	event.page = mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
			  event.fd, 0);
	return event;
}

static void fault(struct event *events, int nr)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (int i = 0; i < nr; i++)
		ioctl(events[i].fd, PERF_EVENT_IOC_ENABLE, 0);
	__atomic_store_n(page, 1, __ATOMIC_RELAXED);
	for (int i = 0; i < nr; i++)
		ioctl(events[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

static void expect_sizes(struct __test_metadata *_metadata, struct event *event, int size)
{
	char *data = (char *)event->page + getpagesize();

	ASSERT_GT(event->page->data_head, 0);
	for (__u64 at = 0; at < event->page->data_head; at += size)
		ASSERT_EQ(size, ((struct perf_event_header *)(data + at))->size);
}

/* Use up some stack, so that the end of the address space does not cut the dump short. */
TEST(stack_dump_leaves_room_for_registers)
{
	struct event *event = alloca(128 * 1024);

	*event = open_faults((struct perf_event_attr) {
		.sample_type = PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR,
		.sample_stack_user = 65528,
		.sample_regs_intr = 1,
	});
	if (event->page == MAP_FAILED)
		SKIP(return, "no stack dumps here");

	fault(event, 1);
	expect_sizes(_metadata, event, 65528);
}

TEST(events_do_not_share_a_sample)
{
	struct event events[2];

	for (int i = 0; i < 2; i++) {
		events[i] = open_faults((struct perf_event_attr) {
			.sample_type = PERF_SAMPLE_REGS_USER,
			.sample_regs_user = i ? 0xff : 1,
		});
		if (events[i].page == MAP_FAILED)
			SKIP(return, "no register samples here");
	}

	fault(events, 2);
	expect_sizes(_metadata, &events[0], 8 + 8 + 8);
	expect_sizes(_metadata, &events[1], 8 + 8 + 8 * 8);
}

TEST_HARNESS_MAIN
