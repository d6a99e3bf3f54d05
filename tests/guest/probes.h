/* SPDX-License-Identifier: GPL-2.0 */
/* Many uprobes in one event, and how often each has fired. */
#ifndef TESTS_PROBES_H
#define TESTS_PROBES_H

#include "model.h"

#define TRACING	"/sys/kernel/tracing/"

/* Return 0, or the kernel's reason not to. */
static inline int probe_add(const char *path, unsigned long offset)
{
	int fd = open(TRACING "uprobe_events", O_WRONLY | O_APPEND);
	int error = dprintf(fd, "p:test/all %s:%#lx\n", path, offset) < 0 ? errno : 0;

	close(fd);
	return error;
}

/* This calls nothing that may have a probe while the probes are on. */
static inline void with_probes(void (*run)(void))
{
	int fd = open(TRACING "events/test/all/enable", O_WRONLY);

	write_file(TRACING "tracing_on", "0");
	if (raw_syscall(SYS_write, fd, (long)"1", 1) != 1)
		ksft_exit_fail_msg("the kernel does not enable the probes\n");
	run();
	raw_syscall(SYS_write, fd, (long)"0", 1);
	close(fd);
}

/* Get the hits in the order in which the probes were added. */
static inline unsigned int probes_finish(unsigned long *hits)
{
	FILE *file = fopen(TRACING "uprobe_profile", "r");
	unsigned int nr = 0;

	while (fscanf(file, "%*s %*s %lu", &hits[nr]) == 1)
		nr++;
	fclose(file);
	write_file(TRACING "tracing_on", "1");
	return nr;
}

FIXTURE(probes) {
};

FIXTURE_SETUP(probes)
{
	close(open(TRACING "uprobe_events", O_WRONLY | O_TRUNC));
}

FIXTURE_TEARDOWN(probes)
{
}

#endif
