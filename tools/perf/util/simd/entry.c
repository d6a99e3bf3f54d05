// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "../x86/isa.h"
#include "entry.h"
#include "loop-line.h"

/*
 * In a loop of up to this many blocks, all samples count for the loop's width. A larger one,
 * such as an interpreter's, mixes all kinds of code, so each block keeps its own width.
 */
#define MAX_UNIFORM_BLOCKS	24
/*
 * The least shares of the time for a function to be split into parts, for a loop to be
 * analysed, and for a loop to be listed.
 */
#define FUNCTION_PERCENT	1
#define FACTS_PERCENT		0.5
#define LOOP_PERCENT		0.2
/* Replaces LOOP_PERCENT in a function that has no arithmetic at all */
#define IDLE_LOOP_PERCENT	2

/* The samples of one function. In each array, 0 is for no loop and the others are loop + 1. */
struct sums {
	struct simd_entry *entry;
	struct simd_function *function;
	const struct simd_profile *profile;
	enum simd_detail detail;
	bool with_parts, with_lines;
	struct simd_weight *blocks;
	struct loop_sums {
		/* NULL if the loop, or its unrolled remainder, has no samples */
		struct simd_part *own, *unrolled;
	} *loops;
};

static void add_counts(struct simd_counts *sum, const struct simd_counts *more)
{
	for (size_t i = 0; i < sizeof(*sum) / sizeof(u64); i++)
		((u64 *)sum)[i] += ((const u64 *)more)[i];
}

double simd_counts__lanes(const struct simd_counts *counts)
{
	if (!counts->lanes || counts->unknown_masks)
		return -1;
	return simd_percent(counts->active_lanes, counts->lanes);
}

static double share_of(const struct sums *sums, u64 period)
{
	return simd_percent(period, sums->profile->weight.period);
}

/* The time in libm that so many snapshots stand for */
static u64 libm_period_of(const struct simd_profile *profile, u64 calls)
{
	return calls ? (double)profile->libm_period * calls / profile->libm_snapshots : 0;
}

static struct simd_part *get_part(struct simd_part **slot, enum simd_part_kind kind, int loop)
{
	if (!*slot) {
		*slot = calloc(1, sizeof(**slot));
		if (*slot) {
			(*slot)->kind = kind;
			(*slot)->loop = loop;
		}
	}
	return *slot;
}

/* Count @hit for its block, and for the loops around it. */
static int add_hit(struct sums *sums, const struct simd_hit *hit)
{
	const struct x86_loops *nest = &sums->function->nest;
	u32 block = simd_function__block_at(sums->function, hit->offset);

	simd_weight__add(&sums->blocks[block], hit->weight);

	for (int loop = nest->of_block[block]; loop != X86_NO_LOOP;
	     loop = nest->loops[loop].parent) {
		struct simd_part *part = get_part(&sums->loops[loop + 1].own, PART_LOOP, loop);

		if (!part)
			return -ENOMEM;

		simd_weight__add(&part->with_inner, hit->weight);
		if (loop == nest->of_block[block]) {
			simd_weight__add(&part->weight, hit->weight);
			part->libm_period += libm_period_of(sums->profile, hit->calls);
		}
	}
	return 0;
}

static void analyse_loops(struct sums *sums, struct simd_analysis *analysis)
{
	for (u32 loop = 0; loop < sums->function->nest.nr; loop++) {
		struct simd_part *part = sums->loops[loop + 1].own;

		if (!part)
			continue;

		part->facts.work = sums->function->loops[loop].work;
		if (share_of(sums, part->weight.period + part->libm_period) >= FACTS_PERCENT &&
		    part->weight.samples + !!part->libm_period * HOT_SAMPLES >= HOT_SAMPLES)
			simd_analysis__facts(analysis, loop, sums->blocks, &part->facts);
		if (!part->facts.libm_callee)
			part->libm_period = 0;
		if (sums->function->nest.loops[loop].nr_blocks <= MAX_UNIFORM_BLOCKS)
			part->work = part->facts.work;
		/* add_block() counts the samples again, without those of an unrolled remainder. */
		part->weight = (struct simd_weight) { 0, 0 };
	}
}

/*
 * Does @block access memory off the stack, or with an index, in a float or vector instruction?
 * This rules out a sum's final reduction, which has the loop's line too but uses only the
 * stack.
 */
static bool touches_array(const struct simd_function *function, u32 block)
{
	struct x86_insn insn;

	simd_function__for_each_insn(function, block, &insn) {
		const struct x86_memory *memory = &insn.memory;

		if (insn.vector.width && (memory->is_read || memory->is_written) &&
		    (memory->index != X86_NO_REG ||
		     (memory->base != X86_SP && memory->base != X86_BP)))
			return true;
	}
	return false;
}

