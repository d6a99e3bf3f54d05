// SPDX-License-Identifier: GPL-2.0
/* A program that reads MXCSR gets its own value, and not the tracer's. */
#include <signal.h>

#include "simd/trap/breakpoints.h"
#include "simd/trap/code.h"
#include "simd/trap/mxcsr.h"
#include "trap-program.h"

static const char source[] =
	"#include <xmmintrin.h>\n"
	"int main(void) { return _mm_getcsr() != 0x1f80; }\n";

static int check(struct trap_test *test)
{
	siginfo_t info;
	int status;

	trap_code__exec(&test->run, test->task);
	trap_mxcsr__arm(&test->run, test->task, DEFAULT_MXCSR);
	TEST_ASSERT_VAL("breakpoint", trap_test__continue(test) == W_STOPCODE(SIGTRAP) &&
			!ptrace(PTRACE_GETSIGINFO, test->task->tid, 0L, &info));

	TEST_ASSERT_VAL("hit", trap_breakpoints__hit(&test->run, test->task, &info, &status) &&
			!status);
	TEST_ASSERT_VAL("still unmasked", trap_mxcsr__read(test->task) != DEFAULT_MXCSR);
	TEST_ASSERT_VAL("its own value", trap_test__continue(test) == W_EXITCODE(0, 0));
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 traps: breakpoints", trap_breakpoints, trap_test__run(source, check));
