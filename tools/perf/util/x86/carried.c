// SPDX-License-Identifier: GPL-2.0
/*
 * Take each register that the loop writes, and mark its value as the round starts. Pass the
 * mark on through the round's instructions. If the register has it again in the end, then
 * the register depends on itself. A variable in memory counts as one more register.
 */
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "carried.h"

#define MAX_VARIABLES	(64 - X86_NR_REGS)
#define NO_HOLDER	(-1)
/* A load that comes more than this many rounds after its store does not slow the loop. */
#define MAX_DISTANCE	4

/* What has been done to the marked value on its way into some register */
struct chain {
	bool is_marked;
	/* Each operation on it so far may be reordered, as in a sum, a product or a minimum. */
	bool is_reduction;
	bool is_vector;
	/* Its additions of floats, and whether it has multiplied by a float */
	int additions;
	bool products;
};

/* The registers and variables that an instruction reads and writes, with a bit for each */
struct link {
	u64 sources, results;
	/* The sources that it only adds to something else, or only copies */
	u64 addends;
};

struct variables {
	const struct x86_sum *addresses[MAX_VARIABLES];
	int nr;
};

static int variable_of(struct variables *variables, const struct x86_step *step)
{
	int i = 0;

	if (step->movement != X86_STAYS || step->insn.memory.base == X86_IP)
		return NO_HOLDER;

	while (i < variables->nr && !x86_sum__equal(variables->addresses[i], &step->address))
		i++;
	if (i == MAX_VARIABLES)
		return NO_HOLDER;
	if (i == variables->nr)
		variables->addresses[variables->nr++] = &step->address;
	return X86_NR_REGS + i;
}

static void link_vectors(struct link *link, const struct x86_insn *insn, u64 memory)
{
	const struct x86_vector_use *use = &insn->vector;

	for (int i = 0; i < X86_MAX_INPUTS && use->inputs[i].element.kind; i++) {
		u64 source = use->inputs[i].qwords ? BIT_ULL(X86_XMM0 + use->inputs[i].nr) : memory;

		/*
		 * A load of one float writes only a part of its register, but needs nothing of it.
		 */
		if (use->role == X86_ROLE_MOVE && insn->memory.is_read && use->inputs[i].qwords &&
		    use->width == X86_WIDTH_SCALAR)
			continue;

		link->sources |= source;
		if (use->role < X86_ROLE_INTEGER || use->operation == X86_ADDS ||
		    use->operation == X86_COMPARES || use->operation == X86_MULTIPLIES ||
		    use->converts ||
		    (use->operation == X86_MULTIPLIES_AND_ADDS && i == use->special_input))
			link->addends |= source;
	}
	if (use->makes_constant || use->operation == X86_GATHERS)
		link->sources = 0;
}

static bool only_adds(const struct x86_insn *insn)
{
	switch ((int)insn->op) {
	case X86_OP_LEA:
		return insn->memory.scale <= 1;
	case X86_OP_MOVE: case X86_OP_MOVE_SIGNED: case X86_OP_MOVE_UNSIGNED: case X86_OP_MOVE_IF:
	case X86_OP_ADD: case X86_OP_SUBTRACT: case X86_OP_AND: case X86_OP_OR: case X86_OP_XOR:
		return true;
	default:
		return false;
	}
}

static struct link link_of(const struct x86_step *step, struct variables *variables)
{
	const struct x86_insn *insn = &step->insn;
	int variable = variable_of(variables, step);
	u64 memory = variable == NO_HOLDER ? 0 : BIT_ULL(variable), address = 0;
	struct link link = { .results = insn->writes & ~BIT(X86_SP) };

	if (insn->memory.is_written)
		link.results |= memory;
	if (!insn->memory.is_read)
		memory = 0;

