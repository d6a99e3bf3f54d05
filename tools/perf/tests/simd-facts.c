// SPDX-License-Identifier: GPL-2.0
/* What the code and the samples say about a loop. */
#include "simd-profile.h"
#include "simd/facts.h"

static int check(struct simd_profile *profile, struct simd_row *row)
{
	struct simd_analysis analysis = { .profile = profile, .row = row };
	const struct simd_weight blocks[4] = { [1] = row->weight };
	struct simd_facts facts;

	simd_analysis__facts(&analysis, 0, blocks, &facts);
	simd_analysis__exit(&analysis);

	TEST_ASSERT_VAL("type", simd_work__is_scalar_float(&facts.work) &&
			facts.work.element.bits == 64);
	TEST_ASSERT_VAL("shape", facts.is_counted && !facts.has_call && !facts.has_branches);
	TEST_ASSERT_VAL("sum", facts.carried.scalar_sums == 1 && !facts.carried.has_recurrence);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 loops: facts", simd_facts, simd_profile_test__run(check));
