// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "round.h"

/* How many unknowns deep a value is followed back to what it was made of */
#define MAX_DEPTH	4
#define MAX_BLOCKS	64

static bool advance_of_sum(const struct x86_round *round, const struct x86_sum *sum,
			   struct x86_sum *advance, int depth);

static bool is_made_in_loop(const struct x86_round *round, u32 number)
{
	const struct x86_unknown *unknown = x86_dataflow__unknown(round->flow, number);

	return !unknown->is_before_loop &&
	       round->flow->loops->of_block[unknown->block] == round->loop;
}

static bool stays(const struct x86_round *round, const struct x86_sum *sum, int depth)
{
	struct x86_sum advance;

	return advance_of_sum(round, sum, &advance, depth) && x86_sum__is_zero(&advance);
}

/*
 * A counter or a pointer is a cell that starts each round with its last value plus the same step.
 */
static bool advance_of_cell(const struct x86_round *round, u32 number, struct x86_sum *advance,
			    int depth)
{
	const struct x86_unknown *unknown = x86_dataflow__unknown(round->flow, number);

	for (u32 half = 0; unknown->knows_next && half <= X86_LOW_HALF; half++) {
		struct x86_sum own = x86_sum__of_unknown((number & ~X86_LOW_HALF) | half);

		*advance = unknown->b;
		if (x86_sum__add(advance, &own, -1) && stays(round, advance, depth))
			return true;
	}

	/* The cell may trail another one: it gets the value that the other had in this round. */
	return unknown->knows_next && unknown->b.nr == 1 &&
	       unknown->b.terms->unknown >> 1 != number >> 1 &&
	       x86_dataflow__unknown(round->flow, unknown->b.terms->unknown)->origin ==
		       X86_FROM_ROUND &&
	       advance_of_sum(round, &unknown->b, advance, depth) && !x86_sum__is_zero(advance);
}

/* Rounding does not disturb a number that advances by a multiple of the divisor. */
static bool advance_of_rounded(const struct x86_round *round, const struct x86_unknown *unknown,
			       struct x86_sum *advance, int depth)
{
	if (!advance_of_sum(round, &unknown->a, advance, depth) || advance->nr ||
	    advance->constant % (s64)unknown->divisor)
		return false;

	if (unknown->origin == X86_FROM_QUOTIENT)
		advance->constant /= (s64)unknown->divisor;
	else if (unknown->origin == X86_FROM_REMAINDER)
		advance->constant = 0;
	return true;
}

static bool advance_of_product(const struct x86_round *round, const struct x86_sum *moving,
			       const struct x86_sum *fixed, struct x86_sum *advance, int depth)
{
	struct x86_sum step;

	*advance = x86_sum__of_constant(0);
	return stays(round, fixed, depth) && advance_of_sum(round, moving, &step, depth) &&
	       !step.nr && x86_sum__add(advance, fixed, step.constant);
}

static bool advance_of_unknown(const struct x86_round *round, u32 number, struct x86_sum *advance,
			       int depth)
{
	const struct x86_unknown *unknown = x86_dataflow__unknown(round->flow, number);

	*advance = x86_sum__of_constant(0);
	if (!is_made_in_loop(round, number))
		return true;
	if (!depth--)
		return false;

	switch (unknown->origin) {
	case X86_FROM_ROUND:
		return advance_of_cell(round, number, advance, depth);
	case X86_FROM_PRODUCT:
		return advance_of_product(round, &unknown->a, &unknown->b, advance, depth) ||
		       advance_of_product(round, &unknown->b, &unknown->a, advance, depth);
	case X86_FROM_LOAD:
		/* A compiler loads a bound or a pointer anew if a store might have changed it. */
		x86_round__for_each_step(round, step) {
			if (step->insn.memory.is_written &&
			    x86_sum__equal(&step->address, &unknown->a))
				return false;
		}
		return stays(round, &unknown->a, depth);
	case X86_FROM_QUOTIENT:
	case X86_FROM_MULTIPLE:
	case X86_FROM_REMAINDER:
		return advance_of_rounded(round, unknown, advance, depth);
	case X86_FROM_ANYTHING:
	case X86_FROM_CALLER:
	case X86_FROM_MERGE:
	default:
		return false;
	}
}

static bool advance_of_sum(const struct x86_round *round, const struct x86_sum *sum,
			   struct x86_sum *advance, int depth)
{
	struct x86_sum total = x86_sum__of_constant(0), part;

	x86_sum__for_each_term(sum, term) {
		if (!advance_of_unknown(round, term->unknown, &part, depth))
			return false;
		if (term->unknown & X86_LOW_HALF)
			part = x86_sum__low_half(&part);
		if (!x86_sum__add(&total, &part, term->factor))
			return false;
	}
	*advance = total;
	return true;
}

bool x86_round__advance(const struct x86_round *round, const struct x86_sum *sum,
			struct x86_sum *advance)
{
	return advance_of_sum(round, sum, advance, MAX_DEPTH);
}

