// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>

#include "debug.h"
#include "simd/jit/code.h"
#include "simd/jit/names.h"
#include "tests.h"

static int test__replaced(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const u8 bytes[0x2000];
	struct jit_index index = { .codes = NULL };
	struct jit_code *old = jit_index__add(&index, "old", 0x1800, bytes, 0x2000, /*time=*/10);
	struct jit_code *new = jit_index__add(&index, "new", 0x2000, bytes, 0x10, /*time=*/20);

	TEST_ASSERT_VAL("added", old && new);
	TEST_ASSERT_VAL("before it was told", jit_index__find(&index, 0x2000, 5) == old);
	TEST_ASSERT_VAL("before it is replaced", jit_index__find(&index, 0x2000, 19) == old);
	TEST_ASSERT_VAL("once it is replaced", jit_index__find(&index, 0x2000, 20) == new);
	TEST_ASSERT_VAL("its last byte", jit_index__find(&index, 0x37ff, 20) == old);
	TEST_ASSERT_VAL("behind it", !jit_index__find(&index, 0x3800, 20));
	jit_index__exit(&index);
	return TEST_OK;
}

static int test__names(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const char * const names[][2] = {
		{ "_ZN8__main__3vecB2v1B4c8tJE5Array",	"vec" },
		{ "_ZN3fit5modelB2v1B4c8tJEd",		"fit.model" },
		{ "LLoops;vec([D[D)V",			"Loops.vec" },
		{ "JS:*scal /my code/loops.js:2:14",	"scal" },
		{ "LazyCompile:~bad /loops.js:9",	"bad" },
		{ "JS:^ /loops.js:1:1",			"(anonymous)" },
		{ "JS:square-0-turbofan",		"square" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *name = jit_name__of(names[i][0], /*in_dwarf=*/NULL);

		pr_debug("%s is %s\n", names[i][0], name);
		TEST_ASSERT_VAL("name", !strcmp(name, names[i][1]));
	}
	return TEST_OK;
}

static struct test_case tests__jit_code[] = {
	TEST_CASE("Code at an address that is used again", replaced),
	TEST_CASE("Names", names),
	{ .name = NULL, }
};

struct test_suite suite__jit_code = {
	.desc = "Generated code",
	.test_cases = tests__jit_code,
};
