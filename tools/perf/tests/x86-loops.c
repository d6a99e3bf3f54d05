// SPDX-License-Identifier: GPL-2.0
/* The blocks and the loops of a function. */
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "x86/loops.h"

/*
 * 1:	nop
 * 2:	dec	%eax
 *	jne	2b
 *	dec	%ecx
 *	jne	1b
 *	ret
 */
static const u8 bytes[] = { 0x90, 0xff, 0xc8, 0x75, 0xfc, 0xff, 0xc9, 0x75, 0xf7, 0xc3 };

static int test__x86_loops(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct x86_code code = { bytes, 0x1000, sizeof(bytes), true };
	struct x86_image no_image = { .elf = NULL };
	struct x86_loops loops;
	struct x86_cfg cfg;

	TEST_ASSERT_VAL("blocks", !x86_cfg__build(&cfg, &code, &no_image, NULL));
	TEST_ASSERT_VAL("loops", !x86_loops__find(&loops, &cfg));
	TEST_ASSERT_VAL("numbers", cfg.nr_blocks == 4 && loops.nr == 2);
	TEST_ASSERT_EQUAL("nesting", loops.loops[loops.of_block[1]].parent, loops.of_block[2]);
	TEST_ASSERT_EQUAL("return", loops.of_block[3], X86_NO_LOOP);

	x86_loops__exit(&loops);
	x86_cfg__exit(&cfg);
	return TEST_OK;
}

DEFINE_SUITE("x86 code: loops", x86_loops);
