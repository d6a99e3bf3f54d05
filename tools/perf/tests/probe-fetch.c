// SPDX-License-Identifier: GPL-2.0
/* From a path within a variable to the kernel's fetch argument. */
#include <string.h>

#include "probe-event.h"
#include "probe-program.h"
#include "probe-x86/fetch.h"
#include "probe-x86/follow.h"

static int check(struct probe_test *test)
{
	char text[] = "list->next->values[2]";
	struct value value = { .name = "third", .language = LANG_C, .cast = "x32" };
	struct probe_trace_arg fetched = { .name = NULL };
	struct probe_trace_event tev = { .args = &fetched };
	struct perf_probe_arg arg = { .name = NULL };

	TEST_ASSERT_VAL("path", !parse_perf_probe_arg(text, &arg));
	TEST_ASSERT_VAL("type", die_peeled_type(&test->list, &value.type));
	location__of_variable(&value.location, &test->list, &test->function, test->function.entry);

	TEST_ASSERT_VAL("follow", !value__follow(&value, arg.field));
	TEST_ASSERT_VAL("a float", scalars__have_float(&value.scalars));
	TEST_ASSERT_VAL("append", !value__append(&value, &tev) && tev.nargs == 1);
	TEST_ASSERT_VAL("route", !strcmp(fetched.value, "+16(+0(%si))") && fetched.may_fault);
	clear_perf_probe_arg(&arg);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 probes: members", probe_fetch, probe_test__run(check));
