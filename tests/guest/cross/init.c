// SPDX-License-Identifier: GPL-2.0
/*
 * Another architecture's answers to a plain request, to the new layout, and to a vector;
 * then to a probe on a general register, and on one of its lanes.
 */
#include "nolibc.h"

#include <linux/perf_event.h>

#ifdef __s390__
#define PROBE "p /init:0 %r2"
#else
#define PROBE "p /init:0 %x0"
#endif

static int answer(struct perf_event_attr *attr)
{
	return syscall(__NR_perf_event_open, attr, 0, -1, -1, 0) < 0 ? errno : 0;
}

static int probe(const char *line)
{
	int fd = open("/tracing/uprobe_events", O_WRONLY | O_TRUNC);

	return fd < 0 || write(fd, line, strlen(line)) < 0 ? errno : 0;
}

int main(void)
{
	static struct perf_event_attr attr = {
		.size		  = sizeof(attr),
		.type		  = PERF_TYPE_SOFTWARE,
		.config		  = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_type	  = PERF_SAMPLE_REGS_USER,
		.sample_regs_user = 1,
	};
	int plain = answer(&attr), layout;

	attr.sample_simd_regs_enabled = 1;
	layout = answer(&attr);
	attr.sample_simd_vec_reg_qwords = 2;
	attr.sample_simd_vec_reg_user = 1;
	printf("answers: %d %d %d\n", plain, layout, answer(&attr));

	mkdir("/tracing", 0700);
	mount("none", "/tracing", "tracefs", 0, NULL);
	plain = probe(PROBE ":u32\n");
	printf("probes: %d %d\n", plain, probe(PROBE ".1:u32\n"));
	sleep(1);
	return reboot(LINUX_REBOOT_CMD_POWER_OFF);
}
