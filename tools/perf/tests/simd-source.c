// SPDX-License-Identifier: GPL-2.0
/* An inlined function of a library's counts for the user's line that calls it. */
#include <string.h>

#include "simd/source.h"
#include "x86-program.h"

static const char source[] =
	"#line 1 \"/usr/include/library.h\"\n"
	"static inline __attribute__((always_inline)) void inlined(void)\n"
	"{\n"
	"    asm volatile(\".globl mark; mark: nop\");\n"
	"}\n"
	"#line 7 \"own.c\"\n"
	"int main(void) { inlined(); }\n";

static int check(struct test_program *program)
{
	struct simd_source lines = {
		.dwarf = x86_image__find_dwarf(&program->image, program->path, /*debug_path=*/NULL),
	};
	u64 mark = test_program__address(program, "mark");
	struct simd_frame frames[SIMD_MAX_INLINED];

	TEST_ASSERT_VAL("frames", simd_source__frames(&lines, mark, frames, true) == 2);
	TEST_ASSERT_VAL("inner", !strcmp(frames[0].function, "inlined") &&
			frames[0].line.line == 3 && frames[0].line.is_library);
	TEST_ASSERT_VAL("outer", !strcmp(frames[1].function, "main"));
	TEST_ASSERT_VAL("own line", simd_line__equal(simd_source__own_line(&lines, mark),
						     simd_line__of("own.c", 7)));
	simd_source__exit(&lines);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 loops: lines", simd_source, test_program__run(source, check));