/*
 * Is @block part of a vector loop's unrolled remainder? A compiler that knows how few elements
 * can be left over handles them one by one, without a loop.
 */
static bool is_unrolled_remainder(const struct sums *sums, u32 block)
{
	struct simd_function *function = sums->function;
	int after = function->blocks[block].after;

	return sums->with_lines && after != X86_NO_LOOP &&
	       function->blocks[block].work.width == X86_WIDTH_SCALAR &&
	       function->nest.of_block[block] == function->nest.loops[after].parent &&
	       touches_array(function, block) && simd_block__repeats_loop(function, block, after);
}

static void add_width(struct simd_entry *entry, const struct simd_work *work,
		      struct simd_weight weight)
{
	int width = work->width == X86_WIDTH_TILE ? WIDTH_TILE : fls(work->width / 128);

	simd_work__merge(&entry->work, work);
	entry->opaque += work->opaque * weight.samples;
	if (work->width == X86_WIDTH_UNKNOWN || simd_work__is_x87(work))
		simd_weight__add(&entry->unknown, weight);
	if (work->width && work->width != X86_WIDTH_UNKNOWN) {
		entry->widths[width] += weight.period;
		entry->isas[width] = x86_isa__newer(entry->isas[width], work->isa);
	}
}

static int add_block(struct sums *sums, u32 block)
{
	const struct simd_function *function = sums->function;
	const struct simd_work *work = &function->blocks[block].work;
	int loop = function->nest.of_block[block], after = function->blocks[block].after;
	struct simd_weight weight = sums->blocks[block];
	struct simd_part *part;

	if (function->cfg.blocks[block].is_unknown) {
		simd_weight__add(&sums->entry->lacking, weight);
		simd_weight__add(&sums->entry->unknown, weight);
		return 0;
	}

	if (is_unrolled_remainder(sums, block))
		part = get_part(&sums->loops[after + 1].unrolled, PART_UNROLLED, after);
	else
		part = get_part(&sums->loops[loop + 1].own, PART_STRAIGHT, loop);
	if (!part)
		return -ENOMEM;

	if (part->kind == PART_LOOP && function->nest.loops[loop].nr_blocks <= MAX_UNIFORM_BLOCKS)
		work = &part->facts.work;
	if (part->kind == PART_UNROLLED)
		simd_weight__add(&part->with_inner, weight);
	if (simd_work__is_scalar_float(work)) {
		part->scalar_period += weight.period;
		simd_work__merge(&part->scalar_work, work);
	}
	if (loop == X86_NO_LOOP)
		sums->entry->straight_period += weight.period;

	simd_weight__add(&part->weight, weight);
	simd_work__merge(&part->work, work);
	add_width(sums->entry, work, weight);
	return 0;
}

static void list_part(struct sums *sums, struct simd_part *part, unsigned int depth)
{
	struct simd_function *function = sums->function;
	int after = function->blocks[function->nest.loops[part->loop].header].after;
	double least = sums->entry->work.width ? LOOP_PERCENT : IDLE_LOOP_PERCENT;

	if (sums->detail == HOT_LOOPS &&
	    share_of(sums, part->with_inner.period + part->libm_period) < least)
		return;

	part->depth = depth;
	part->address = simd_function__loop_address(function, part->loop);
	if (sums->with_lines) {
		part->line = simd_loop__line(function, part->loop);
		part->library_line = simd_loop__library_line(function, part->loop);
	}
	part->is_remainder = part->kind == PART_UNROLLED;
	if (part->line.file && part->kind == PART_LOOP && after != X86_NO_LOOP &&
	    part->work.width < function->loops[after].work.width)
		part->is_remainder = simd_line__equal(part->line, simd_loop__line(function, after));
	sums->entry->parts[sums->entry->nr_parts++] = *part;
}

/* @sampled has the @nr loops that have samples, which may be far fewer than all. */
static void list_loops_in(struct sums *sums, int parent, unsigned int depth, const int *sampled,
			  int nr)
{
	for (int i = 0; i < nr; i++) {
		const struct x86_loop *loop = &sums->function->nest.loops[sampled[i]];
		struct loop_sums *own = &sums->loops[sampled[i] + 1];

		if (loop->parent != parent)
			continue;

		if (own->own)
			list_part(sums, own->own, depth);
		if (own->own && loop->has_inner_loops)
			list_loops_in(sums, sampled[i], depth + 1, sampled, nr);
		if (own->unrolled)
			list_part(sums, own->unrolled, depth);
	}
}

