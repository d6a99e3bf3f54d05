/* SPDX-License-Identifier: GPL-2.0 */
/* What the steps of simd_graph__build() share. */
#ifndef __PERF_SIMD_FLOW_H
#define __PERF_SIMD_FLOW_H

#include "loops.h"

/* The instructions of some code, added up by their roles. */
struct simd_tally {
	/* The widest of each role, and the lanes of all */
	struct simd_work widest[ROLE_FLOAT + 1], scalar;
	u32 lanes[ROLE_FLOAT + 1], scalars;
	bool streams, moves_scalars, opaque, other_unit, divides, selects;
};

void simd_tally__add_insn(struct simd_tally *tally, const struct simd_insn *insn);
void simd_tally__add(struct simd_tally *tally, const struct simd_tally *more);
struct simd_work simd_tally__work(const struct simd_tally *tally);

/*
 * The edges of block i are to[first[i]] up to to[first[i + 1]]. The block that
 * marks the end stands for wherever a jump with an unread table may go.
 */
struct simd_edges {
	u32 *first, *to, nr;
	struct simd_tally *tallies;
};

#define for_each_edge(edges, block, target)					\
	for (u32 e__ = (edges)->first[block];					\
	     e__ < (edges)->first[(block) + 1] && ((target) = (edges)->to[e__], true); e__++)

/* Fill in graph->blocks and @edges. */
int simd_graph__find_blocks(struct simd_graph *graph, struct simd_edges *edges,
			    const struct simd_text *text);

#endif /* __PERF_SIMD_FLOW_H */