/* Replace the cells' values in this round with those that they had in the first. */
static bool in_first_round(const struct x86_round *round, const struct x86_sum *sum,
			   struct x86_sum *first)
{
	*first = x86_sum__of_constant(sum->constant);
	x86_sum__for_each_term(sum, term) {
		const struct x86_unknown *unknown =
			x86_dataflow__unknown(round->flow, term->unknown);
		struct x86_sum part = x86_sum__of_unknown(term->unknown);

		if (is_made_in_loop(round, term->unknown) && unknown->origin == X86_FROM_ROUND)
			part = term->unknown & X86_LOW_HALF ? x86_sum__low_half(&unknown->a) :
							      unknown->a;
		else if (!stays(round, &part, MAX_DEPTH))
			return false;
		if (!x86_sum__add(first, &part, term->factor))
			return false;
	}
	return true;
}

static enum x86_condition opposite(enum x86_condition condition)
{
	static const enum x86_condition opposites[] = {
		[X86_IF_EQUAL] = X86_IF_NOT_EQUAL,	[X86_IF_NOT_EQUAL] = X86_IF_EQUAL,
		[X86_IF_LESS] = X86_IF_NOT_LESS,	[X86_IF_NOT_LESS] = X86_IF_LESS,
		[X86_IF_GREATER] = X86_IF_NOT_GREATER,	[X86_IF_NOT_GREATER] = X86_IF_GREATER,
	};

	return opposites[condition];
}

/* The cursor is at the last instruction of a block. Note if that branches, or leaves the loop. */
static void note_branch(struct x86_round *round, const struct x86_cursor *cursor)
{
	const struct x86_dataflow *flow = round->flow;
	const struct x86_cfg *cfg = flow->cfg;
	int inside = 0, outside = 0;

	x86_cfg__for_each_edge(cfg, cursor->block, edge) {
		if (flow->loops->of_block[*edge] == round->loop)
			inside++;
		else if (!cfg->blocks[*edge].is_dead_end)
			outside++;
	}
	round->nr_branches += inside > 1;
	round->nr_exits += outside;
	if (!outside)
		return;

	round->is_counted = cursor->has_compared && cursor->insn.flow == X86_FLOW_BRANCH;
	round->counter.now = cursor->compared;
	round->counter.condition = cursor->insn.condition;
	if (flow->loops->of_block[cursor->block + 1] == round->loop)
		round->counter.condition = opposite(cursor->insn.condition);
	round->exit_step = round->nr_steps - 1;
}

static int add_block(struct x86_round *round, u32 block)
{
	struct x86_cursor cursor;

	x86_dataflow__for_each_insn(round->flow, block, &cursor) {
		struct x86_step *step = &round->steps[round->nr_steps];
		const struct x86_insn *insn = &cursor.insn;

		if (insn->op == X86_OP_NOP)
			continue;
		if (round->nr_steps++ == X86_MAX_ROUND_INSNS)
			return -EINVAL;

		*step = (struct x86_step) { *insn, block, .movement = X86_NO_ACCESS };
		if ((insn->memory.is_read || insn->memory.is_written) &&
		    insn->flow == X86_FLOW_NEXT) {
			bool has_address = x86_cursor__address(&cursor, &step->address);

			step->movement = has_address ? X86_ADVANCES : X86_IS_IRREGULAR;
			if (insn->memory.base == X86_SP && insn->memory.index == X86_NO_REG)
				step->movement = X86_STAYS;
		}
		if (x86_insn__jumps(insn))
			note_branch(round, &cursor);
	}
	return 0;
}

static bool depends_on_load(const struct x86_round *round, const struct x86_sum *sum)
{
	x86_sum__for_each_term(sum, term) {
		struct x86_sum part = x86_sum__of_unknown(term->unknown), advance;

		if (x86_dataflow__unknown(round->flow, term->unknown)->is_from_memory &&
		    !x86_round__advance(round, &part, &advance))
			return true;
	}
	return false;
}

static void find_movements(struct x86_round *round)
{
	u32 written = 0;

	x86_round__for_each_step(round, step)
		written |= step->insn.vector.writes;

	for (struct x86_step *step = round->steps; step < round->steps + round->nr_steps; step++) {
		const struct x86_vector_use *use = &step->insn.vector;

		if (step->movement != X86_ADVANCES)
			continue;

		if (use->operation == X86_GATHERS && (written >> use->indices.nr & 1))
			step->movement = X86_IS_INDIRECT;
		else if (!x86_round__advance(round, &step->address, &step->advance))
			step->movement = depends_on_load(round, &step->address) ? X86_IS_INDIRECT :
										  X86_IS_IRREGULAR;
		else if (x86_sum__is_zero(&step->advance))
			step->movement = X86_STAYS;
	}
}

