// SPDX-License-Identifier: GPL-2.0
/* Where DWARF has a struct that is passed in two registers. */
#include "probe-program.h"
#include "probe-x86/location.h"

static int check(struct probe_test *test)
{
	const struct piece *x, *n;
	struct location location;

	test->function.as_called = true;
	location__of_variable(&location, &test->point, &test->function, test->function.entry);
	x = location__piece_at(&location, 0);
	n = location__piece_at(&location, 8);
	TEST_ASSERT_VAL("x", x && x->kind == PIECE_REGISTER && x->route.dwarf_nr == X86_XMM0);
	TEST_ASSERT_VAL("n", n && n->kind == PIECE_REGISTER && n->route.dwarf_nr == X86_DI);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 probes: locations", probe_location, probe_test__run(check));
