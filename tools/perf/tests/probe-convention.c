// SPDX-License-Identifier: GPL-2.0
/* Where the psABI has the parameters and the result. */
#include "probe-program.h"
#include "probe-x86/convention.h"
#include "probe-x86/results.h"

static bool is_in(const struct location *location, u64 offset, enum x86_reg reg)
{
	const struct piece *piece = location__piece_at(location, offset);

	return piece && piece->kind == PIECE_REGISTER && piece->route.dwarf_nr == reg;
}

static int check(struct probe_test *test)
{
	struct probe_function *function = &test->function;
	struct location location;

	/* The struct before them has taken XMM0 and DI. */
	TEST_ASSERT_VAL("factor", location__of_parameter(&location, function, &test->factor) &&
			is_in(&location, 0, X86_XMM0 + 1));
	TEST_ASSERT_VAL("list", location__of_parameter(&location, function, &test->list) &&
			is_in(&location, 0, X86_SI));

	location__of_result(&location, function);
	TEST_ASSERT_VAL("result", is_in(&location, 0, X86_XMM0) && is_in(&location, 8, X86_AX));
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 probes: conventions", probe_convention, probe_test__run(check));
