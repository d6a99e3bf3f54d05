// SPDX-License-Identifier: GPL-2.0
/* From a path within a variable to the kernel's fetch argument. */
#include <stdlib.h>
#include <string.h>

#include "probe-event.h"
#include "probe-program.h"
#include "probe-x86/fetch.h"
#include "probe-x86/follow.h"

static int check(struct probe_test *test)
{
	/* list->next->values[2] */
	struct perf_probe_arg_field path[] = {
		{ .next = &path[1], .name = (char *)"next", .ref = true },
		{ .next = &path[2], .name = (char *)"values", .ref = true },
		{ .name = (char *)"[2]", .index = 2 },
	};
	struct value value = { .name = "third", .language = LANG_C, .cast = "x32" };
	struct probe_trace_arg fetched = { .name = NULL };
	struct probe_trace_event tev = { .args = &fetched };

	TEST_ASSERT_VAL("type", die_peeled_type(&test->list, &value.type));
	location__of_variable(&value.location, &test->list, &test->function, test->function.entry);

	TEST_ASSERT_VAL("follow", !value__follow(&value, path));
	TEST_ASSERT_VAL("a float", scalars__have_float(&value.scalars));
	TEST_ASSERT_VAL("append", !value__append(&value, &tev) && tev.nargs == 1);
	TEST_ASSERT_VAL("route", !strcmp(fetched.value, "+16(+0(%si))") && fetched.may_fault);
	free(fetched.name);
	free(fetched.value);
	free(fetched.type);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 probes: members", probe_fetch, probe_test__run(check));
