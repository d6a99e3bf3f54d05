// SPDX-License-Identifier: GPL-2.0
/* The imports and the frames of perf's own file, and the names of libm. */
#include <fcntl.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "x86/libm.h"
#include "x86/linkage.h"
#include "x86/symbols.h"
#include "x86/unwind.h"

static int check(struct x86_image *image)
{
	const struct x86_symbol *symbol = x86_image__global(image, "main");
	bool imports_from_libm = false;

	TEST_ASSERT_VAL("expf", x86_libm__is_function("expf") && x86_libm__bits("expf") == 32);
	TEST_ASSERT_VAL("log_message", !x86_libm__is_function("log_message"));
	if (!symbol || !x86_image__slots(image)->name)
		return TEST_SKIP;

	x86_image__for_each_slot(image, slot)
		imports_from_libm |= x86_libm__is_file(slot->library);
	TEST_ASSERT_VAL("imports", imports_from_libm);
	TEST_ASSERT_VAL("no frame yet", !x86_image__has_own_frame(image, symbol->address));
	return TEST_OK;
}

static int test__x86_linkage(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	int fd = open("/proc/self/exe", O_RDONLY);
	struct x86_image image;
	bool is_x86 = x86_image__open(&image, fd);
	int result = is_x86 ? check(&image) : TEST_SKIP;

	x86_image__close(&image);
	close(fd);
	return result;
}

DEFINE_SUITE("x86 code: linkage", x86_linkage);
