// SPDX-License-Identifier: GPL-2.0
/* The psABI's classes of a struct, and the registers that a caller takes it from. */
#include "probe-program.h"
#include "probe-x86/callers.h"
#include "probe-x86/classes.h"

static int check(struct probe_test *test)
{
	struct classified point = classify(&test->point, &test->function);
	struct callers callers = probe_function__callers(&test->function);

	TEST_ASSERT_VAL("classes", point.passing == IN_REGISTERS &&
			point.eightbyte[0] == CLASS_SSE && point.eightbyte[1] == CLASS_INTEGER);
	TEST_ASSERT_VAL("caller", callers.registers == (BIT(X86_XMM0) | BIT(X86_AX)));
	TEST_ASSERT_VAL("only called", !callers.address_is_taken);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 probes: classes", probe_classes, probe_test__run(check));
