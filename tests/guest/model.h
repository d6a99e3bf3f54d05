/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests that need the emulated PMU, or the test module, share. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <cpuid.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "knobs.h"
#include "reader.h"
#include "xregs_source.h"

#define OWNER_TASK	0xa11
#define OWNER_KERNEL	0xc0de
#define NOBODY		65534

static inline unsigned int knob(enum model_knob which, unsigned int value)
{
	unsigned int old, signature, c, d;

	__cpuid_count(MODEL_LEAF + which, value, old, signature, c, d);
	if (signature != MODEL_SIGNATURE)
		ksft_exit_fail_msg("this is not the PMU model\n");
	return old;
}

static inline void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (write(fd, text, strlen(text)) < 0)
		ksft_exit_fail_msg("%s: %s\n", path, strerror(errno));
	close(fd);
}

/* Load the module and give it @state. A write to the result runs a kernel FPU section. */
static inline int section_open(const struct state *state, unsigned int calls)
{
	int fd;

	syscall(SYS_finit_module, open("/fpu_section.ko", O_RDONLY), "", 0);
	fd = open("/proc/fpu_section", O_WRONLY);
	if (lseek(fd, calls, SEEK_SET) < 0 || write(fd, state->image, sizeof(state->image)) < 0)
		ksft_exit_fail_msg("/proc/fpu_section: %s\n", strerror(errno));
	return fd;
}

static inline void section_run(int fd)
{
	raw_syscall(SYS_write, fd, 0, 0);
}

static inline void become_nobody(int paranoid)
{
	const struct rlimit unlimited = { RLIM_INFINITY, RLIM_INFINITY };
	char level[8];

	snprintf(level, sizeof(level), "%d", paranoid);
	write_file("/proc/sys/kernel/perf_event_paranoid", level);
	if (setrlimit(RLIMIT_MEMLOCK, &unlimited) || setuid(NOBODY))
		ksft_exit_fail_msg("setuid: %s\n", strerror(errno));
}

#endif
