// SPDX-License-Identifier: GPL-2.0
/* The general registers of a sample, a gather's indices, and the flags in MXCSR. */
#include <string.h>

#include "simd-program.h"
#include "simd/gather.h"
#include "simd/modes.h"

static const char source[] =
	"int main(void)\n"
	"{\n"
	"    asm volatile(\".globl mark; mark: vgatherdps %xmm2, (%rdi,%xmm1,4), %xmm0\");\n"
	"}\n";

static int check_gather(const struct xregs_sample *at)
{
	struct simd_spot spot = simd_spot__of_sample(at);
	struct simd_snapshot snapshot;
	struct simd_gather gather;
	struct simd_op op;

	TEST_ASSERT_VAL("snapshot", simd_snapshot__take(&snapshot, at, spot));
	simd_op__init(&op, at, spot);
	TEST_ASSERT_VAL("gather", op.code && simd_gather__find(&gather, &op, &snapshot));
	TEST_ASSERT_VAL("lines", gather.lines == 2 && gather.is_contiguous);
	return TEST_OK;
}

static int check(struct simd_test *test)
{
	/* The four floats start 8 bytes before the end of a cache line. */
	struct test_registers registers = { .di = 0x1038, .mxcsr = 0x1f80 };
	const u32 indices[4] = { 0, 1, 2, 3 };
	struct simd_modes modes = { };
	const struct xregs_sample *at;

	memcpy(registers.xmm1, indices, sizeof(indices));
	at = simd_test__sample(test, "main", registers);
	TEST_ASSERT_VAL("first sample", at && !simd_modes__follow(&modes, at));

	registers.mxcsr |= BIT(FLAG_DENORMAL);
	at = simd_test__sample(test, "mark", registers);
	TEST_ASSERT_VAL("second sample", at && !simd_modes__follow(&modes, at));
	TEST_ASSERT_VAL("flag", modes.flags[FLAG_DENORMAL].from.is_set &&
			modes.flags[FLAG_DENORMAL].to.spot.address == at->sample->ip);
	TEST_ASSERT_VAL("mode", !modes.mode.to.is_set);
	simd_modes__exit(&modes);
	return check_gather(at);
}

DEFINE_SUITE_OF("x86 loops: snapshots", simd_snapshots, simd_test__run(source, check));
