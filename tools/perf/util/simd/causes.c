// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/string.h>

#include "causes.h"
#include "loop-line.h"

/* Only so many of a function's vector loops are looked at. */
#define MAX_CANDIDATES	64

const char * const simd_cause_names[NR_CAUSES] = {
	[CAUSE_ORDERED_SUM]	= "ordered_sum",
	[CAUSE_RECURRENCE]	= "recurrence",
	[CAUSE_CALL]		= "call",
	[CAUSE_OVERLAP]		= "overlap",
	[CAUSE_REMAINDER]	= "remainder",
	[CAUSE_STRIDE]		= "stride",
	[CAUSE_INDIRECT]	= "indirect",
	[CAUSE_BRANCH]		= "branch",
	[CAUSE_X87]		= "x87",
};

static bool is_inner_vector_loop(const struct simd_function *function, int loop)
{
	return simd_work__is_vector(&function->loops[loop].work) &&
	       !function->nest.loops[loop].has_inner_loops;
}

/* The vector loop that the compiler has made of the same source loop as @part, or X86_NO_LOOP. */
static int vector_copy_of(struct simd_function *function, const struct simd_part *part)
{
	const struct x86_loop *own = &function->nest.loops[part->loop];
	int candidates = 0;

	if (part->is_remainder)
		return function->blocks[own->header].after;

	for (u32 loop = 0; part->line.file && loop < function->nest.nr; loop++) {
		if ((int)loop == part->loop || !is_inner_vector_loop(function, loop) ||
		    function->nest.loops[loop].parent != own->parent ||
		    ++candidates > MAX_CANDIDATES)
			continue;

		/* A macro or a template may put different loops on one line, and of other types. */
		if (simd_line__equal(part->line, simd_loop__line(function, loop)) &&
		    function->loops[loop].work.element.kind == part->work.element.kind &&
		    simd_block__repeats_loop(function, own->header, loop))
			return loop;
	}
	return X86_NO_LOOP;
}

static u64 period_of_loop(const struct simd_entry *entry, int loop)
{
	if (loop == X86_NO_LOOP)
		return entry->straight_period;

	simd_entry__for_each_part(entry, part) {
		if (part->kind == PART_LOOP && part->loop == loop)
			return part->weight.period;
	}
	return 0;
}

/* The scalar loop @part has a vector @copy. Is @part its remainder, or does it run instead? */
static enum simd_cause cause_with_copy(const struct simd_entry *entry, const struct simd_part *part,
				       int copy, struct simd_analysis *analysis)
{
	const struct simd_facts *facts = &part->facts;
	u64 own = facts->measures.rounds * facts->per_round, in_copy = period_of_loop(entry, copy);
	int parent = entry->row->function->nest.loops[copy].parent;
	unsigned int per_round = 0;
	bool has_long_runs;
	u64 elements;

	simd_analysis__run_around(analysis, copy, NULL, 0, &per_round, &elements);
	if (own && per_round && own <= per_round)
		return CAUSE_REMAINDER;

	/* Without registers, long runs show in the little time that is spent between them. */
	if (own && per_round)
		has_long_runs = own > 2 * per_round;
	else
		has_long_runs = part->weight.period >
				50 * (in_copy + period_of_loop(entry, parent));

	/* The vector copy of a loop with a variable stride is only for a stride of 1. */
	if (has_long_runs)
		return facts->has_variable_stride ? CAUSE_STRIDE : CAUSE_OVERLAP;
	return part->is_remainder && in_copy ? CAUSE_REMAINDER : CAUSE_UNKNOWN;
}

static bool has_gaps(const struct simd_part *part)
{
	const struct simd_facts *facts = &part->facts;

	return facts->measures.sparse_arrays ||
	       (facts->has_variable_stride && 8 * facts->measures.stride > part->work.element.bits);
}

/* Of several causes, take the one that the user has to remove first. */
static enum simd_cause cause_of(const struct simd_entry *entry, const struct simd_part *part,
				struct simd_analysis *analysis)
{
	/* V8 adds tests and loads of its own to a loop, which are not the user's to remove. */
	bool is_v8 = entry->row->function->binary->image.runtime == X86_V8;
	const struct simd_facts *facts = &part->facts;
	int copy;

	if (part->kind == PART_UNROLLED)
		return CAUSE_REMAINDER;
	if (simd_work__is_x87(&part->work))
		return CAUSE_X87;
	if (part->libm_period > part->weight.period / 4 ||
	    (facts->has_hot_call && !entry->row->function->nest.loops[part->loop].has_inner_loops))
		return CAUSE_CALL;
	if (!facts->has_round)
		return CAUSE_UNKNOWN;

