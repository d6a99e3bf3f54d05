// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "../evlist.h"
#include "../evsel.h"
#include "../sample.h"
#include "../xregs/state-keys.h"
#include "gather.h"
#include "profile.h"

/*
 * Look for the cause of the denormal flag in this many samples after it appears. A function
 * that runs often but briefly may miss the very next one.
 */
#define SOON_AFTER	16

static bool has_registers(struct evsel *evsel)
{
	return evsel__has_vectors(evsel) ||
	       (evsel->core.attr.sample_regs_user & SIMD_GPRS_MASK) == SIMD_GPRS_MASK;
}

/* By default, one event takes many small samples, and its twin a few with the registers. */
static struct evsel *plain_twin_of(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct evsel *other;

	if (!has_registers(evsel))
		return evsel;

	evlist__for_each_entry(evsel->evlist, other) {
		const struct perf_event_attr *twin = &other->core.attr;

		if (!has_registers(other) && twin->type == attr->type &&
		    twin->config == attr->config && twin->exclude_kernel == attr->exclude_kernel)
			return other;
	}
	return evsel;
}

struct simd_profile *simd_profile__of(struct list_head *profiles, struct evsel *evsel)
{
	struct evsel *timed = plain_twin_of(evsel);
	struct simd_profile *profile, *later;

	list_for_each_entry(later, profiles, node) {
		if (later->evsel == timed)
			return later;
		if (later->evsel->core.idx > timed->core.idx)
			break;
	}

	profile = zalloc(sizeof(*profile));
	if (profile) {
		profile->evsel = timed;
		list_add_tail(&profile->node, &later->node);
	}
	return profile;
}

void simd_profile__delete(struct simd_profile *profile)
{
	simd_table__for_each(&profile->rows, entry) {
		struct simd_row *row = entry->pvalue;

		free(row->hits.slots);
		free(row->counts);
	}
	simd_table__exit(&profile->rows);
	simd_modes__exit(&profile->modes);
	free(profile->snapshots.all);
	free(profile);
}

static struct simd_row *get_row(struct simd_profile *profile, struct simd_function *function)
{
	struct simd_row *row = simd_table__get(&profile->rows, (long)function, sizeof(*row));

	if (row)
		row->function = function;
	return row;
}

static int add_time(struct simd_profile *profile, struct simd_row *row,
		    const struct xregs_sample *at, u64 address)
{
	struct simd_weight weight = { 1, at->sample->period ?: 1 };

	profile->longest_period = max(profile->longest_period, weight.period);
	simd_weight__add(&profile->weight, weight);
	simd_weight__add(&row->weight, weight);
	if (at->sample->cpumode == PERF_RECORD_MISC_KERNEL && !simd_sample__is_of_user(at))
		simd_weight__add(&row->in_kernel, weight);
	if (row->function && row->function->is_in_libm)
		profile->libm_period += weight.period;
	if (!row->function || row->function->lack)
		return 0;

	return simd_hits__add(&row->hits, (struct simd_hit) {
		.weight = weight, .offset = address - row->function->code.address,
	});
}

/* A snapshot in libm counts for the code that has called it. */
static int add_snapshot(struct simd_profile *profile, const struct xregs_sample *at,
			struct simd_snapshot *snapshot)
{
	struct simd_hit hit = { .calls = 1 };
	struct simd_row *caller;

	if (!snapshot->spot.function->is_in_libm)
		return simd_snapshots__add(&profile->snapshots, snapshot);

	profile->libm_snapshots++;
	if (!simd_snapshot__leave_libm(snapshot, at) || snapshot->spot.function->lack)
		return 0;

	caller = get_row(profile, snapshot->spot.function);
	hit.offset = snapshot->spot.address - snapshot->spot.function->code.address;
	if (!caller || simd_hits__add(&caller->hits, hit))
		return -ENOMEM;

	caller->calls++;
	return simd_snapshots__add(&profile->snapshots, snapshot);
}

