// SPDX-License-Identifier: GPL-2.0
/*
 * Two things in the code show how many elements a round does, and each can mislead alone.
 *
 * A round that does n elements repeats each of its operations n times, in lanes or one after
 * another. But so does a round that treats the x, y and z of one element alike.
 *
 * And a compiler that does n elements at a time first divides the loop's count by n. But it
 * also divides the distance of two pointers by the size of an element.
 *
 * So the answer is a number that both agree on. Where they do not, there is none.
 */
#include <stdlib.h>
#include <linux/kernel.h>

#include "elements.h"

#define MAX_DEPTH	6
/* A larger divisor belongs to a division by multiplication, and says nothing of the loop. */
#define MAX_DIVISOR	4096

static u64 gcd(u64 a, u64 b)
{
	return b ? gcd(b, a % b) : a;
}

static bool is_packed(const struct x86_step *step)
{
	return step->insn.vector.width >= 128;
}

/* The greatest common divisor of how many lanes do each operation of that @role */
static u64 repeats_of_role(const struct x86_round *round, enum x86_role role)
{
	u64 lanes[X86_NR_OPERATIONS] = { 0 }, reduced = 0, repeats = 0;

	x86_round__for_each_step(round, step) {
		const struct x86_vector_use *use = &step->insn.vector;

		if (use->role != role || use->converts || use->makes_constant)
			continue;

		/*
		 * PSADBW and the like add neighbours up, so the operations after them have fewer
		 * lanes.
		 */
		if (role == X86_ROLE_INTEGER && use->inputs[0].qwords &&
		    use->inputs[0].lanes > use->lanes)
			reduced += use->inputs[0].lanes;
		/*
		 * A compiler may fuse the multiplication and addition of one element but not of the
		 * next.
		 */
		if (use->operation == X86_MULTIPLIES_AND_ADDS) {
			lanes[X86_MULTIPLIES] += use->lanes;
			lanes[X86_ADDS] += use->lanes;
		} else {
			lanes[use->operation] += use->lanes;
		}
	}
	for (int i = 0; i < X86_NR_OPERATIONS; i++)
		repeats = gcd(repeats, lanes[i]);
	return reduced ?: repeats;
}

static bool is_alike(const struct x86_step *a, const struct x86_step *b)
{
	if (a->movement != b->movement || a->insn.memory.is_written != b->insn.memory.is_written ||
	    !x86_sum__equal(&a->advance, &b->advance))
		return false;
	/* With a stride in a register, the elements of one array are a multiple of that apart. */
	return a->advance.nr || x86_step__same_array(a, b);
}

/* The bits of the narrowest numbers that the round computes with */
static unsigned int narrowest_bits(const struct x86_round *round)
{
	unsigned int bits = 64;

	x86_round__for_each_step(round, step) {
		const struct x86_vector_use *use = &step->insn.vector;

		for (int i = 0; use->role >= X86_ROLE_UNPACK && i < X86_MAX_INPUTS; i++) {
			if (use->inputs[i].element.kind && use->role != X86_ROLE_LOGIC)
				bits = min_t(unsigned int, bits, use->inputs[i].element.bits);
		}
		if (use->converts && use->result.element.kind)
			bits = min_t(unsigned int, bits, use->result.element.bits);
	}
	return bits;
}

/* The greatest common divisor of the numbers of scalar loads or stores in each array */
static u64 repeats_of_single_accesses(const struct x86_round *round, bool has_packed)
{
	unsigned int bits = narrowest_bits(round);
	u64 repeats = 0;

	x86_round__for_each_step(round, step) {
		bool has_vectors = false;
		u64 count = 0;

		if (step->movement != X86_ADVANCES || step->insn.memory.size > 8)
			continue;

		x86_round__for_each_step(round, other) {
			if (is_alike(step, other)) {
				has_vectors |= other->insn.memory.size > 8 ||
					       (is_packed(other) && other->insn.vector.streams);
				count++;
			}
		}
		/* One move of 8 bytes may be two floats. */
		if (has_packed && step->insn.vector.width && 8 * step->insn.memory.size > bits)
			continue;
		if (!has_vectors &&
		    !(is_packed(step) || step->insn.vector.work_element.kind == 'i'))
			repeats = gcd(repeats, count);
	}
	return repeats;
}