/* Without optimization, a loop tests its counter first and does its work afterwards. */
static bool tests_at_top(const struct x86_round *round)
{
	bool works_afterwards = false;

	for (int i = 0; i < round->nr_steps; i++) {
		const struct x86_step *step = &round->steps[i];

		if (step->movement < X86_ADVANCES && !step->insn.vector.arithmetic &&
		    step->insn.flow != X86_FLOW_CALL)
			continue;
		if (i < round->exit_step)
			return false;
		works_afterwards = true;
	}
	return works_afterwards;
}

static void find_counter(struct x86_round *round)
{
	struct x86_counter *counter = &round->counter;

	round->is_counted = round->is_counted && round->nr_exits == 1 &&
			    counter->condition != X86_IF_OTHER &&
			    counter->condition != X86_IF_EQUAL &&
			    x86_round__advance(round, &counter->now, &counter->advance) &&
			    !x86_sum__is_zero(&counter->advance) &&
			    in_first_round(round, &counter->now, &counter->first);
	counter->is_at_top = tests_at_top(round);
}

/* The loop's next block in x86_dataflow__order() after the position @last, or -1 */
static int next_block(const struct x86_round *round, s64 last)
{
	const struct x86_loop *loop = &round->flow->loops->loops[round->loop];
	s64 best_order = ~0U;
	int best = -1;

	for (u32 i = 0; i < loop->nr_blocks; i++) {
		s64 order = x86_dataflow__order(round->flow, loop->blocks[i]);

		if (order > last && order < best_order) {
			best_order = order;
			best = loop->blocks[i];
		}
	}
	return best;
}

/* A loop may count down in one register and up in another, and only the two tell its length. */
static void find_identities(struct x86_round *round)
{
	const struct x86_counter *counter = &round->counter;
	struct x86_sum done = counter->now;
	struct x86_cursor cursor;

	if (!round->is_counted || counter->advance.nr ||
	    !x86_sum__add(&done, &counter->first, -1) ||
	    !x86_cursor__start(&cursor, round->flow, round->flow->loops->loops[round->loop].header))
		return;

	for (int cell = 0; cell < X86_NR_GPRS && round->nr_identities < X86_MAX_IDENTITIES;
	     cell++) {
		struct x86_sum own = cursor.state.cells[cell], identity = x86_sum__of_constant(0);
		const struct x86_unknown *unknown;
		struct x86_sum start, step;

		if (own.nr != 1 || !is_made_in_loop(round, own.terms->unknown))
			continue;

		unknown = x86_dataflow__unknown(round->flow, own.terms->unknown);
		start = unknown->a;
		step = unknown->b;
		if (cursor.state.narrow >> cell & 1) {
			own = x86_sum__low_half(&own);
			start = x86_sum__low_half(&start);
			step = x86_sum__low_half(&step);
		}

		if (unknown->origin == X86_FROM_ROUND && unknown->knows_next &&
		    x86_sum__add(&step, &own, -1) && !step.nr && x86_sum__add(&own, &start, -1) &&
		    x86_sum__add(&identity, &own, counter->advance.constant) &&
		    x86_sum__add(&identity, &done, -step.constant) && identity.nr)
			round->identities[round->nr_identities++] = identity;
	}
}

int x86_round__build(struct x86_round *round, struct x86_dataflow *flow, int nr)
{
	const struct x86_loop *loop = &flow->loops->loops[nr];
	u64 size = 0;
	int err = 0;

	*round = (struct x86_round) { .flow = flow, .loop = nr };
	if (loop->has_inner_loops || loop->nr_blocks > MAX_BLOCKS)
		return -EINVAL;

	for (u32 i = 0; i < loop->nr_blocks; i++)
		size += x86_cfg__end(flow->cfg, loop->blocks[i]) -
			x86_cfg__start(flow->cfg, loop->blocks[i]);
	round->steps = reallocarray(NULL, min_t(u64, size, X86_MAX_ROUND_INSNS) + 1,
				    sizeof(*round->steps));
	if (!round->steps)
		return -ENOMEM;

	for (int block = next_block(round, -1); block >= 0 && !err;
	     block = next_block(round, x86_dataflow__order(flow, block)))
		err = add_block(round, block);
	if (err || !round->nr_steps) {
		x86_round__exit(round);
		return -EINVAL;
	}

	find_movements(round);
	find_counter(round);
	find_identities(round);
	return 0;
}

void x86_round__exit(struct x86_round *round)
{
	zfree(&round->steps);
	round->nr_steps = 0;
}

bool x86_step__same_array(const struct x86_step *a, const struct x86_step *b)
{
	/* Two static arrays are also a constant apart, but further than unrolled accesses are. */
	u64 difference = (u64)a->address.constant - b->address.constant;
	u64 distance = min(difference, -difference);

	return a->movement == X86_ADVANCES && b->movement == X86_ADVANCES &&
	       x86_sum__same_terms(&a->address, &b->address) &&
	       (a->advance.nr ||
		distance <= 2 * min_t(u64, llabs(a->advance.constant), INT_MAX) + 64);
}