	if (insn->flow == X86_FLOW_CALL) {
		link.results = GENMASK_ULL(X86_NR_REGS - 1, 0) & ~X86_CALLEE_SAVED;
	} else if (insn->vector.encoding) {
		link_vectors(&link, insn, memory);
	} else if (insn->op != X86_OP_XOR || insn->operands[0].reg != insn->operands[1].reg) {
		if (insn->memory.is_read)
			address = BIT_ULL(insn->memory.base) | BIT_ULL(insn->memory.index);
		link.sources = insn->reads | memory;
		/* An address that depends on an earlier load, as in a list, is no reduction. */
		if (only_adds(insn))
			link.addends = (insn->reads & ~address) | memory;
	}
	return link;
}

static struct chain follow(const struct x86_round *round, const struct link *links, int holder)
{
	struct chain chains[64] = { };
	bool is_shown = false;

	chains[holder] = (struct chain) { .is_marked = true, .is_reduction = true };
	for (int i = 0; i < round->nr_steps; i++) {
		const struct x86_vector_use *use = &round->steps[i].insn.vector;
		struct chain next = { .is_reduction = true };

		for (u64 left = links[i].sources; left; left &= left - 1) {
			const struct chain *source = &chains[__ffs(left)];

			if (!source->is_marked)
				continue;
			/*
			 * A value that meets itself, as in h + 2 * h, is scaled and not just added
			 * to.
			 */
			next.is_reduction &= source->is_reduction &&
					     (links[i].addends & left & -left) &&
					     (!next.is_marked || use->role == X86_ROLE_MOVE ||
					      round->steps[i].insn.op == X86_OP_MOVE_IF);
			next.is_marked = true;
			next.is_vector |= source->is_vector;
			next.additions = max(next.additions, source->additions);
			next.products |= source->products;
		}

		/*
		 * If a partial sum is stored in an array, it is a result, and its order is fixed.
		 */
		if (next.is_marked && next.additions && round->steps[i].insn.memory.is_written &&
		    round->steps[i].movement != X86_STAYS)
			is_shown = true;

		if (next.is_marked && use->arithmetic && !use->converts) {
			next.is_vector |= use->width >= 128;
			next.products |= use->operation == X86_MULTIPLIES;
			next.additions += use->operation == X86_ADDS ||
					  use->operation == X86_MULTIPLIES_AND_ADDS;
			/*
			 * A product of numbers is a reduction, but one that is mixed with sums is
			 * not.
			 */
			next.is_reduction &= !(next.products && next.additions);
		}
		for (u64 left = links[i].results; left; left &= left - 1)
			chains[__ffs(left)] = next;
	}
	chains[holder].is_reduction &= !is_shown;
	return chains[holder];
}

/* Does a round load what one of the last few rounds has stored, as in a[i] = a[i - 1] + x? */
static bool loads_recent_store(const struct x86_round *round)
{
	x86_round__for_each_step(round, store) {
		s64 advance = store->advance.constant;

		if (!store->insn.memory.is_written || store->advance.nr)
			continue;

		x86_round__for_each_step(round, load) {
			s64 distance = store->address.constant - load->address.constant;

			if (load->insn.memory.is_read && x86_step__same_array(load, store) &&
			    !(distance % advance) && distance / advance > 0 &&
			    distance / advance <= MAX_DISTANCE)
				return true;
		}
	}
	return false;
}

struct x86_carried x86_round__carried(const struct x86_round *round)
{
	struct link *links = calloc(round->nr_steps, sizeof(*links));
	struct x86_carried carried = { .has_recurrence = loads_recent_store(round) };
	struct variables variables = { .nr = 0 };
	u64 written = 0;

	for (int i = 0; links && i < round->nr_steps; i++) {
		links[i] = link_of(&round->steps[i], &variables);
		written |= links[i].results;
	}

	for (; written; written &= written - 1) {
		struct chain chain = follow(round, links, __ffs(written));
		int length = chain.additions + chain.products;

		if (!chain.is_marked)
			continue;

		if (!chain.is_reduction) {
			carried.has_recurrence = true;
		} else if (length && chain.is_vector) {
			carried.vector_sums++;
			carried.vector_additions = max(carried.vector_additions, length);
		} else if (length) {
			carried.scalar_sums++;
			carried.scalar_additions = max(carried.scalar_additions, length);
		}
	}
	free(links);
	return carried;
}
