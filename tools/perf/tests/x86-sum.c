// SPDX-License-Identifier: GPL-2.0
/* The value of a sum, from the values of others. */
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "x86/sum.h"

static int test__x86_sum(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct x86_sum p = x86_sum__of_unknown(2), i = x86_sum__of_unknown(4);
	struct x86_equations equations = { .sums = { p, p }, .nr = 2 };
	struct x86_sum other = x86_sum__of_unknown(6);
	struct x86_solution solution;

	/* One register has p, and another p + 8 * i. */
	x86_sum__add(&equations.sums[1], &i, 8);
	TEST_ASSERT_VAL("i", x86_equations__solve(&equations, &i, &solution));
	TEST_ASSERT_EQUAL("value", (int)(solution.weights[0] * 1000 + solution.weights[1] * 1056),
			  7);
	TEST_ASSERT_VAL("other", !x86_equations__solve(&equations, &other, &solution));
	return TEST_OK;
}

DEFINE_SUITE("x86 code: sums", x86_sum);
