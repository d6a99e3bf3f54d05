// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/compiler.h>

#include "debug.h"
#include "simd/jit/environment.h"
#include "simd/jit/process.h"
#include "tests.h"

static int test__jit_process(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct jit_process *process = jit_process__new(getpid());
	static const char *argv[2];

	setenv("NODE_OPTIONS", "--title=own", /*overwrite=*/1);
	setenv("ENABLE_GDBLISTENER", "0", /*overwrite=*/1);
	TEST_ASSERT_VAL("a folder that can be written", !chdir("/tmp"));
	jit_environment__set(argv);
	TEST_ASSERT_VAL("added to", !strcmp(getenv("NODE_OPTIONS"), "--title=own --perf_prof"));
	TEST_ASSERT_VAL("left alone", !strcmp(getenv("ENABLE_GDBLISTENER"), "0"));

	TEST_ASSERT_VAL("libc", !jit_process__cares_for("/lib/libc.so.6"));
	TEST_ASSERT_VAL("a JVM", process && jit_process__cares_for("/jdk/libjvm.so"));
	jit_process__map(process, "/jdk/libjvm.so");
	TEST_ASSERT_VAL("no agent", jit_process__is_silent_jvm(process));
	TEST_ASSERT_VAL("alive", jit_process__poll(process));
	jit_process__delete(process);
	return TEST_OK;
}

DEFINE_SUITE("Generated code: a runtime's process", jit_process);
