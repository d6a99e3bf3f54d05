// SPDX-License-Identifier: GPL-2.0
/* Samples are added up by function and address. */
#include <string.h>

#include "simd-profile.h"

static const char source[] =
	"asm(\".text; .globl sum, mark; .type sum, @function; sum: xor %eax, %eax;\"\n"
	"    \"1: addsd (%rdi), %xmm0; mark: add $128, %rdi; add $1, %rax; cmp %rsi, %rax; jl 1b;\"\n"
	"    \"ret; .size sum, . - sum\");\n"
	"int main(void) { return 0; }\n";

static int (*the_check)(struct simd_profile *profile, struct simd_row *row);

static int run(struct simd_test *test)
{
	struct simd_profile *profile = NULL;
	int result = TEST_FAIL;
	LIST_HEAD(profiles);

	for (u64 round = 0; round < TEST_ELEMENTS; round += TEST_ELEMENTS / TEST_SAMPLES) {
		struct test_registers registers = {
			.ax = round, .si = TEST_ELEMENTS, .di = 0x100000 + round * TEST_STRIDE,
			.mxcsr = 0x1f80, .xmm0 = { 1 },
		};
		const struct xregs_sample *at = simd_test__sample(test, "mark", registers);

		profile = at ? simd_profile__of(&profiles, at->evsel) : NULL;
		TEST_ASSERT_VAL("sample", profile && !simd_profile__add(profile, at));
	}

	TEST_ASSERT_VAL("one row", simd_table__size(&profile->rows) == 1);
	simd_table__for_each(&profile->rows, entry)
		result = the_check(profile, entry->pvalue);
	simd_profile__delete(profile);
	return result;
}

int simd_profile_test__run(int (*check)(struct simd_profile *profile, struct simd_row *row))
{
	the_check = check;
	return simd_test__run(source, run);
}

static int check_sums(struct simd_profile *profile, struct simd_row *row)
{
	/* XOR and ADDSD come before the sampled instruction. */
	const u32 offset = 2 + 4;

	TEST_ASSERT_VAL("function", !strcmp(row->function->name, "sum"));
	TEST_ASSERT_VAL("hit", simd_hits__at(&row->hits, offset).weight.samples == TEST_SAMPLES);
	TEST_ASSERT_VAL("registers", profile->snapshots.nr == TEST_SAMPLES &&
			profile->with_vectors == TEST_SAMPLES);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 loops: profiles", simd_profile, simd_profile_test__run(check_sums));
