// SPDX-License-Identifier: GPL-2.0
/* The findings that rest on the vector registers and MXCSR. */
#include "findings.h"

/* At most so many functions get a finding of one kind. */
#define MAX_OF_A_KIND	3

static void find_class(struct simd_report *report, enum float_class class, enum simd_kind kind)
{
	struct simd_spot first = report->profile->first[class].spot;
	struct simd_finding finding = { .kind = kind };

	if (!report->profile->first[class].is_set)
		return;

	simd_report__for_each_entry(report, entry) {
		if (entry->counts.classes[class])
			finding.period += entry->row->weight.period;
		if (entry->row->function == first.function)
			finding.entry = entry;
	}
	finding.line = simd_spot__line(first);
	simd_report__add_finding(report, finding);
}

/*
 * A subnormal in memory shows in no register, but the instruction that reads it raises
 * a flag. Name the loop if the flag appeared there, and the loop has such operands.
 */
static void find_hidden_subnormals(struct simd_report *report, const struct simd_entry *entry)
{
	const struct simd_profile *profile = report->profile;
	const struct simd_part *likely = NULL;

	if (entry->row != profile->reads_denormal || profile->first[FLOAT_SUBNORMAL].is_set ||
	    profile->modes.flags[FLAG_DENORMAL].may_be_inherited)
		return;

	simd_entry__for_each_part(entry, part) {
		if (part->kind == PART_LOOP && part->counts.missed_memory &&
		    (!likely || part->weight.period > likely->weight.period))
			likely = part;
	}
	if (likely && simd_report__share(report, likely->weight.period) >= HOT_PERCENT) {
		simd_report__add_finding(report, (struct simd_finding) {
			KIND_SUBNORMAL, entry->row->weight.period, entry, likely, likely->line, 0,
		});
	}
}

static void find_mode(struct simd_report *report)
{
	struct simd_finding finding = { .kind = KIND_MODE };

	simd_report__for_each_entry(report, entry) {
		const struct simd_row *row = entry->row;

		if (row->in_mode && !finding.entry)
			finding.entry = entry;
		finding.period +=
			row->weight.period * simd_percent(row->in_mode, row->with_mxcsr) / 100;
	}
	if (finding.entry && report->profile->modes.mode.to.is_set)
		simd_report__add_finding(report, finding);
}

static bool find_dirty_upper(struct simd_report *report, const struct simd_entry *entry)
{
	const struct simd_counts *counts = &entry->counts;

	if (counts->samples < FEW_SAMPLES || 10 * counts->dirty < counts->samples)
		return false;

	simd_report__add_finding(report, (struct simd_finding) {
		.kind = KIND_DIRTY_UPPER,
		.period = (double)entry->row->weight.period * counts->dirty / counts->samples,
		.entry = entry,
	});
	return true;
}

static bool find_idle_lanes(struct simd_report *report, const struct simd_entry *entry,
			    const struct simd_part *part)
{
	double lanes = simd_counts__lanes(&part->counts);

	if (part->counts.samples < FEW_SAMPLES || !simd_work__is_vector(&part->work) || lanes < 0 ||
	    lanes >= 50)
		return false;
	/* The lanes must be under 50% by two standard errors, each at most 50% / sqrt(samples). */
	if ((50 - lanes) * (50 - lanes) * part->counts.samples < 100 * 100)
		return false;
	/* memcmp() and the like take a short string with one masked instruction. */
	if (part->kind != PART_LOOP && part->work.element.kind != 'f')
		return false;

	simd_report__add_finding(report, (struct simd_finding) {
		KIND_IDLE_LANES, part->weight.period, entry, part, part->line, 0,
	});
	return true;
}

void simd_report__find_bad_values(struct simd_report *report)
{
	unsigned int dirty = 0, idle = 0;

	find_class(report, FLOAT_NAN, KIND_NAN);
	find_class(report, FLOAT_INF, KIND_INF);
	find_class(report, FLOAT_SUBNORMAL, KIND_SUBNORMAL);
	simd_report__for_each_entry(report, entry)
		find_hidden_subnormals(report, entry);
	find_mode(report);

	simd_report__for_each_entry(report, entry) {
		if (dirty < MAX_OF_A_KIND)
			dirty += find_dirty_upper(report, entry);
		simd_entry__for_each_part(entry, part) {
			if (idle < MAX_OF_A_KIND)
				idle += find_idle_lanes(report, entry, part);
		}
	}
}
