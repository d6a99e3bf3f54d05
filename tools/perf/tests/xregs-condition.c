// SPDX-License-Identifier: GPL-2.0
/* The conditions of --reg-filter. */
#include <math.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "xregs-sample.h"
#include "xregs/condition.h"

static int test__xregs_condition(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		const char *text;
		bool holds;
	} cases[] = {
		{ "xmm0.f64.0 < 2", true },	{ "xmm0.f64.0=1,1.5", true },
		{ "xmm0.f64.1<2", false },	{ "xmm0.f64.1=qnan", true },
		{ "xmm1.f64.any=nan", false },	{ "xmm2.f64!=0", false },
	};
	const struct xregs_sample *at = test_sample__make((struct test_registers) {
		.xmm0 = { 1.5, NAN },
	});
	struct xregs_condition *condition;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *text = cases[i].text;

		TEST_ASSERT_VAL(text, at && !xregs_condition__new(&condition, text, strlen(text)));
		TEST_ASSERT_VAL(text, xregs_condition__holds(condition, at) == cases[i].holds);
		xregs_condition__delete(condition);
	}
	return TEST_OK;
}

DEFINE_SUITE("x86 extended registers: conditions", xregs_condition);
