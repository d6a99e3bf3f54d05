/* SPDX-License-Identifier: GPL-2.0 */
/* A small program in C, which a test compiles in order to look at it or to run it. */
#ifndef __PERF_TESTS_X86_PROGRAM_H
#define __PERF_TESTS_X86_PROGRAM_H

#include <linux/compiler.h>

#include "debug.h"
#include "tests.h"
#include "x86/image.h"

struct test_program {
	char path[32];
	struct x86_image image;
};

/*
 * Compile @source, and return what @check says of the program. That has DWARF, and runs at the
 * addresses that it was linked for. The test is skipped without a compiler for x86-64.
 */
int test_program__run(const char *source, int (*check)(struct test_program *program));
/* The address of the global symbol @name, or 0 */
u64 test_program__address(struct test_program *program, const char *name);

/* A suite of one test, whose result is that of the expression @result */
#define DEFINE_SUITE_OF(description, name, result)					\
	static int test__##name(struct test_suite *test __maybe_unused,			\
				int subtest __maybe_unused)				\
	{										\
		return result;								\
	}										\
	DEFINE_SUITE(description, name)

#endif /* __PERF_TESTS_X86_PROGRAM_H */