	copy = vector_copy_of(entry->row->function, part);
	/*
	 * Ignore a vector copy that still has scalar float arithmetic, as its vectors make it
	 * no faster.
	 */
	if (copy != X86_NO_LOOP && !entry->row->function->loops[copy].tally.scalars)
		return cause_with_copy(entry, part, copy, analysis);
	/* Where a round has many paths, a value may seem to be carried from one path to another. */
	if (facts->carried.has_recurrence &&
	    !(facts->has_branches && (facts->has_call || facts->is_indirect)))
		return CAUSE_RECURRENCE;
	if (facts->is_indirect && !is_v8)
		return CAUSE_INDIRECT;
	/*
	 * Do not blame the sum if a run is known to have at most 16 elements. The CPU overlaps
	 * the sums of such short runs, so none waits long.
	 */
	if (facts->carried.scalar_sums &&
	    (!facts->measures.elements || facts->measures.elements > 16))
		return CAUSE_ORDERED_SUM;
	if (has_gaps(part))
		return CAUSE_STRIDE;
	/* A root calls libm only to set errno, but that alone keeps a loop scalar. */
	if (facts->libm_callee && facts->has_root && strstarts(facts->libm_callee, "sqrt"))
		return CAUSE_CALL;
	if ((facts->ends_early || facts->has_branches) && !is_v8)
		return CAUSE_BRANCH;
	return CAUSE_UNKNOWN;
}

/* The sampled blocks around a vector loop: its set-up, and those that do what it has left */
struct surroundings {
	u32 *blocks;
	u32 nr_blocks;
	u64 period, rest_period, loop_period;
};

static void find_surroundings(struct surroundings *around, const struct simd_entry *entry, int loop,
			      const u64 *periods)
{
	const struct simd_function *function = entry->row->function;
	const struct x86_loops *nest = &function->nest;

	*around = (struct surroundings) { .blocks = around->blocks };
	for (u32 block = 0; block < function->cfg.nr_blocks; block++) {
		int own = nest->of_block[block];
		bool is_beside = own == nest->loops[loop].parent;
		u32 first = is_beside || own == X86_NO_LOOP ? block : nest->loops[own].header;
		bool is_rest = function->blocks[first].after == loop &&
			       function->blocks[block].work.width;

		if (own == loop)
			around->loop_period += periods[block];
		if (!periods[block] || !(is_beside || is_rest))
			continue;

		around->blocks[around->nr_blocks++] = block;
		around->period += periods[block];
		if (is_rest && simd_block__repeats_loop(entry->row->function, block, loop))
			around->rest_period += periods[block];
	}
}

static void check_runs(struct simd_entry *entry, struct simd_analysis *analysis, int loop,
		       const struct surroundings *around)
{
	struct simd_short_runs runs = { .period = around->period };

	if (simd_percent(around->period, analysis->profile->weight.period) < HOT_PERCENT ||
	    around->period <= max(around->loop_period, entry->short_runs.period) ||
	    8 * around->rest_period < around->period ||
	    !simd_analysis__run_around(analysis, loop, around->blocks, around->nr_blocks,
				       &runs.per_round, &runs.elements) ||
	    !runs.elements || runs.elements >= 2 * runs.per_round)
		return;

	runs.line = simd_loop__line(entry->row->function, loop);
	runs.address = simd_function__loop_address(entry->row->function, loop);
	entry->short_runs = runs;

	/* An unrolled remainder has no counter of its own. */
	simd_entry__for_each_part(entry, part) {
		if (part->kind == PART_UNROLLED && part->loop == loop)
			part->facts.measures.elements = runs.elements;
	}
}

static int find_short_runs(struct simd_entry *entry, struct simd_analysis *analysis)
{
	const struct simd_function *function = entry->row->function;
	u64 *periods = calloc(function->cfg.nr_blocks + 1, sizeof(*periods));
	struct surroundings around = { .blocks = calloc(function->cfg.nr_blocks, sizeof(u32)) };
	int candidates = 0, err = periods && around.blocks ? 0 : -ENOMEM;

	if (!err) {
		simd_hits__for_each(&entry->row->hits, hit)
			periods[simd_function__block_at(function, hit->offset)] +=
				hit->weight.period;
	}
	for (u32 loop = 0; !err && loop < function->nest.nr; loop++) {
		if (is_inner_vector_loop(function, loop) && ++candidates <= MAX_CANDIDATES) {
			find_surroundings(&around, entry, loop, periods);
			check_runs(entry, analysis, loop, &around);
		}
	}
	free(around.blocks);
	free(periods);
	return err;
}

int simd_entry__find_causes(struct simd_entry *entry, struct simd_analysis *analysis)
{
	simd_entry__for_each_part(entry, part) {
		if (part->kind != PART_STRAIGHT && part->work.width == X86_WIDTH_SCALAR)
			part->cause = cause_of(entry, part, analysis);
	}

	if (!entry->parts || !analysis->profile->snapshots.nr ||
	    simd_percent(entry->row->weight.period, analysis->profile->weight.period) < HOT_PERCENT)
		return 0;
	return find_short_runs(entry, analysis);
}