/*
 * How far a round advances in each array that it accesses with vectors, counted in its
 * narrowest numbers. Return the greatest common divisor of those counts.
 */
static u64 repeats_of_vector_accesses(const struct x86_round *round)
{
	unsigned int bits = narrowest_bits(round);
	u64 repeats = 0;

	x86_round__for_each_step(round, step) {
		if (step->movement == X86_ADVANCES && is_packed(step) && !step->advance.nr &&
		    step->insn.vector.streams)
			repeats = gcd(repeats, 8 * llabs(step->advance.constant) / bits);
	}
	return repeats;
}

/* How often the round reads and writes at addresses that have no stride, as a common divisor */
static u64 repeats_of_other_accesses(const struct x86_round *round)
{
	u64 reads = 0, writes = 0;

	x86_round__for_each_step(round, step) {
		if (step->movement > X86_ADVANCES) {
			reads += step->insn.memory.is_read;
			writes += step->insn.memory.is_written;
		}
	}
	return gcd(reads, writes) ?: 1;
}

static u64 count_repeats(const struct x86_round *round, bool *has_vectors)
{
	u64 repeats = repeats_of_role(round, X86_ROLE_FLOAT);

	*has_vectors = false;
	x86_round__for_each_step(round, step) {
		const struct x86_vector_use *use = &step->insn.vector;

		*has_vectors |= is_packed(step) && (use->role >= X86_ROLE_INTEGER || use->streams);
	}
	if (!repeats)
		repeats = repeats_of_role(round, X86_ROLE_INTEGER);
	/* A loop that only moves vectors does not show how large its elements are. */
	if (!repeats && *has_vectors)
		return 0;

	repeats = gcd(repeats, repeats_of_vector_accesses(round));
	repeats = gcd(repeats, repeats_of_single_accesses(round, *has_vectors));
	return repeats ?: repeats_of_other_accesses(round);
}

/* What a count is made of, once the rounding in it has been undone */
struct count {
	const struct x86_dataflow *flow;
	int loop;
	/* The count is @sum divided by @divisor. */
	struct x86_sum sum;
	s64 divisor;
	/*
	 * To undo a rounding, count n % k as n, and n rounded down as 0. That suits a remainder
	 * loop. If false, it is the other way round.
	 */
	bool of_rest;
	/* The most that the count was rounded by, in its own units, or 0 */
	s64 rounded_by;
	/* Some part of it was chosen between paths, or has an origin that is not known. */
	bool has_merge, has_opaque;
	/*
	 * The count starts where another copy of the loop may have ended. @is_doubtful means
	 * that the code does not show whether it does.
	 */
	bool has_other_copy, is_doubtful;
};

static bool is_rounding(const struct x86_unknown *unknown)
{
	return (unknown->origin == X86_FROM_QUOTIENT || unknown->origin == X86_FROM_MULTIPLE ||
		unknown->origin == X86_FROM_REMAINDER) && unknown->divisor <= MAX_DIVISOR;
}

/* The counter of an earlier loop stands for the elements which that loop has done. */
static bool counts_earlier_loop(const struct count *count, const struct x86_unknown *unknown)
{
	const struct x86_loops *nest = count->flow->loops;

	return unknown->origin == X86_FROM_ROUND &&
	       !x86_loops__has_block(nest, nest->of_block[unknown->block],
				     nest->loops[count->loop].header);
}

/* Does @sum have a rounded number that @other lacks? */
static bool adds_rounding(const struct count *count, const struct x86_sum *sum,
			  const struct x86_sum *other, int depth)
{
	struct x86_sum difference = *sum, none = x86_sum__of_constant(0);

	if (!depth || !x86_sum__add(&difference, other, -1))
		return false;

	x86_sum__for_each_term(&difference, term) {
		const struct x86_unknown *unknown =
			x86_dataflow__unknown(count->flow, term->unknown);
		bool is_own = false;

		x86_sum__for_each_term(sum, own)
			is_own |= own->unknown == term->unknown;
		if (!is_own)
			continue;
		if (is_rounding(unknown) || counts_earlier_loop(count, unknown))
			return true;
		if (unknown->origin == X86_FROM_MERGE &&
		    (adds_rounding(count, &unknown->a, &none, depth - 1) ||
		     adds_rounding(count, &unknown->b, &none, depth - 1)))
			return true;
	}
	return false;
}

