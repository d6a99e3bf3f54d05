// SPDX-License-Identifier: GPL-2.0
/* A loop that was unrolled twice. */
#include "x86-dataflow.h"
#include "x86/elements.h"

static int check(struct x86_dataflow *flow)
{
	struct x86_round round;

	TEST_ASSERT_VAL("round", !x86_round__build(&round, flow, 0));
	TEST_ASSERT_EQUAL("repeats", x86_round__elements(&round).repeats, 2);
	x86_round__exit(&round);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 code: elements", x86_elements, x86_flow_test__run(check));
