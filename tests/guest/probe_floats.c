// SPDX-License-Identifier: GPL-2.0
/*
 * Through tracefs alone: the lanes of each class of registers, and filters
 * beside C's comparisons.
 */
#include <sys/ioctl.h>

#include "probes.h"

static struct state state;

static int define(const char *args)
{
	int fd = open(TRACING "uprobe_events", O_WRONLY | O_TRUNC), error;
	char path[256] = {};

	readlink("/proc/self/exe", path, sizeof(path) - 1);
	error = dprintf(fd, "p:test/all %s:%#llx %s\n", path, file_offset(probe_target), args) < 0;
	close(fd);
	return error ? errno : 0;
}

static void call(void)
{
	state_load(&state);
	probe_target();
}

TEST_F(probes, lanes)
{
	const struct values *v = &state.values;
	const struct {
		const char *fetch;
		const __u64 *value;
		unsigned int count;
		bool here;
	} rows[] = {
		{ "%xmm3:x64",		v->vector[3],		1, true },
		{ "%xmm15.1:x64",	v->vector[15] + 1,	1, true },
		{ "%ymm1:x64[4]",	v->vector[1],		4, cpu.qwords >= 4 },
		{ "%zmm0.6:x64[2]",	v->vector[0] + 6,	2, cpu.qwords == 8 },
		{ "%zmm31:x64[8]",	v->vector[31],		8, cpu.qwords == 8 },
		{ "%xmm16:x64[2]",	v->vector[16],		2, cpu.qwords == 8 },
		{ "%k7",		&v->opmask[7],		1, cpu.usable & X_OPMASK },
		{ "%r31",		&v->egpr[15],		1, cpu.usable & X_APX },
		{ "%mxcsr",		&v->mxcsr,		1, true },
	};

	state_fill(&state, OWNER_TASK, 0, X_ALL);
	for (unsigned int i = 0; i < ARRAY_SIZE(rows); i++) {
		char trace[4096] = {}, *at;
		int fd;

		ASSERT_EQ(rows[i].here, !define(rows[i].fetch)) TH_LOG("%s", rows[i].fetch);
		if (!rows[i].here)
			continue;

		close(open(TRACING "trace", O_WRONLY | O_TRUNC));
		write_file(TRACING "events/test/all/enable", "1");
		call();
		write_file(TRACING "events/test/all/enable", "0");
		fd = open(TRACING "trace", O_RDONLY);
		ASSERT_LT(0, read(fd, trace, sizeof(trace) - 1));
		close(fd);

		at = strstr(trace, "arg1=");
		ASSERT_NE(NULL, at);
		for (unsigned int lane = 0; lane < rows[i].count; lane++) {
			at = strstr(at, "0x");
			ASSERT_EQ(rows[i].value[lane], strtoull(at, &at, 16)) TH_LOG("%s", trace);
		}
	}
}

#define NUMBER(x)	{ #x, x }

__attribute__((__target__("sse2"))) static void compare_all(struct __test_metadata *_metadata)
{
	static const struct {
		const char *text;
		double value;
	} numbers[] = {
		NUMBER(0), NUMBER(-0.0), NUMBER(0.1), NUMBER(0.10000000000000002), NUMBER(-1.5),
		{ "5e-324", __DBL_DENORM_MIN__ }, NUMBER(-1e308), { "inf", __builtin_inf() },
		{ NULL, __builtin_nan("") },
	};
	static const char * const signs[] = { "<", "<=", ">", ">=", "==", "!=" };
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_TRACEPOINT,
		.config = tracepoint_id("test/all"),
	};

	for (unsigned int n = 0; numbers[n / 6].text; n++) {
		int fd = event_open(&attr, 0, -1);
		__u64 want = 0, got;
		char filter[64];

		snprintf(filter, sizeof(filter), "x %s %s", signs[n % 6], numbers[n / 6].text);
		ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
		for (unsigned int i = 0; i < ARRAY_SIZE(numbers); i++) {
			double x = numbers[i].value, y = numbers[n / 6].value;
			const bool holds[] = { x < y, x <= y, x > y, x >= y, x == y, x != y };
			void (*target)(double x);

			asm volatile("" : "=r" (target) : "0" (probe_target));
			target(x);
			want += holds[n % 6];
			ASSERT_EQ(sizeof(got), read(fd, &got, sizeof(got)));
			ASSERT_EQ(want, got) TH_LOG("%s, for number %u", filter, i);
		}
		ioctl(fd, PERF_EVENT_IOC_DISABLE);
	}
}

TEST_F_TIMEOUT(probes, filters_compare_as_c_does, 120)
{
	ASSERT_EQ(0, define("x=%xmm0:f64"));
	compare_all(_metadata);
}

TEST_HARNESS_MAIN
