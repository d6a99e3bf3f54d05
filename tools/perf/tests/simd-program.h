/* SPDX-License-Identifier: GPL-2.0 */
/* Made-up samples in a test program. */
#ifndef __PERF_TESTS_SIMD_PROGRAM_H
#define __PERF_TESTS_SIMD_PROGRAM_H

#include "addr_location.h"
#include "machine.h"
#include "x86-program.h"
#include "xregs-sample.h"

struct simd_test {
	struct test_program *program;
	struct machines machines;
	struct addr_location al;
};

/* As test_program__run(), with the program mapped into a made-up process */
int simd_test__run(const char *source, int (*check)(struct simd_test *test));
/* A sample at the global symbol @name. It is valid until the next call. NULL on failure. */
const struct xregs_sample *simd_test__sample(struct simd_test *test, const char *name,
					     struct test_registers registers);

#endif /* __PERF_TESTS_SIMD_PROGRAM_H */