static bool add_unrounded(struct count *count, const struct x86_sum *sum, s64 factor, s64 divisor,
			  bool is_low_half, int depth);

static bool add_fraction(struct count *count, const struct x86_sum *sum, s64 factor, s64 divisor)
{
	s64 common = count->divisor / gcd(count->divisor, divisor) * divisor;
	struct x86_sum total = x86_sum__of_constant(0);

	if (common > MAX_DIVISOR * MAX_DIVISOR ||
	    !x86_sum__add(&total, &count->sum, common / count->divisor) ||
	    !x86_sum__add(&total, sum, factor * (common / divisor)))
		return false;

	count->sum = total;
	count->divisor = common;
	return true;
}

static bool add_rounded(struct count *count, const struct x86_unknown *unknown, s64 factor,
			s64 divisor, bool is_low_half, int depth)
{
	bool is_remainder = unknown->origin == X86_FROM_REMAINDER;

	if (unknown->origin == X86_FROM_QUOTIENT)
		divisor *= unknown->divisor;
	if (divisor > MAX_DIVISOR * MAX_DIVISOR)
		return false;
	/* The outermost rounding is the loop's. One further in may turn bytes into elements. */
	if (depth == MAX_DEPTH || !count->rounded_by)
		count->rounded_by = max(count->rounded_by, (s64)unknown->divisor);
	if (is_remainder != count->of_rest && (is_remainder || depth == MAX_DEPTH))
		return true;
	return add_unrounded(count, &unknown->a, factor, divisor, is_low_half, depth - 1);
}

static bool add_unknown(struct count *count, u32 number, s64 factor, s64 divisor, int depth)
{
	const struct x86_unknown *unknown = x86_dataflow__unknown(count->flow, number);
	struct x86_sum own = x86_sum__of_unknown(number);
	bool is_low_half = number & X86_LOW_HALF;

	if (depth && is_rounding(unknown))
		return add_rounded(count, unknown, factor, divisor, is_low_half, depth);

	if (depth && unknown->origin == X86_FROM_MERGE) {
		bool after_a = adds_rounding(count, &unknown->a, &unknown->b, depth);
		bool after_b = adds_rounding(count, &unknown->b, &unknown->a, depth);

		count->has_merge = true;
		/*
		 * One path has been through another copy of the loop. Take the path that has not.
		 */
		if (after_a != after_b) {
			count->has_other_copy = true;
			return add_unrounded(count, after_a ? &unknown->b : &unknown->a, factor,
					     divisor, is_low_half, depth - 1);
		}
		count->is_doubtful |= after_a;
	}
	count->has_opaque |= unknown->origin != X86_FROM_CALLER && unknown->origin != X86_FROM_LOAD;
	return add_fraction(count, &own, factor, divisor);
}

static bool add_unrounded(struct count *count, const struct x86_sum *whole, s64 factor, s64 divisor,
			  bool is_low_half, int depth)
{
	struct x86_sum sum = is_low_half ? x86_sum__low_half(whole) : *whole;
	struct x86_sum constant = x86_sum__of_constant(sum.constant);

	x86_sum__for_each_term(&sum, term) {
		if (llabs(factor) > MAX_DIVISOR * MAX_DIVISOR ||
		    !add_unknown(count, term->unknown, factor * term->factor, divisor, depth))
			return false;
	}
	return add_fraction(count, &constant, factor, divisor);
}

