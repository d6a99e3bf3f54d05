/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One round of an innermost loop: the memory that it touches, and what decides if another follows.
 */
#ifndef __PERF_X86_ROUND_H
#define __PERF_X86_ROUND_H

#include "dataflow.h"

/* A longer loop is not analysed. */
#define X86_MAX_ROUND_INSNS	1024
#define X86_MAX_IDENTITIES	8

/* One instruction of the round */
struct x86_step {
	struct x86_insn insn;
	u32 block;
	/* How its operand in memory moves from one round to the next */
	enum x86_movement {
		X86_NO_ACCESS,
		X86_STAYS,
		/* By @advance, which is the same in each round */
		X86_ADVANCES,
		/* It depends on what the round has loaded, as in a[index[i]]. */
		X86_IS_INDIRECT,
		X86_IS_IRREGULAR,
	} movement;
	struct x86_sum address, advance;
};

/* The comparison that ends a counted loop. It compares @now with zero. */
struct x86_counter {
	/* In this round and in the first one, and what each round adds */
	struct x86_sum now, first, advance;
	/* The loop goes on while this condition holds. */
	enum x86_condition condition;
	/* The comparison comes before the loop's work, so the last one starts no round. */
	bool is_at_top;
};

struct x86_round {
	struct x86_dataflow *flow;
	int loop;
	/* In an order in which they can run. Where the loop branches, both ways are there. */
	struct x86_step *steps;
	int nr_steps;
	/*
	 * The ways out of the loop, less those to abort() and the like, and the branches within it
	 */
	int nr_exits, nr_branches;
	/* The step that decides the last of those exits */
	int exit_step;
	bool is_counted;
	struct x86_counter counter;
	/*
	 * These sums are always 0. Each says that another cell has done as many rounds as the
	 * counter.
	 */
	struct x86_sum identities[X86_MAX_IDENTITIES];
	int nr_identities;
};

#define x86_round__for_each_step(round, step)						\
	for (const struct x86_step *step = (round)->steps;				\
	     step < (round)->steps + (round)->nr_steps; step++)

/* Return -EINVAL for a loop that has inner loops, is too long, or is not reached. */
int x86_round__build(struct x86_round *round, struct x86_dataflow *flow, int loop);
void x86_round__exit(struct x86_round *round);
/* What @sum gains from one round to the next. Return false unless that is always the same. */
bool x86_round__advance(const struct x86_round *round, const struct x86_sum *sum,
			struct x86_sum *advance);
/* Do the two steps go through the same array, at a fixed distance from each other? */
bool x86_step__same_array(const struct x86_step *a, const struct x86_step *b);

#endif /* __PERF_X86_ROUND_H */
