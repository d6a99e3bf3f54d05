// SPDX-License-Identifier: GPL-2.0
/* Two traps at one line, with two callers, are one place. */
#include <string.h>

#include "simd/trap/code.h"
#include "simd/trap/places.h"
#include "trap-program.h"

static const char source[] =
	"__attribute__((noinline)) void divide(double x)\n"
	"{\n"
	"    asm volatile(\"int3; divsd %0, %0\" : \"+x\" (x));\n"
	"}\n"
	"int main(void)\n"
	"{\n"
	"    divide(0);\n"
	"    divide(0);\n"
	"}\n";

static int check(struct trap_test *test)
{
	struct list_head *places = &test->run.result.places;
	const struct trap_place *place;
	const struct trap_path *path;
	struct trap_stack stack;
	struct trap_state state;

	trap_code__exec(&test->run, test->task);
	for (int i = 0; i < 2; i++) {
		TEST_ASSERT_VAL("breakpoint", trap_test__continue(test) == W_STOPCODE(SIGTRAP));
		state.regs = test->regs;
		trap_state__read_vectors(&state, test->task);
		trap_stack__unwind(&stack, test->task, &state.regs);
		trap_places__count(&test->run, test->task, &state, &stack, BIT(INVALID));
	}

	TEST_ASSERT_VAL("one place", list_is_singular(places));
	place = list_first_entry(places, struct trap_place, node);
	TEST_ASSERT_VAL("place", !strcmp(place->frame.function, "divide") &&
			place->frame.line.line == 3 && place->count == 2 && place->nr_paths == 2);
	path = list_last_entry(&place->paths, struct trap_path, node);
	TEST_ASSERT_VAL("caller", path->nr_callers == 1 && path->callers->line.line == 8);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 traps: places", trap_places, trap_test__run(source, check));
