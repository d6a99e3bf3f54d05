// SPDX-License-Identifier: GPL-2.0
/* The symbols and the functions of perf's own file. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "x86/bounds.h"
#include "x86/symbols.h"

static int check(struct x86_image *image)
{
	const struct x86_symbol *symbol = x86_image__global(image, "main");
	struct x86_function function;

	if (!symbol)
		return TEST_SKIP;

	TEST_ASSERT_VAL("function", x86_image__function(image, symbol->address + 1, &function));
	TEST_ASSERT_VAL("name", !strcmp(function.name, "main"));
	TEST_ASSERT_VAL("frame", x86_image__frame_bounds(image, symbol->address + 1, &function));
	TEST_ASSERT_VAL("start", function.start == symbol->address);
	return TEST_OK;
}

static int test__x86_image(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	int fd = open("/proc/self/exe", O_RDONLY);
	struct x86_image image;
	bool is_x86 = x86_image__open(&image, fd);
	int result = is_x86 ? check(&image) : TEST_SKIP;

	x86_image__close(&image);
	close(fd);
	return result;
}

DEFINE_SUITE("x86 code: files", x86_image);
