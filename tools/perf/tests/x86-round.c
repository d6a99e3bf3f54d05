// SPDX-License-Identifier: GPL-2.0
/* What changes from one round of a loop to the next. */
#include <stdlib.h>
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "x86/carried.h"
#include "x86/elements.h"

/*
 *	xor	%eax, %eax
 * 1:	addsd	(%rdi,%rax,8), %xmm0
 *	addsd	8(%rdi,%rax,8), %xmm0
 *	add	$2, %rax
 *	cmp	%rsi, %rax
 *	jl	1b
 *	ret
 */
static const u8 bytes[] = {
	0x31, 0xc0, 0xf2, 0x0f, 0x58, 0x04, 0xc7, 0xf2, 0x0f, 0x58, 0x44, 0xc7, 0x08,
	0x48, 0x83, 0xc0, 0x02, 0x48, 0x39, 0xf0, 0x7c, 0xec, 0xc3,
};

static const struct x86_code code = { bytes, 0x1000, sizeof(bytes), true };

static int check(struct x86_dataflow *flow)
{
	struct x86_round round;

	TEST_ASSERT_VAL("round", !x86_round__build(&round, flow, 0));
	TEST_ASSERT_VAL("counter", round.is_counted && llabs(round.counter.advance.constant) == 2);
	TEST_ASSERT_VAL("advance", round.steps[0].advance.constant == 16);
	TEST_ASSERT_EQUAL("additions", x86_round__carried(&round).scalar_additions, 2);
	TEST_ASSERT_EQUAL("repeats", x86_round__elements(&round).repeats, 2);
	x86_round__exit(&round);
	return TEST_OK;
}

static int test__x86_round(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct x86_image no_image = { .elf = NULL };
	const bool is_hot[4] = { [1] = true };
	struct x86_dataflow flow;
	struct x86_loops loops;
	struct x86_cfg cfg;
	int result;

	TEST_ASSERT_VAL("blocks", !x86_cfg__build(&cfg, &code, &no_image, NULL));
	TEST_ASSERT_VAL("loops", !x86_loops__find(&loops, &cfg));
	TEST_ASSERT_VAL("flow", !x86_dataflow__build(&flow, &code, &cfg, &loops, is_hot));
	result = check(&flow);

	x86_dataflow__exit(&flow);
	x86_loops__exit(&loops);
	x86_cfg__exit(&cfg);
	return result;
}

DEFINE_SUITE("x86 code: rounds", x86_round);
