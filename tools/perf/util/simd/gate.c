// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "../debug.h"
#include "gate.h"

static bool knows_enough_code(const struct simd_report *report)
{
	u64 of_user = 0, unknown = 0;

	simd_report__for_each_entry(report, entry) {
		u64 period = entry->row->weight.period - entry->row->in_kernel.period, lacking = 0;

		for (int lack = LACKS_FILE; lack < NR_SIMD_LACKS; lack++)
			lacking += entry->lacks[lack].period;
		of_user += period;
		unknown += min(lacking, period);
	}
	return of_user && simd_percent(unknown, of_user) <= 10;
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
	const struct simd_profile *profile = report->profile;

	if (kind == KIND_MODE)
		return profile->modes.has_mxcsr ? NULL : "no sample has MXCSR";
	if (profile->weight.samples < HOT_SAMPLES)
		return "it has too few samples";
	if (!knows_enough_code(report))
		return "over a tenth of the time in user space is in unknown code";

	switch (kind) {
	case KIND_SCALAR:
	case KIND_SCALAR_INT:
	case KIND_DIVIDE:
	case KIND_GATHER:
		return NULL;
	case KIND_SHORT:
	case KIND_STRIDE:
	case KIND_MISALIGNED:
	case KIND_CHAIN:
		return profile->snapshots.nr < FEW_SAMPLES ?
			       "too few samples have general registers" :
			       NULL;
	case KIND_NAN ... KIND_IDLE_LANES:
	case NR_KINDS:
	default:
		return cannot_show_values(report, kind);
	}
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
