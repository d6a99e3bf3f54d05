// SPDX-License-Identifier: GPL-2.0
/* The callee and the frame of a call, and the names of libm. */
#include <string.h>

#include "x86-program.h"
#include "x86/libm.h"
#include "x86/linkage.h"
#include "x86/unwind.h"

static const char source[] =
	"#include <math.h>\n"
	"int main(int argc, char **argv) { return expf(argc) > 3; }\n";

static int check(struct test_program *program)
{
	u64 start = test_program__address(program, "main");
	struct x86_image *image = &program->image;
	struct x86_insn insn;

	x86_image__for_each_insn(image, &insn, start, ~0ULL) {
		if (insn.flow == X86_FLOW_CALL)
			break;
	}
	TEST_ASSERT_VAL("callee", !strcmp(x86_image__callee_name(image, &insn), "expf"));
	TEST_ASSERT_VAL("no frame yet", !x86_image__has_own_frame(image, start));
	TEST_ASSERT_VAL("a frame", x86_image__has_own_frame(image, insn.address));

	TEST_ASSERT_VAL("expf", x86_libm__is_function("expf") && x86_libm__bits("expf") == 32);
	TEST_ASSERT_VAL("log_message", !x86_libm__is_function("log_message"));
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 code: linkage", x86_linkage, test_program__run(source, check));
