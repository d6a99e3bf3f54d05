/* SPDX-License-Identifier: GPL-2.0 */
/* The loops of a function, and how they nest. */
#ifndef __PERF_X86_LOOPS_H
#define __PERF_X86_LOOPS_H

#include "cfg.h"

#define X86_NO_LOOP	(-1)

struct x86_loop {
	/* The block that each round starts with */
	u32 header;
	/* The loop around it. The nesting is at most 64 deep, so a user may recurse. */
	int parent;
	bool has_inner_loops;
	/* Its own blocks, without those of its inner loops, in the order of their addresses */
	const u32 *blocks;
	u32 nr_blocks;
};

struct x86_loops {
	struct x86_loop *loops;
	u32 nr;
	/* The innermost loop of each block */
	int *of_block;
	/* The memory behind each loop's list of blocks */
	u32 *members;
};

int x86_loops__find(struct x86_loops *loops, const struct x86_cfg *cfg);
void x86_loops__exit(struct x86_loops *loops);
/* Is @block in @loop, or in one of its inner loops? */
bool x86_loops__has_block(const struct x86_loops *loops, int loop, u32 block);
/* Can the last instruction of @block leave the block's innermost loop? */
bool x86_loops__is_exit(const struct x86_loops *loops, const struct x86_cfg *cfg, u32 block);

#endif /* __PERF_X86_LOOPS_H */
