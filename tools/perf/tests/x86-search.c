// SPDX-License-Identifier: GPL-2.0
/* The search for instructions that use MXCSR. */
#include "x86-program.h"
#include "x86/search.h"

/* The constant has the bytes of an LDMXCSR too. */
static const char source[] =
	"int main(void)\n"
	"{\n"
	"    asm volatile(\"mov $0x2414ae0f, %eax; .globl mark; mark: ldmxcsr (%rsp)\");\n"
	"}\n";

static u64 last_address;
static int nr_found, nr_doubted;

static void on_found(struct x86_search *search __maybe_unused, const struct x86_insn *insn,
		     const struct x86_function *function __maybe_unused)
{
	last_address = insn->address;
	nr_found++;
}

static void on_doubt(struct x86_search *search __maybe_unused,
		     const struct x86_insn *insn __maybe_unused)
{
	nr_doubted++;
}

static int check(struct test_program *program)
{
	struct x86_search search = { .found = on_found, .doubt = on_doubt };

	nr_found = 0;
	nr_doubted = 0;
	x86_image__search_mxcsr(&program->image, &search);
	TEST_ASSERT_VAL("only one", nr_found == 1 && !nr_doubted);
	TEST_ASSERT_VAL("address", last_address == test_program__address(program, "mark"));
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 code: search", x86_search, test_program__run(source, check));