static int list_parts(struct sums *sums)
{
	const struct simd_part *straight = sums->loops[0].own;
	struct simd_entry *entry = sums->entry;
	int *sampled = calloc(sums->function->nest.nr + 1, sizeof(*sampled));
	int nr = 0, nr_parts = 1;

	for (u32 loop = 0; sampled && loop < sums->function->nest.nr; loop++) {
		int own = !!sums->loops[loop + 1].own + !!sums->loops[loop + 1].unrolled;

		if (own)
			sampled[nr++] = loop;
		nr_parts += own;
	}

	entry->parts = sampled ? calloc(nr_parts, sizeof(*entry->parts)) : NULL;
	if (entry->parts) {
		list_loops_in(sums, X86_NO_LOOP, 0, sampled, nr);
		if (straight && straight->work.width &&
		    share_of(sums, straight->weight.period) >= LOOP_PERCENT)
			entry->parts[entry->nr_parts++] = *straight;
	}
	free(sampled);
	return entry->parts ? 0 : -ENOMEM;
}

static int add_up(struct sums *sums, struct simd_analysis *analysis)
{
	const struct simd_row *row = sums->entry->row;
	int err = 0;

	simd_hits__for_each(&row->hits, hit)
		err = err ?: add_hit(sums, hit);
	if (!err)
		analyse_loops(sums, analysis);

	for (u32 block = 0; !err && block < sums->function->cfg.nr_blocks; block++) {
		if (sums->blocks[block].samples)
			err = add_block(sums, block);
	}

	for (u32 i = 0; i <= sums->function->nest.nr; i++) {
		struct simd_part *part = sums->loops[i].own;

		if (!part)
			continue;

		if (row->counts)
			part->counts = row->counts[i];
		/* A loop of many blocks is scalar if most of its time is, whatever else it has. */
		if (i && 2 * part->scalar_period > part->weight.period)
			part->work = part->scalar_work;
		if (i && part->scalar_period) {
			sums->entry->scalar_loops_period += part->scalar_period + part->libm_period;
			sums->entry->nr_scalar_loops++;
		}
	}
	return err;
}

/* Most functions of a large program have a sample or two, in code without any vectors. */
static bool is_worth_decoding(const struct sums *sums)
{
	const struct simd_row *row = sums->entry->row;
	const struct x86_code *code = &sums->function->code;
	struct x86_insn insn;

	if (sums->detail == ALL_LINES || sums->function->is_decoded || !code->bytes || row->calls ||
	    share_of(sums, row->weight.period) >= LOOP_PERCENT)
		return true;
	/* Decode the whole function if checking each sampled instruction would take as long. */
	if (X86_MAX_INSN_SIZE * row->hits.nr >= code->size)
		return true;

	simd_hits__for_each(&row->hits, hit) {
		if (!x86_insn__skim(&insn, code, code->address + hit->offset) ||
		    insn.vector.role >= X86_ROLE_INTEGER || insn.vector.width == X86_WIDTH_SCALAR)
			return true;
	}
	return false;
}

int simd_entry__fill(struct simd_entry *entry, struct simd_analysis *analysis,
		     enum simd_detail detail)
{
	const struct simd_row *row = entry->row;
	struct simd_function *function = row->function;
	struct sums sums = {
		.entry = entry,
		.function = function,
		.profile = analysis->profile,
		.detail = detail,
	};
	int err = -ENOMEM;
	double share;

	/* The report on another event may have freed the loops that the counts belong to. */
	if (row->counts)
		simd_function__decode(function);
	for (u32 i = 0; row->counts && i <= function->nest.nr; i++)
		add_counts(&entry->counts, &row->counts[i]);

	entry->is_skipped = function && !function->lack && !is_worth_decoding(&sums);
	if (entry->is_skipped)
		return 0;
	if (!function || !simd_function__decode(function)) {
		entry->lacking = row->weight;
		entry->unknown = row->weight;
		return 0;
	}

	share = share_of(&sums, row->weight.period + libm_period_of(analysis->profile, row->calls));
	sums.with_parts = detail != HOT_LOOPS || share >= FUNCTION_PERCENT;
	sums.with_lines = detail == ALL_LINES || share >= FUNCTION_PERCENT;
	sums.blocks = calloc(function->cfg.nr_blocks + 1, sizeof(*sums.blocks));
	sums.loops = calloc(function->nest.nr + 1, sizeof(*sums.loops));
	if (sums.blocks && sums.loops)
		err = add_up(&sums, analysis);
	if (!err && sums.with_parts)
		err = list_parts(&sums);

	for (u32 i = 0; sums.loops && i <= function->nest.nr; i++) {
		free(sums.loops[i].own);
		free(sums.loops[i].unrolled);
	}
	free(sums.loops);
	free(sums.blocks);
	return err;
}
