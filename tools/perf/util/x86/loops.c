// SPDX-License-Identifier: GPL-2.0
/*
 * Find a function's loops, and how they nest, in one depth-first search. The method
 * is that of Wei, Mao, Zou and Chen, "A New Algorithm for Identifying Loops in
 * Decompilation" (SAS 2007). It also copes with loops that have several entries.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "loops.h"

#define NONE		(~0U)
/* No compiler nests loops more deeply. */
#define MAX_NESTING	64

/* What the search knows of a block */
struct node {
	/* The header of the innermost loop around it. For a header, that of the next outer loop. */
	u32 header;
	/* Its position on the search's current path, from 1. It is 0 when not on that path. */
	u32 depth;
	/* The block before it on the path, and the next of its own edges to follow */
	u32 from, edge;
	bool seen, is_header;
};

/* Put @header into the chain of headers around @block, which is ordered by depth. */
static void add_header(struct node *nodes, u32 block, u32 header)
{
	for (int i = 0; header != NONE && block != header && i < MAX_NESTING; i++) {
		u32 inner = nodes[block].header;

		if (inner == NONE || nodes[inner].depth < nodes[header].depth) {
			nodes[block].header = header;
			block = header;
			header = inner;
		} else {
			block = inner;
		}
	}
}

/* An edge from @block leads to @target, which the search has seen before. */
static void meet_again(struct node *nodes, u32 block, u32 target)
{
	u32 header = nodes[target].header;

	if (nodes[target].depth) {
		nodes[target].is_header = true;
		add_header(nodes, block, target);
		return;
	}

	/* If a loop around @target has its header on the path, then @block is in that loop too. */
	for (int i = 0; header != NONE && i < MAX_NESTING; i++, header = nodes[header].header) {
		if (nodes[header].depth) {
			add_header(nodes, block, header);
			return;
		}
	}
}

static void enter(struct node *nodes, const struct x86_cfg *cfg, u32 block, u32 from)
{
	nodes[block] = (struct node) {
		.header = NONE,
		.depth	= from == NONE ? 1 : nodes[from].depth + 1,
		.from	= from,
		.edge	= cfg->blocks[block].first_edge,
		.seen	= true,
	};
}

static void search(struct node *nodes, const struct x86_cfg *cfg, u32 block)
{
	enter(nodes, cfg, block, NONE);
	while (block != NONE) {
		struct node *node = &nodes[block];
		u32 target;

		if (node->edge == cfg->blocks[block + 1].first_edge) {
			node->depth = 0;
			block = node->from;
			if (block != NONE)
				add_header(nodes, block, node->header);
			continue;
		}

		target = cfg->edges[node->edge++];
		if (nodes[target].seen) {
			meet_again(nodes, block, target);
		} else {
			enter(nodes, cfg, target, block);
			block = target;
		}
	}
}

static void search_all(struct node *nodes, const struct x86_cfg *cfg)
{
	for (u32 i = 0; i <= cfg->nr_blocks; i++) {
		if (nodes[i].seen)
			continue;
		if (i && cfg->blocks[i].is_unknown)
			nodes[i].header = NONE;
		else
			search(nodes, cfg, i);
	}
}

static void limit_nesting(struct x86_loops *loops)
{
	for (u32 i = 0; i < loops->nr; i++) {
		int depth = 0;

		for (int loop = i; loop != X86_NO_LOOP && depth < MAX_NESTING; depth++)
			loop = loops->loops[loop].parent;
		if (depth == MAX_NESTING)
			loops->loops[i].parent = X86_NO_LOOP;
		if (loops->loops[i].parent != X86_NO_LOOP)
			loops->loops[loops->loops[i].parent].has_inner_loops = true;
	}
}

static int number_loops(struct x86_loops *loops, const struct node *nodes, u32 nr_blocks)
{
	for (u32 i = 0; i <= nr_blocks; i++)
		loops->of_block[i] = nodes[i].is_header ? (int)loops->nr++ : X86_NO_LOOP;

	loops->loops = calloc(loops->nr + 1, sizeof(*loops->loops));
	if (!loops->loops)
		return -ENOMEM;

	for (u32 i = 0; i <= nr_blocks; i++) {
		u32 header = nodes[i].header;
		int outer = header == NONE ? X86_NO_LOOP : loops->of_block[header];

		if (nodes[i].is_header)
			loops->loops[loops->of_block[i]] = (struct x86_loop) { i, .parent = outer };
		else
			loops->of_block[i] = outer;
	}
	limit_nesting(loops);
	return 0;
}

static int list_members(struct x86_loops *loops, u32 nr_blocks)
{
	u32 nr = 0;

	for (u32 i = 0; i < nr_blocks; i++) {
		if (loops->of_block[i] != X86_NO_LOOP) {
			loops->loops[loops->of_block[i]].nr_blocks++;
			nr++;
		}
	}
	loops->members = calloc(nr + 1, sizeof(*loops->members));
	if (!loops->members)
		return -ENOMEM;

	nr = 0;
	for (struct x86_loop *loop = loops->loops; loop < loops->loops + loops->nr; loop++) {
		loop->blocks = loops->members + nr;
		nr += loop->nr_blocks;
		loop->nr_blocks = 0;
	}
	for (u32 i = 0; i < nr_blocks; i++) {
		struct x86_loop *loop;

		if (loops->of_block[i] == X86_NO_LOOP)
			continue;
		loop = &loops->loops[loops->of_block[i]];
		loops->members[loop->blocks - loops->members + loop->nr_blocks++] = i;
	}
	return 0;
}

int x86_loops__find(struct x86_loops *loops, const struct x86_cfg *cfg)
{
	struct node *nodes = calloc(cfg->nr_blocks + 1, sizeof(*nodes));
	int err = -ENOMEM;

	*loops = (struct x86_loops) { .of_block = calloc(cfg->nr_blocks + 1, sizeof(int)) };
	if (nodes && loops->of_block) {
		search_all(nodes, cfg);
		err = number_loops(loops, nodes, cfg->nr_blocks);
	}
	if (!err)
		err = list_members(loops, cfg->nr_blocks);

	free(nodes);
	if (err)
		x86_loops__exit(loops);
	return err;
}

void x86_loops__exit(struct x86_loops *loops)
{
	free(loops->loops);
	free(loops->of_block);
	free(loops->members);
	*loops = (struct x86_loops) { .nr = 0 };
}

bool x86_loops__has_block(const struct x86_loops *loops, int loop, u32 block)
{
	int inner = loops->of_block[block];

	while (inner != X86_NO_LOOP && inner != loop)
		inner = loops->loops[inner].parent;
	return inner == loop;
}

bool x86_loops__is_exit(const struct x86_loops *loops, const struct x86_cfg *cfg, u32 block)
{
	x86_cfg__for_each_edge(cfg, block, edge) {
		if (!x86_loops__has_block(loops, loops->of_block[block], *edge))
			return true;
	}
	return false;
}
