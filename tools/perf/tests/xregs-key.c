// SPDX-License-Identifier: GPL-2.0
/* The values that keys choose from a sample. */
#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "xregs-sample.h"
#include "xregs/key.h"

static int test__xregs_key(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const char * const cases[][2] = {
		{ "xmm0.f64", "1.5" }, { "XMM0.f64.1", "nan" }, { "xmm1.f64.class", "subnormal" },
		{ "fp_flags", "invalid" },
	};
	const struct xregs_sample *at = test_sample__make((struct test_registers) {
		.mxcsr = 0x1f81, .xmm0 = { 1.5, NAN }, .xmm1 = { DBL_MIN / 2 },
	});
	char text[XREGS_TEXT_LEN];
	struct xregs_key key;
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		TEST_ASSERT_VAL(cases[i][0], at && !xregs_key__parse_single(&key, cases[i][0]) &&
				xregs_key__get(&key, at, &value) == XREG_VALID &&
				!strcmp(xregs_key__format(&key, value, text), cases[i][1]));
	}
	TEST_ASSERT_VAL("no such lane", xregs_key__parse(&key, "xmm0.f64.2") == XREGS_EUSAGE);
	return TEST_OK;
}

DEFINE_SUITE("x86 extended registers: keys", xregs_key);
