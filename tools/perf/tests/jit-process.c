// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>
#include <linux/compiler.h>

#include "debug.h"
#include "simd/jit/process.h"
#include "tests.h"

static int test__jit_process(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct jit_process *process = jit_process__new(getpid());

	TEST_ASSERT_VAL("libc", !jit_process__cares_for("/lib/libc.so.6"));
	TEST_ASSERT_VAL("a JVM", process && jit_process__cares_for("/jdk/libjvm.so"));
	jit_process__map(process, "/jdk/libjvm.so");
	TEST_ASSERT_VAL("no agent", jit_process__is_silent_jvm(process));
	TEST_ASSERT_VAL("alive", jit_process__poll(process));
	jit_process__delete(process);
	return TEST_OK;
}

DEFINE_SUITE("Generated code: a runtime's process", jit_process);
