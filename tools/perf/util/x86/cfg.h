/* SPDX-License-Identifier: GPL-2.0 */
/* The basic blocks of a function, and the edges between them. */
#ifndef __PERF_X86_CFG_H
#define __PERF_X86_CFG_H

#include "image.h"

struct x86_block {
	/* The offset from the start of the function */
	u32 start;
	/* Its edges are those of x86_cfg.edges from here up to the next block's first one. */
	u32 first_edge;
	u8 last_length;
	/* It does not decode, or it may be no code at all. */
	bool is_unknown:1;
	/* A path of known edges leads to it from the function's entry. */
	bool is_reachable:1;
	/* It ends with a jump through a table that was read. */
	bool is_switch:1;
	/* It ends the program or throws, so it is no ordinary way out of a loop. */
	bool is_dead_end:1;
};

/*
 * One extra block follows the last real one. It stands for the targets of the indirect jumps
 * whose tables could not be read. Its start is the function's size.
 */
struct x86_cfg {
	u64 address;
	struct x86_block *blocks;
	u32 nr_blocks;
	u32 *edges;
	/* All jump targets are known: no indirect jump, cold part or code that does not decode. */
	bool is_closed;
};

/* x86_cfg__build() shows each instruction to @visit, so that no caller need decode them again. */
struct x86_visitor {
	void (*visit)(struct x86_visitor *visitor, const struct x86_insn *skimmed);
};

/*
 * @code is one function. @image has its jump tables and the names of its callees,
 * and may be empty. @visitor may be NULL.
 */
int x86_cfg__build(struct x86_cfg *cfg, const struct x86_code *code, struct x86_image *image,
		   struct x86_visitor *visitor);
void x86_cfg__exit(struct x86_cfg *cfg);
u32 x86_cfg__block_at(const struct x86_cfg *cfg, u64 address);

static inline u64 x86_cfg__start(const struct x86_cfg *cfg, u32 block)
{
	return cfg->address + cfg->blocks[block].start;
}

static inline u64 x86_cfg__end(const struct x86_cfg *cfg, u32 block)
{
	return x86_cfg__start(cfg, block + 1);
}

/* The address of the block's last instruction */
static inline u64 x86_cfg__last(const struct x86_cfg *cfg, u32 block)
{
	return x86_cfg__end(cfg, block) - cfg->blocks[block].last_length;
}

/* @edge points at the number of each block that may follow @block. */
#define x86_cfg__for_each_edge(cfg, block, edge)				\
	for (const u32 *edge = (cfg)->edges + (cfg)->blocks[block].first_edge;	\
	     edge < (cfg)->edges + (cfg)->blocks[(block) + 1].first_edge; edge++)

#endif /* __PERF_X86_CFG_H */
