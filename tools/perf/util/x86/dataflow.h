/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each general register holds at each instruction of a function, as a sum of unknowns.
 * Two registers whose sums share an unknown have related values, so a sample of one tells
 * of the other.
 */
#ifndef __PERF_X86_DATAFLOW_H
#define __PERF_X86_DATAFLOW_H

#include "loops.h"
#include "sum.h"

/* A cell is a general register, or one of the stack slots that are followed like registers. */
#define X86_MAX_SLOTS	24
#define X86_NR_CELLS	(X86_NR_GPRS + X86_MAX_SLOTS)

/*
 * An unknown is a value that is no sum of other values, such as the result of a load. This
 * tells where it is made. In a loop, it stands for the latest value made there.
 */
struct x86_unknown {
	enum x86_origin {
		X86_FROM_ANYTHING,
		/* The value of a cell when the function starts */
		X86_FROM_CALLER,
		/* The memory at the address @a */
		X86_FROM_LOAD,
		/* @a or @b, by the path that was taken. With @has_more_paths, perhaps neither. */
		X86_FROM_MERGE,
		/*
		 * The value of a cell as a round of a loop starts: first @a, and in the next round
		 * @b
		 */
		X86_FROM_ROUND,
		/* @a times @b */
		X86_FROM_PRODUCT,
		/*
		 * @a divided by @divisor, @a rounded down to a multiple of that, and the remainder
		 */
		X86_FROM_QUOTIENT,
		X86_FROM_MULTIPLE,
		X86_FROM_REMAINDER,
	} origin;
	u32 block;
	struct x86_sum a, b;
	u64 divisor;
	bool has_more_paths;
	/* @block is the header of a loop, and the value was made before the first round. */
	bool is_before_loop;
	/* For X86_FROM_ROUND: @b is the same on each path through the loop. */
	bool knows_next;
	/* The value is loaded in the loop that has @block, or is computed from one that is. */
	bool is_from_memory;
};

struct x86_state {
	struct x86_sum cells[X86_NR_CELLS];
	/* A bit for each cell of which only the low 32 bits are meant */
	u64 narrow;
};

struct x86_dataflow {
	struct x86_code code;
	const struct x86_cfg *cfg;
	const struct x86_loops *loops;

	/* Each slot is at a fixed distance from SP or BP. */
	struct x86_memory slots[X86_MAX_SLOTS];
	int nr_slots;
	struct x86_unknown *unknowns;
	u32 nr_unknowns, room;
	struct x86_block_flow *blocks;
};

/* @code is the whole function. The slots that the blocks marked in @is_hot use come first. */
int x86_dataflow__build(struct x86_dataflow *flow, const struct x86_code *code,
			const struct x86_cfg *cfg, const struct x86_loops *loops,
			const bool *is_hot);
void x86_dataflow__exit(struct x86_dataflow *flow);

static inline const struct x86_unknown *x86_dataflow__unknown(const struct x86_dataflow *flow,
							      u32 number)
{
	return &flow->unknowns[number >> 1];
}

/* The position of @block in an order where each block comes after those that lead to it */
u32 x86_dataflow__order(const struct x86_dataflow *flow, u32 block);

/* A walk through the instructions of one block */
struct x86_cursor {
	struct x86_dataflow *flow;
	u32 block, next_unknown;
	/* The current instruction, and the state before it */
	struct x86_insn insn;
	struct x86_state state;
	/* The number that the last instruction to set the flags has compared with zero */
	struct x86_sum compared;
	bool has_compared;
};

/* Return false if no path leads to the block. */
bool x86_cursor__start(struct x86_cursor *cursor, struct x86_dataflow *flow, u32 block);
/* Run the current instruction, and get the next. Return false at the end of the block. */
bool x86_cursor__next(struct x86_cursor *cursor);
/* The address of the current instruction's operand in memory, less a gather's index */
bool x86_cursor__address(const struct x86_cursor *cursor, struct x86_sum *address);

#define x86_dataflow__for_each_insn(flow, block, cursor)			\
	for (bool more__ = x86_cursor__start(cursor, flow, block); more__;	\
	     more__ = x86_cursor__next(cursor))

#endif /* __PERF_X86_DATAFLOW_H */
