// SPDX-License-Identifier: GPL-2.0
/* Routes in the kernel's notation. */
#include <string.h>
#include <linux/compiler.h>

#include "debug.h"
#include "probe-x86/route.h"
#include "tests.h"

#define DWARF_ST0	33

static bool is_written_as(const struct route *route, const char *expected)
{
	char text[ROUTE_TEXT_LEN];

	return !strcmp(route__format(route, text), expected);
}

static int test__probe_route(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct route route = route__of_register(X86_DI);

	TEST_ASSERT_VAL("loads", route__load(&route, 8) && route__load(&route, -4));
	TEST_ASSERT_VAL("memory", is_written_as(&route, "-4(+8(%di))"));

	route = route__of_register(X86_XMM0 + 3);
	route.lane = 2;
	route.bytes = 24;
	TEST_ASSERT_VAL("lane", is_written_as(&route, "%ymm3.2") && route__needs_lanes(&route));
	TEST_ASSERT_VAL("x87", route__of_register(DWARF_ST0).start == ROUTE_NOWHERE);
	return TEST_OK;
}

DEFINE_SUITE("x86 probes: routes", probe_route);
