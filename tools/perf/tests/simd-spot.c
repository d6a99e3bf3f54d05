// SPDX-License-Identifier: GPL-2.0
/* A sample's function, its loop's line, and the instruction before it. */
#include <string.h>

#include "simd-program.h"
#include "simd/loop-line.h"
#include "simd/neighbours.h"
#include "simd/spot.h"

static const char source[] =
	"int main(int argc, char **argv)\n"
	"{\n"
	"    volatile int end = argc;\n"
	"    for (int i = 0; i < end; i++)\n"
	"        asm volatile(\"divsd %%xmm1, %%xmm0; .globl mark; mark: nop\" ::: \"xmm0\");\n"
	"}\n";

static int check(struct simd_test *test)
{
	struct test_registers registers = { .ax = 0 };
	const struct xregs_sample *at = simd_test__sample(test, "mark", registers);
	const struct simd_neighbours *near;
	struct simd_spot spot;
	int loop;

	TEST_ASSERT_VAL("sample", at);
	spot = simd_spot__of_sample(at);
	TEST_ASSERT_VAL("function", spot.function && !strcmp(spot.function->name, "main"));
	TEST_ASSERT_VAL("line", !simd_spot__lack(spot) && simd_spot__line(spot).line == 5);

	loop = simd_function__loop_at(spot.function, spot.address);
	TEST_ASSERT_VAL("loop", loop != X86_NO_LOOP &&
			simd_loop__line(spot.function, loop).line == 4);

	near = simd_neighbours__find(spot.function, spot.address);
	TEST_ASSERT_VAL("neighbour", near && near->nr_before == 1 && near->before->is_adjacent &&
			near->before->insn.vector.operation == X86_DIVIDES);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 loops: spots", simd_spot, simd_test__run(source, check));
