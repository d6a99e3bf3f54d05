// SPDX-License-Identifier: GPL-2.0
/* Notes: facts that may be harmless, and what a recording cannot tell. Each appears once. */
#include <string.h>

#include "../env.h"
#include "../evsel.h"
#include "../xregs/key.h"
#include "findings.h"

static struct simd_note *note(struct simd_report *report, enum simd_note_kind kind, u64 number)
{
	struct simd_note *added = &report->notes[report->nr_notes++];

	*added = (struct simd_note) { .kind = kind, .number = number };
	return added;
}

static void note_estimate(struct simd_report *report)
{
	simd_report__for_each_entry(report, entry) {
		simd_entry__for_each_part(entry, part) {
			struct simd_note *added;

			if (!part->facts.estimate ||
			    simd_report__share(report, part->weight.period) < HOT_PERCENT)
				continue;

			added = note(report, NOTE_ESTIMATE, 0);
			added->entry = entry;
			added->part = part;
			return;
		}
	}
}

static void note_code(struct simd_report *report)
{
	for (int lack = LACKS_FILE; lack < NR_SIMD_LACKS; lack++) {
		struct simd_weight weight = report->lacks[lack];

		/* A stray sample in a PLT or the like is not worth a line. */
		if (simd_report__share(report, weight.period) >= 0.5)
			note(report, NOTE_UNKNOWN_CODE, weight.samples)->lack = lack;
	}
}

static bool was_recorded(const struct simd_report *report, const char *name)
{
	struct xregs_set set;

	return xregs_set__parse(&set, name) &&
	       evlist__has_xregs(report->profile->evsel->evlist, &set);
}

static void note_values(struct simd_report *report)
{
	const struct simd_profile *profile = report->profile;
	u64 memory = report->total.counts.missed_memory;

	if (!was_recorded(report, "xmm")) {
		note(report, NOTE_NO_VECTORS, 0);
		return;
	}

	if (report->total.opaque)
		note(report, NOTE_OPAQUE, report->total.opaque);
	if (memory && 20 * memory >= profile->with_vectors)
		note(report, NOTE_MEMORY, memory);
	if (profile->speculated)
		note(report, NOTE_SPECULATED, profile->speculated);
	if (profile->unrelated)
		note(report, NOTE_UNRELATED, profile->unrelated);
	if (!was_recorded(report, "mxcsr"))
		note(report, NOTE_NO_MXCSR, 0);
}

void simd_report__add_notes(struct simd_report *report)
{
	const struct simd_profile *profile = report->profile;
	const struct perf_env *env = evsel__env(profile->evsel);

	/* Padding lanes, libraries and conversions raise flags too, so a flag is no finding. */
	for (int flag = 0; flag < NR_MXCSR_FLAGS; flag++) {
		if (profile->modes.flags[flag].to.is_set)
			note(report, NOTE_FLAG, flag);
	}
	note_estimate(report);

	if (profile->weight.samples < 10 * FEW_SAMPLES)
		note(report, NOTE_FEW_SAMPLES, profile->weight.samples);
	else if (profile->with_vectors && profile->with_vectors < 10 * FEW_SAMPLES)
		note(report, NOTE_FEW_VECTORS, profile->with_vectors);

	note_code(report);
	if (!profile->snapshots.nr && !profile->libm_snapshots)
		note(report, NOTE_NO_GPRS, 0);
	note_values(report);
	if (env && env->cpu_desc && strstr(env->cpu_desc, "QEMU TCG"))
		note(report, NOTE_EMULATED, 0);
}
