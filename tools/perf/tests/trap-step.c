// SPDX-License-Identifier: GPL-2.0
/* One instruction is stepped, and its lanes are read. */
#include "simd/trap/execution.h"
#include "simd/trap/step.h"
#include "trap-program.h"

static const char source[] =
	"#include <emmintrin.h>\n"
	"int main(void)\n"
	"{\n"
	"    __m128d a = { 1, 0 }, b = { 0, 0 };\n"
	"    asm volatile(\"int3; divpd %1, %0\" : \"+&x\" (a) : \"x\" (b));\n"
	"}\n";

static int check(struct trap_test *test)
{
	struct trap_execution execution;
	struct trap_state before;
	struct trap_step step;

	TEST_ASSERT_VAL("breakpoint", trap_test__continue(test) == W_STOPCODE(SIGTRAP));
	before.regs = test->regs;
	trap_state__read_vectors(&before, test->task);
	step = trap_task__step(test->task, &before.regs);
	TEST_ASSERT_VAL("step", step.has_run && !step.status);

	trap_execution__read(&execution, test->task, &before);
	TEST_ASSERT_VAL("1 / 0", trap_execution__lanes(&execution, DIVZERO) == BIT(0));
	TEST_ASSERT_VAL("0 / 0", trap_execution__lanes(&execution, INVALID) == BIT(1));
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 traps: steps", trap_step, trap_test__run(source, check));
