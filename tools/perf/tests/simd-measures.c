// SPDX-License-Identifier: GPL-2.0
/* A loop's length and stride, from the registers of its samples. */
#include "simd-profile.h"
#include "simd/measures.h"

static int check(struct simd_profile *profile, struct simd_row *row)
{
	const struct simd_function *function = row->function;
	const bool is_hot[4] = { [1] = true };
	struct simd_measures measures;
	struct x86_elements elements;
	struct x86_dataflow flow;
	struct x86_round round;

	TEST_ASSERT_VAL("flow", !x86_dataflow__build(&flow, &function->code, &function->cfg,
						     &function->nest, is_hot));
	TEST_ASSERT_VAL("round", !x86_round__build(&round, &flow, 0));
	elements = x86_round__elements(&round);
	simd_measures__of_loop(&measures, &round, &elements, function, &profile->snapshots);
	x86_round__exit(&round);
	x86_dataflow__exit(&flow);

	TEST_ASSERT_VAL("length", measures.elements == TEST_ELEMENTS);
	TEST_ASSERT_VAL("stride", measures.stride == TEST_STRIDE && measures.sparse_arrays == 1);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 loops: lengths", simd_measures, simd_profile_test__run(check));
