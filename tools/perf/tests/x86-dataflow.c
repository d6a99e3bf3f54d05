// SPDX-License-Identifier: GPL-2.0
/* What the registers hold in a loop. */
#include "x86-dataflow.h"

/*
 *	xor	%eax, %eax
 * 1:	addsd	(%rdi,%rax,8), %xmm0
 *	addsd	8(%rdi,%rax,8), %xmm0
 *	add	$2, %rax
 *	cmp	%rsi, %rax
 *	jl	1b
 *	ret
 */
static const u8 bytes[] = {
	0x31, 0xc0, 0xf2, 0x0f, 0x58, 0x04, 0xc7, 0xf2, 0x0f, 0x58, 0x44, 0xc7, 0x08,
	0x48, 0x83, 0xc0, 0x02, 0x48, 0x39, 0xf0, 0x7c, 0xec, 0xc3,
};

int x86_flow_test__run(int (*check)(struct x86_dataflow *flow))
{
	const struct x86_code code = { bytes, 0x1000, sizeof(bytes), true };
	struct x86_image no_image = { .elf = NULL };
	const bool is_hot[4] = { [1] = true };
	struct x86_dataflow flow;
	struct x86_loops loops;
	struct x86_cfg cfg;
	int result;

	TEST_ASSERT_VAL("blocks", !x86_cfg__build(&cfg, &code, &no_image, NULL));
	TEST_ASSERT_VAL("loops", !x86_loops__find(&loops, &cfg));
	TEST_ASSERT_VAL("flow", !x86_dataflow__build(&flow, &code, &cfg, &loops, is_hot));
	result = check(&flow);

	x86_dataflow__exit(&flow);
	x86_loops__exit(&loops);
	x86_cfg__exit(&cfg);
	return result;
}

static int check_cells(struct x86_dataflow *flow)
{
	const struct x86_unknown *counter, *array;
	struct x86_cursor cursor;
	const struct x86_sum *cells = cursor.state.cells;

	TEST_ASSERT_VAL("loop", x86_cursor__start(&cursor, flow, 1));
	TEST_ASSERT_VAL("unknowns", cells[X86_AX].nr == 1 && cells[X86_DI].nr == 1);
	counter = x86_dataflow__unknown(flow, cells[X86_AX].terms->unknown);
	array = x86_dataflow__unknown(flow, cells[X86_DI].terms->unknown);

	TEST_ASSERT_VAL("from 0", counter->origin == X86_FROM_ROUND &&
			x86_sum__is_zero(&counter->a));
	TEST_ASSERT_VAL("by 2", counter->knows_next && counter->b.constant == 2);
	TEST_ASSERT_VAL("argument", array->origin == X86_FROM_CALLER);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 code: data flow", x86_dataflow, x86_flow_test__run(check_cells));
