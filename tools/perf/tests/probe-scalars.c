// SPDX-License-Identifier: GPL-2.0
/* How a function was compiled, and the numbers of a struct. */
#include <string.h>

#include "probe-program.h"
#include "probe-x86/scalars.h"

static int check(struct probe_test *test)
{
	struct scalars scalars;
	const struct scalar *x = &scalars.scalar[0], *n = &scalars.scalar[1];
	Dwarf_Die type;

	TEST_ASSERT_VAL("function", test->function.language == LANG_C &&
			test->function.optimized && test->function.abi == ABI_NORMAL);

	TEST_ASSERT_VAL("type", die_peeled_type(&test->point, &type));
	scalars__of_type(&scalars, &type);
	TEST_ASSERT_VAL("struct", scalars.nr == 2 && scalars.size == 16 && scalars.aggregate);
	TEST_ASSERT_VAL("x", !strcmp(x->name, "_x") && x->kind == 'f' && x->size == 8);
	TEST_ASSERT_VAL("n", !strcmp(n->name, "_n") && n->kind == 's' && n->offset == 8);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 probes: types", probe_scalars, probe_test__run(check));
