/* SPDX-License-Identifier: GPL-2.0 */
/* A function's basic blocks and loops, and the arithmetic in them, from its code alone. */
#ifndef __PERF_SIMD_LOOPS_H
#define __PERF_SIMD_LOOPS_H

#include "insn.h"

#define NO_LOOP	(-1)

/* The arithmetic of some code. All is 0 if it has none in vector or x87 registers. */
struct simd_work {
	u16 width;
	u8 isa;
	/* As in struct lane_type */
	char kind;
	u8 bits;
	/* Some of its values cannot be judged. */
	bool opaque;
	/* It divides in all lanes, and may then drop those that a condition rules out. */
	bool speculates;
};

struct simd_bb {
	/* From the start of the function */
	u32 start;
	/* The innermost loop that it is in */
	int loop;
	/* The vector loop whose exit leads here before any other loop does */
	int after;
	struct simd_work work;
	u8 last_length;
	/* Its last instruction decides whether its loop goes on. */
	bool decides:1;
	/* It does not decode, or may be no code. */
	bool unknown:1;
};

struct simd_loop {
	u32 header;
	int parent;
	/* Without those of its inner loops */
	u32 nr_blocks;
	struct simd_work work;
};

struct simd_graph {
	/* After the last block comes one that marks its end. */
	struct simd_bb *blocks;
	struct simd_loop *loops;
	u32 nr_blocks, nr_loops;
	/* Nothing jumps into the middle of a block, as a cold part or an unread table may. */
	bool closed;
};

/* A function's code. Offsets count from its start. */
struct simd_text {
	const u8 *bytes;
	u32 size;
	u64 address;
	bool is_64_bit;
	/* For jump tables. It returns NULL for what is not in the file. */
	const u8 *(*data_at)(const struct simd_text *text, u64 address, u64 size);
	bool (*never_returns)(const struct simd_text *text, s64 offset);
};

int simd_graph__build(struct simd_graph *graph, const struct simd_text *text);
void simd_graph__exit(struct simd_graph *graph);
u32 simd_graph__block_at(const struct simd_graph *graph, u32 offset);

/* Keep the wider of the two, and the newer extension. */
void simd_work__merge(struct simd_work *work, const struct simd_work *more);

#endif /* __PERF_SIMD_LOOPS_H */
