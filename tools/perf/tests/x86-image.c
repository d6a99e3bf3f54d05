// SPDX-License-Identifier: GPL-2.0
/* The symbols and the functions of a file. */
#include <string.h>

#include "x86-program.h"
#include "x86/bounds.h"

static const char source[] =
	"int main(void) { return 0; }\n";

static int check(struct test_program *program)
{
	u64 address = test_program__address(program, "main");
	struct x86_image *image = &program->image;
	struct x86_function function;

	TEST_ASSERT_VAL("function", x86_image__function(image, address + 1, &function));
	TEST_ASSERT_VAL("name", !strcmp(function.name, "main"));
	TEST_ASSERT_VAL("frame", x86_image__frame_bounds(image, address + 1, &function));
	TEST_ASSERT_VAL("start", function.start == address);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 code: files", x86_image, test_program__run(source, check));
