// SPDX-License-Identifier: GPL-2.0
/* The floats of an instruction, as a sample's registers show them. */
#include <math.h>
#include <linux/compiler.h>

#include "debug.h"
#include "simd/view.h"
#include "tests.h"
#include "xregs-sample.h"

/* Judge the instruction of the four @bytes, which has yet to run. */
static unsigned int class_of(const char *bytes, u32 changed_vectors)
{
	const struct xregs_sample *at = test_sample__make((struct test_registers) {
		.xmm0 = { 1, 2 }, .xmm1 = { 3, NAN },
	});
	struct x86_code code = { (const u8 *)bytes, 0x1000, 4, true };
	struct simd_neighbour neighbour = { .changed_vectors = changed_vectors };
	struct simd_judgement judgement = { .worst = FLOAT_NORMAL };
	struct xregs_block block;
	struct simd_view view;

	if (!at || !xregs_block__find(&block, at->evsel, at->sample, XREGS_USER) ||
	    !x86_insn__decode(&neighbour.insn, &code, code.address))
		return SIMD_NO_FLOATS;

	simd_view__init(&view, &block, &neighbour, /*has_run=*/false);
	simd_view__judge(&view, &judgement, /*with_inputs=*/true);
	return simd_judgement__class(&judgement);
}

static int test__simd_view(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* Both add XMM1 to XMM0. */
	const char *addpd = "\x66\x0f\x58\xc1", *addsd = "\xf2\x0f\x58\xc1";

	TEST_ASSERT_VAL("both lanes", class_of(addpd, 0) == FLOAT_NAN);
	TEST_ASSERT_VAL("the low lane", class_of(addsd, 0) == FLOAT_NORMAL);
	TEST_ASSERT_VAL("XMM1 is written first", class_of(addpd, BIT(1)) == SIMD_UNKNOWN_CLASS);
	return TEST_OK;
}

DEFINE_SUITE("x86 loops: operands", simd_view);
