/* SPDX-License-Identifier: GPL-2.0 */
/* The function that the tests of util/probe-x86/ look at. */
#ifndef __PERF_TESTS_PROBE_PROGRAM_H
#define __PERF_TESTS_PROBE_PROGRAM_H

#include "probe-x86/function.h"
#include "x86-program.h"

struct probe_test {
	struct probe_function function;
	/* Its parameters */
	Dwarf_Die point, factor, list;
};

/* Return what @check says of the function probed() in probe-program.c. */
int probe_test__run(int (*check)(struct probe_test *test));

#endif /* __PERF_TESTS_PROBE_PROGRAM_H */
