// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "../debug.h"
#include "gate.h"

static bool knows_enough_code(const struct simd_report *report)
{
	u64 of_user = 0, unknown = 0;

	simd_report__for_each_entry(report, entry) {
		u64 period = entry->row->weight.period - entry->row->in_kernel.period;

		of_user += period;
		unknown += min(entry->lacking.period, period);
	}
	return of_user && simd_percent(unknown, of_user) <= 10;
}

static bool has_mxcsr(const struct simd_report *report)
{
	simd_report__for_each_entry(report, entry) {
		if (entry->row->with_mxcsr)
			return true;
	}
	return false;
}

/*
 * Is scalar libm code cold, or have most snapshots in libm been unwound to a caller? If not, a
 * loop that calls libm for each number may be missed, as it has little time of its own.
 */
static bool knows_callers_of_libm(const struct simd_report *report)
{
	u64 scalar = 0, calls = 0;

	simd_report__for_each_entry(report, entry) {
		if (entry->row->function && entry->row->function->is_in_libm)
			scalar += entry->widths[WIDTH_SCALAR];
		calls += entry->row->calls;
	}
	return simd_report__share(report, scalar) < HOT_PERCENT ||
	       2 * calls > report->profile->libm_snapshots;
}

/* Does the loop @part have the facts that a finding of @kind would need? */
static bool is_judged(const struct simd_entry *entry, const struct simd_part *part,
		      enum simd_kind kind)
{
	const struct simd_facts *facts = &part->facts;

	if (entry->row->function->nest.loops[part->loop].has_inner_loops)
		return true;
	if (kind == KIND_SCALAR_INT)
		return facts->has_round || part->work.width;
	if (kind == KIND_STRIDE)
		return facts->measures.readings >= FEW_READINGS;
	if (kind == KIND_MISALIGNED || kind == KIND_CHAIN)
		return facts->measures.readings >= MANY_READINGS ||
		       !simd_work__is_vector(&part->work);
	return true;
}

static const char *cannot_show_values(const struct simd_report *report, enum simd_kind kind)
{
	const struct simd_profile *profile = report->profile;
	const struct simd_counts *counts = &report->total.counts;

	if (!profile->with_vectors)
		return "no sample has the vector registers of its instruction";

	if (kind == KIND_NAN || kind == KIND_INF || kind == KIND_SUBNORMAL) {
		if (2 * counts->blind > profile->with_vectors)
			return "the values of most samples are unknown";
		return NULL;
	}

	if (profile->with_vectors < FEW_SAMPLES)
		return "too few samples have registers";
	if (kind == KIND_IDLE_LANES && 10 * counts->unknown_masks > profile->with_vectors)
		return "masks were not recorded";
	if (kind == KIND_DIRTY_UPPER && !profile->has_upper_halves)
		return "no sample has the upper halves of the registers";
	return NULL;
}

/* Why the recording cannot show a finding of @kind, or NULL if it can. */
static const char *cannot_show(const struct simd_report *report, enum simd_kind kind)
{
	if (kind == KIND_MODE)
		return has_mxcsr(report) ? NULL : "no sample has MXCSR";
	if (report->profile->weight.samples < HOT_SAMPLES)
		return "it has too few samples";
	if (report->profile->longest_period > report->profile->weight.period / 4)
		return "one sample stands for over a quarter of the time";
	if (!knows_enough_code(report))
		return "over a tenth of the time in user space is in unknown code";

	if (kind == KIND_SCALAR && !knows_callers_of_libm(report))
		return "much time is in libm, and the samples lack the stack to tell its callers";
	if (kind < KIND_SCALAR)
		return cannot_show_values(report, kind);

	simd_report__for_each_entry(report, entry) {
		simd_entry__for_each_part(entry, part) {
			if (part->kind == PART_LOOP && !is_judged(entry, part, kind) &&
			    simd_report__share(report, part->weight.period) >= HOT_PERCENT)
				return "a hot loop lacks registers, or cannot be analysed";
		}
	}
	if (kind == KIND_SHORT && report->profile->snapshots.nr < FEW_SAMPLES)
		return "too few samples have general registers";
	return NULL;
}

int simd_gate__check(const struct simd_report *reports, size_t nr, unsigned int kinds)
{
	unsigned int found = 0;

	for (size_t i = 0; i < nr; i++) {
		simd_report__for_each_finding(&reports[i], finding)
			found |= 1U << finding->kind;
	}

	for (int kind = 0; kind < NR_KINDS; kind++) {
		size_t blind = 0;

		if (!((kinds & ~found) >> kind & 1))
			continue;

		while (blind < nr && cannot_show(&reports[blind], kind))
			blind++;
		if (blind == nr) {
			pr_err("--fail-on: this file cannot show %s, as %s.\n",
			       simd_kind_names[kind], cannot_show(reports, kind));
			return -EINVAL;
		}
	}
	return found & kinds ? SIMD_STATUS_FOUND : 0;
}
