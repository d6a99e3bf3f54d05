// SPDX-License-Identifier: GPL-2.0
/* A function's loops, and why one is scalar. */
#include <stdlib.h>

#include "simd-profile.h"
#include "simd/causes.h"

static int check(struct simd_profile *profile, struct simd_row *row)
{
	struct simd_analysis analysis = { .profile = profile, .row = row };
	struct simd_entry entry = { .row = row };

	TEST_ASSERT_VAL("entry", !simd_entry__fill(&entry, &analysis, HOT_LOOPS) &&
			!simd_entry__find_causes(&entry, &analysis));
	simd_analysis__exit(&analysis);

	TEST_ASSERT_VAL("all scalar", entry.widths[WIDTH_SCALAR] == row->weight.period);
	TEST_ASSERT_VAL("one loop", entry.nr_parts == 1 && entry.parts->kind == PART_LOOP);
	TEST_ASSERT_VAL("cause", entry.parts->cause == CAUSE_ORDERED_SUM);
	free(entry.parts);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 loops: causes", simd_causes, simd_profile_test__run(check));