static bool may_drop_lanes(struct simd_spot spot)
{
	const struct simd_function *function = spot.function;
	int loop;

	if (!function->is_decoded)
		return false;

	loop = simd_function__loop_at(function, spot.address);
	if (loop != X86_NO_LOOP)
		return function->loops[loop].work.speculates;
	return function->blocks[x86_cfg__block_at(&function->cfg, spot.address)].work.speculates;
}

static struct simd_counts *get_counts(struct simd_row *row, u64 address)
{
	const struct simd_function *function = row->function;

	if (!row->counts)
		row->counts = calloc(function->nest.nr + 1, sizeof(*row->counts));
	if (!row->counts || !function->is_decoded)
		return row->counts;
	return &row->counts[simd_function__loop_at(function, address) + 1];
}

static void count_sight(struct simd_profile *profile, struct simd_counts *counts,
			const struct simd_sight *sight, struct simd_moment moment)
{
	counts->samples++;
	counts->missed_memory += sight->missed_memory;
	counts->dirty += sight->is_dirty;
	counts->blind += sight->lacks_operand;

	/* If this sample does not show the active lanes, leave them to the loop's other samples. */
	if (sight->active_lanes < 0) {
		counts->unknown_masks += sight->lacks_mask;
	} else {
		counts->lanes += sight->lanes;
		counts->active_lanes += sight->active_lanes;
	}

	if ((sight->class == FLOAT_NAN || sight->class == FLOAT_INF) &&
	    may_drop_lanes(moment.spot)) {
		profile->speculated++;
		counts->blind++;
	} else if (sight->class != SIMD_UNKNOWN_CLASS) {
		counts->classes[sight->class]++;
		if (!profile->first[sight->class].is_set)
			profile->first[sight->class] = moment;
	}
}

/* @snapshot is NULL if the sample has no general registers. */
static int add_vectors(struct simd_profile *profile, struct simd_row *row,
		       const struct xregs_sample *at, struct simd_spot spot,
		       const struct simd_snapshot *snapshot)
{
	struct simd_counts *counts;
	struct simd_gather gather;
	struct simd_sight sight;
	struct simd_op op;
	u32 mxcsr = 0;

	if (simd_sample__mxcsr(at, &mxcsr)) {
		row->with_mxcsr++;
		row->mode = row->mode ?: mxcsr & MXCSR_MODE;
		row->in_mode += row->mode && row->mode == (mxcsr & MXCSR_MODE);
	}

	simd_op__init(&op, at, spot);
	if (!op.code)
		return 0;
	if (op.timing == REGS_UNRELATED || !op.block.captured) {
		profile->unrelated++;
		return 0;
	}

	counts = get_counts(row, spot.address);
	if (!counts)
		return -ENOMEM;

	sight = simd_op__look_around(&op);
	count_sight(profile, counts, &sight, simd_moment__of(at, spot));
	if (snapshot && simd_gather__find(&gather, &op, snapshot)) {
		counts->gathers++;
		counts->gather_lines += gather.lines;
		counts->contiguous_gathers += gather.is_contiguous;
	}

	if (mxcsr >> FLAG_DENORMAL & 1 && profile->with_denormal++ < SOON_AFTER &&
	    sight.missed_memory && !profile->reads_denormal)
		profile->reads_denormal = row;
	profile->with_vectors++;
	profile->has_upper_halves |= op.block.set.qwords > 2;
	return 0;
}

int simd_profile__add(struct simd_profile *profile, const struct xregs_sample *at)
{
	struct simd_spot spot = simd_spot__of_sample(at);
	struct simd_row *row = get_row(profile, spot.function);
	struct simd_snapshot snapshot;
	bool has_snapshot = simd_snapshot__take(&snapshot, at, spot);
	int err = row ? 0 : -ENOMEM;

	if (!err && at->evsel == profile->evsel)
		err = add_time(profile, row, at, spot.address);
	if (!err && evsel__has_vectors(at->evsel))
		err = add_vectors(profile, row, at, spot, has_snapshot ? &snapshot : NULL);
	if (!err && has_snapshot)
		err = add_snapshot(profile, at, &snapshot);
	return err;
}
