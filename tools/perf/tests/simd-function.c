// SPDX-License-Identifier: GPL-2.0
/* A vector loop, and the scalar loop that does its remainder. */
#include "dso.h"
#include "dsos.h"
#include "simd/function.h"
#include "x86-program.h"
#include "x86/bounds.h"

static const char source[] =
	"asm(\".text; .globl add, scalar; .type add, @function; add:\"\n"
	"    \"1: addps (%rdi), %xmm0; add $16, %rdi; cmp %rsi, %rdi; jb 1b;\"\n"
	"    \"scalar: addss (%rdi), %xmm0; add $4, %rdi; cmp %rdx, %rdi; jb scalar;\"\n"
	"    \"ret; .size add, . - add\");\n"
	"int main(void) { return 0; }\n";

static int check_loops(struct simd_function *function, u64 scalar_address)
{
	int vector, scalar;

	TEST_ASSERT_VAL("decode", simd_function__decode(function) && function->nest.nr == 2);
	vector = simd_function__loop_at(function, function->code.address);
	scalar = simd_function__loop_at(function, scalar_address);
	TEST_ASSERT_VAL("vector", function->loops[vector].work.width == 128 &&
			function->loops[vector].work.element.bits == 32);
	TEST_ASSERT_VAL("scalar", simd_work__is_scalar_float(&function->loops[scalar].work));
	TEST_ASSERT_VAL("order",
			function->blocks[function->nest.loops[scalar].header].after == vector);
	return TEST_OK;
}

static int check(struct test_program *program)
{
	u64 start = test_program__address(program, "add");
	struct dso *dso = dso__new(program->path);
	struct simd_binary binary;
	struct simd_function function = { .binary = &binary, .name = "add" };
	struct x86_function bounds;
	struct dsos dsos;
	int result;

	dsos__init(&dsos);
	TEST_ASSERT_VAL("dso", dso && !dsos__add(&dsos, dso));
	simd_binary__open(&binary, dso, /*machine=*/NULL, /*session=*/NULL);
	TEST_ASSERT_VAL("code", !binary.lack && x86_image__function(&binary.image, start, &bounds));
	function.code = (struct x86_code) { NULL, start, bounds.end - start, true };
	function.code.bytes = x86_image__at(&binary.image, start, function.code.size);
	result = check_loops(&function, test_program__address(program, "scalar"));

	simd_function__exit(&function);
	simd_binary__close(&binary);
	dso__data_close(dso);
	dso__put(dso);
	dsos__exit(&dsos);
	return result;
}

DEFINE_SUITE_OF("x86 loops: widths", simd_function, test_program__run(source, check));
