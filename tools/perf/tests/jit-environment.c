// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/compiler.h>

#include "debug.h"
#include "jit-room.h"
#include "simd/jit/environment.h"
#include "tests.h"

static int test__jit_environment(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const char *argv[2] = { "/bin/sh" };

	setenv("NODE_OPTIONS", "--title=own", /*overwrite=*/1);
	setenv("ENABLE_GDBLISTENER", "0", /*overwrite=*/1);
	unsetenv("JAVA_TOOL_OPTIONS");
	unsetenv(JIT_ROOM);
	jit_environment__set(argv);
	jit_environment__set_pid(2);

	TEST_ASSERT_VAL("room", strlen(getenv(JIT_ROOM) ?: "") == JIT_ROOM_SIZE);
	TEST_ASSERT_VAL("node's options", !strcmp(getenv("NODE_OPTIONS"), "--title=own"));
	TEST_ASSERT_VAL("the JVM's options", !getenv("JAVA_TOOL_OPTIONS"));
	TEST_ASSERT_VAL("Julia's variable", !strcmp(getenv("ENABLE_GDBLISTENER"), "0"));
	TEST_ASSERT_VAL("a shell is not asked", !jit_environment__take_files(2));
	return TEST_OK;
}

DEFINE_SUITE("Generated code: the command's environment", jit_environment);
