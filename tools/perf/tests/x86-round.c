// SPDX-License-Identifier: GPL-2.0
/* What changes from one round of a loop to the next. */
#include <stdlib.h>

#include "x86-dataflow.h"
#include "x86/carried.h"

static int check(struct x86_dataflow *flow)
{
	struct x86_round round;

	TEST_ASSERT_VAL("round", !x86_round__build(&round, flow, 0));
	TEST_ASSERT_VAL("counter", round.is_counted && llabs(round.counter.advance.constant) == 2);
	TEST_ASSERT_VAL("advance", round.steps[0].advance.constant == 16);
	TEST_ASSERT_EQUAL("additions", x86_round__carried(&round).scalar_additions, 2);
	x86_round__exit(&round);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 code: rounds", x86_round, x86_flow_test__run(check));