/* The rounds of a loop with a constant step, as they would be if the compiler had not rounded. */
static bool count_rounds(struct count *count, const struct x86_round *round, bool of_rest)
{
	const struct x86_counter *counter = &round->counter;
	s64 step = counter->advance.constant;
	struct x86_sum more = x86_sum__of_constant(!counter->is_at_top);

	*count = (struct count) { round->flow, round->loop, .divisor = 1, .of_rest = of_rest };
	return round->is_counted && !counter->advance.nr &&
	       llabs(step) <= MAX_DIVISOR * MAX_DIVISOR &&
	       add_unrounded(count, &counter->first, step < 0 ? 1 : -1, llabs(step), false,
			     MAX_DEPTH) &&
	       add_fraction(count, &more, 1, 1);
}

/* The number n, if the count is a whole number divided by n */
static s64 denominator(const struct count *count)
{
	s64 common = count->divisor;

	x86_sum__for_each_term(&count->sum, term)
		common = gcd(common, abs(term->factor));
	return count->divisor / common;
}

/* The code repeats its work @repeats times, and has divided its count by @parts. */
static unsigned int reconcile(const struct count *count, u64 repeats, s64 parts)
{
	if (parts == (s64)repeats)
		return parts;
	/*
	 * One element may be several numbers, such as x, y and z, so trust @parts. But give up
	 * if a part of the count has an unknown origin, as that may hide another division.
	 */
	if (!(repeats % parts))
		return count->has_opaque ? 0 : parts;
	/* The distance of two pointers is also divided by the size of an element. */
	if (!(parts % repeats) && count->sum.nr > 1)
		return repeats;
	return 0;
}

static unsigned int choose_per_round(const struct x86_round *round, const struct count *count,
				     u64 repeats, bool has_vectors)
{
	s64 step = llabs(round->counter.advance.constant), parts = denominator(count);

	/* Where the count is not a constant, a compiler unrolls only by powers of two. */
	if (repeats % 2 && count->sum.nr && !has_vectors && repeats > 1)
		return 1;
	if (count->rounded_by && parts > 1) {
		/* A loop that only moves data has no arithmetic to count, so go by @parts. */
		if (!repeats)
			return count->sum.nr == 1 ? parts : 0;
		return reconcile(count, repeats, parts);
	}
	if (repeats <= 1)
		return repeats;

	/*
	 * With a constant count, only a counter that steps by elements shows that it is unrolled.
	 */
	if (!count->sum.nr)
		return has_vectors || step == (s64)repeats ? repeats : 0;
	/* An undivided count is the source loop's own, so a round does one element. */
	if (parts == 1)
		return count->has_opaque ? 0 : 1;
	/* A compiler unrolls no loop between two pointers without first rounding their distance. */
	if (!has_vectors && !count->has_opaque && !count->has_merge &&
	    round->counter.condition == X86_IF_NOT_EQUAL)
		return 1;
	return reconcile(count, repeats, parts);
}

struct x86_elements x86_round__elements(const struct x86_round *round)
{
	struct x86_elements elements = { .divisor = 0 };
	struct count count;
	bool has_vectors;

	elements.repeats = count_repeats(round, &has_vectors);
	if (!count_rounds(&count, round, /*of_rest=*/false)) {
		if (elements.repeats == 1 || has_vectors)
			elements.per_round = elements.repeats;
		return elements;
	}

	/*
	 * If undoing the rounding leaves no rounds, then this loop does what the rounding has left.
	 */
	elements.may_be_rest = count.has_other_copy || count.is_doubtful;
	if (count.rounded_by && !count.sum.nr) {
		elements.may_be_rest = true;
		if (!count_rounds(&count, round, /*of_rest=*/true))
			count.is_doubtful = true;
	}

	elements.per_round = choose_per_round(round, &count, elements.repeats, has_vectors);
	elements.leaves_rest = elements.per_round > 1 && (count.rounded_by || count.has_merge);
	if (!elements.per_round || count.is_doubtful ||
	    !(count.rounded_by || count.has_other_copy) ||
	    !x86_sum__add(&elements.whole, &count.sum, elements.per_round))
		return elements;

	/*
	 * Rounding up adds per_round - 1 to the count: (n - 1) / 8 + 1 rounds of 8 elements
	 * come out as n + 7. Take that off again.
	 */
	elements.divisor = count.divisor;
	if (elements.whole.constant == (elements.per_round - 1) * count.divisor)
		elements.whole.constant = 0;
	return elements;
}
