// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <linux/kernel.h>

#include "debug.h"
#include "simd/jit/harm.h"
#include "tests.h"

/* perf itself stands for both the runtime and its helper. */
#define SELF	"/proc/self/exe"

static int test__jit_harm(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct {
		const char *(*find_harm)(const struct jit_start *start, const char *helper);
		const char *folder, *argv[5];
		/* A part of the reason, or NULL for no harm */
		const char *reason;
	} cases[] = {
		{ jit_harm__to_java, "/proc", { SELF, "-Xshare:on", "Main" }, NULL },
		{ jit_harm__to_java, "/proc", { SELF, "-Xshare:dump" }, "-Xshare:dump" },
		{ jit_harm__to_java, "/proc", { SELF, "@/dev/stdin" }, "@/dev/stdin" },
		{ jit_harm__to_node, "/tmp", { SELF, "--no-opt", "fit.js", "--log" }, NULL },
		{ jit_harm__to_node, "/tmp", { SELF, "-r", "x.js", "--env_file=a" }, "--env_file" },
		{ jit_harm__to_node, "/proc", { SELF, "fit.js" }, "current folder" },
	};

	TEST_ASSERT_VAL("no options", !clearenv() && !setenv("PATH", "", /*overwrite=*/1));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct jit_start start;
		const char *reason;

		TEST_ASSERT_VAL("folder", !chdir(cases[i].folder));
		TEST_ASSERT_VAL("command", jit_start__read_command(&start, cases[i].argv));
		reason = cases[i].find_harm(&start, start.program);
		jit_start__exit(&start);

		pr_debug("case %zu: %s\n", i, reason ?: "no harm");
		TEST_ASSERT_VAL("harm", !reason == !cases[i].reason);
		TEST_ASSERT_VAL("reason", !reason || strstr(reason, cases[i].reason));
	}
	return TEST_OK;
}

DEFINE_SUITE("Generated code: harm to a runtime", jit_harm);
