// SPDX-License-Identifier: GPL-2.0
/* What an instruction does with vectors. */
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "x86/decoded.h"
#include "x86/isa.h"
#include "x86/vector.h"

static int test__x86_vector(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* vdivps %zmm2, %zmm1, %zmm0{%k1} */
	static const u8 bytes[] = { 0x62, 0xf1, 0x74, 0x49, 0x5e, 0xc2 };
	struct x86_decoded decoded = { .name = "divps" };
	struct x86_vector_use use = { .width = 0 };
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderDecodeFull(&decoder, bytes, sizeof(bytes), &decoded.insn, decoded.op);
	x86_vector_use__describe(&use, &decoded);

	TEST_ASSERT_EQUAL("width", use.width, 512);
	TEST_ASSERT_EQUAL("lanes", use.lanes, 16);
	TEST_ASSERT_EQUAL("mask", use.opmask, 1);
	TEST_ASSERT_EQUAL("divisor", use.inputs[use.special_input].nr, 2);
	TEST_ASSERT_VAL("extension", !strcmp(x86_isa__name(use.isa), "AVX512F"));
	return TEST_OK;
}

DEFINE_SUITE("x86 code: vectors", x86_vector);
