// SPDX-License-Identifier: GPL-2.0
/* A parameter hides a global of the same name. */
#include "probe-finder.h"
#include "probe-program.h"
#include "probe-x86/lookup.h"

static int look_up(struct lookup *lookup, struct probe_function *function, const char *name)
{
	struct debuginfo debuginfo = { .dbg = dwarf_cu_getdwarf(function->die.cu) };
	struct probe_finder finder = { .dbg = &debuginfo, .addr = function->entry };
	struct perf_probe_arg arg = { .var = (char *)name };

	dwarf_diecu(&function->die, &finder.cu_die, NULL, NULL);
	return lookup_variable(lookup, &arg, &function->die, &finder);
}

static int check(struct probe_test *test)
{
	struct lookup lookup;

	TEST_ASSERT_VAL("parameter", look_up(&lookup, &test->function, "factor") == 1 &&
			dwarf_tag(&lookup.variable) == DW_TAG_formal_parameter);
	TEST_ASSERT_VAL("global", look_up(&lookup, &test->function, "total") == 1 &&
			die_number(&lookup.variable, DW_AT_external));
	TEST_ASSERT_VAL("neither", !look_up(&lookup, &test->function, "missing"));
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 probes: names", probe_lookup, probe_test__run(check));
