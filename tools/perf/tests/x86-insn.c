// SPDX-License-Identifier: GPL-2.0
/* The facts of one instruction. */
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "x86/insn.h"

static int test__x86_insn(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* add $2, 8(%rdi,%rax,4); jne .-5 */
	static const u8 bytes[] = { 0x83, 0x44, 0x87, 0x08, 0x02, 0x75, 0xf9 };
	const struct x86_code code = { bytes, 0x1000, sizeof(bytes), true };
	const u64 gprs[X86_NR_GPRS] = { [X86_AX] = 3, [X86_DI] = 100 };
	struct x86_insn insn;

	TEST_ASSERT_VAL("add", x86_insn__decode(&insn, &code, 0x1000) && insn.op == X86_OP_ADD);
	TEST_ASSERT_VAL("address", x86_insn__memory_address(&insn, gprs) == 120);
	TEST_ASSERT_VAL("access", insn.memory.is_written && insn.memory.size == 4);
	TEST_ASSERT_VAL("jne", x86_insn__decode(&insn, &code, 0x1005) && insn.target == 0x1000);
	TEST_ASSERT_VAL("end", !x86_insn__decode(&insn, &code, 0x1007));
	return TEST_OK;
}

DEFINE_SUITE("x86 code: instructions", x86_insn);
