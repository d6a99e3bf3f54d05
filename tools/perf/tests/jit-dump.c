// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <sys/mman.h>

#include "debug.h"
#include "jitdump.h"
#include "simd/jit/dump.h"
#include "tests.h"

static int test__jit_dump(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct {
		struct jitheader header;
		struct jr_code_load load;
		char symbol[4];
		u8 bytes[4];
	} file = {
		{ JITHEADER_MAGIC, JITHEADER_VERSION, .total_size = sizeof(file.header) },
		{ { JIT_CODE_LOAD, .total_size = sizeof(file) - sizeof(file.header) },
		  .code_addr = 0x1000, .code_size = sizeof(file.bytes) },
		"fit", { 0x90, 0x90, 0x90, 0xc3 },
	};
	struct jit_dump dump = { .fd = memfd_create("jitdump", 0) };
	struct jit_index index = { .codes = NULL };
	struct jit_code *code;

	/* The reader may come after any byte of the writer's. */
	for (size_t i = 0; i < sizeof(file); i++) {
		TEST_ASSERT_VAL("no code from a part of its record", !index.codes);
		TEST_ASSERT_VAL("written", write(dump.fd, (const u8 *)&file + i, 1) == 1);
		jit_dump__read(&dump, &index);
	}

	code = jit_index__find(&index, 0x1003, /*time=*/0);
	TEST_ASSERT_VAL("its name", code && !strcmp(code->symbol, "fit"));
	TEST_ASSERT_VAL("its bytes", !memcmp(code->bytes, file.bytes, sizeof(file.bytes)));
	jit_dump__close(&dump);
	jit_index__exit(&index);
	return TEST_OK;
}

DEFINE_SUITE("Generated code: a jitdump that is still being written", jit_dump);
