/* SPDX-License-Identifier: GPL-2.0 */
/* What perf simd report has found for one event. Text and JSON are two printers of this. */
#ifndef __PERF_SIMD_REPORT_H
#define __PERF_SIMD_REPORT_H

#include "entry.h"

enum simd_kind {
	KIND_NAN,
	KIND_INF,
	KIND_SUBNORMAL,
	KIND_MODE,
	KIND_DIRTY_UPPER,
	KIND_IDLE_LANES,
	KIND_SCALAR,
	KIND_SCALAR_INT,
	KIND_SHORT,
	KIND_STRIDE,
	KIND_MISALIGNED,
	KIND_CHAIN,
	KIND_DIVIDE,
	KIND_GATHER,
	NR_KINDS
};

extern const char * const simd_kind_names[NR_KINDS];

/* Something that deserves a look. Its numbers are in its entry and its part. */
struct simd_finding {
	enum simd_kind kind;
	/* The period of the code that it is about */
	u64 period;
	const struct simd_entry *entry;
	/* NULL if the finding is not about one loop */
	const struct simd_part *part;
	struct simd_line line;
	/* For the finding on many small loops, their number */
	u64 nr_loops;
};

/* A fact that may be harmless, or something that the recording cannot tell */
struct simd_note {
	enum simd_note_kind {
		/* @number is the flag's. */
		NOTE_FLAG,
		NOTE_ESTIMATE,
		/* In these, @number is that of the samples concerned. */
		NOTE_FEW_SAMPLES,
		NOTE_FEW_VECTORS,
		NOTE_UNKNOWN_CODE,
		NOTE_OPAQUE,
		NOTE_MEMORY,
		NOTE_SPECULATED,
		NOTE_UNRELATED,
		NOTE_NO_GPRS,
		NOTE_NO_VECTORS,
		NOTE_NO_MXCSR,
		NOTE_EMULATED,
	} kind;
	u64 number;
	/* For NOTE_UNKNOWN_CODE */
	enum simd_lack lack;
	/* For NOTE_ESTIMATE */
	const struct simd_entry *entry;
	const struct simd_part *part;
};

#define SIMD_MAX_NOTES	32

struct simd_report {
	const struct simd_profile *profile;
	/* The hottest comes first. */
	struct simd_entry *entries;
	size_t nr_entries;
	/* The sums of all entries. Its row and its parts are not set. */
	struct simd_entry total;
	/* The samples whose code is unknown, by the reason */
	struct simd_weight lacks[NR_SIMD_LACKS];
	/* The costliest comes first. */
	struct simd_finding *findings;
	size_t nr_findings;
	struct simd_note notes[SIMD_MAX_NOTES];
	size_t nr_notes;
	int err;
};

#define simd_report__for_each_entry(report, entry)					\
	for (const struct simd_entry *entry = (report)->entries;			\
	     entry < (report)->entries + (report)->nr_entries; entry++)

#define simd_report__for_each_finding(report, finding)					\
	for (const struct simd_finding *finding = (report)->findings;			\
	     finding < (report)->findings + (report)->nr_findings; finding++)

/* Fill in the entries. This uses up the hits of @profile. */
int simd_report__init(struct simd_report *report, struct simd_profile *profile,
		      enum simd_detail detail);
void simd_report__exit(struct simd_report *report);
/* Put @finding in its place. If memory is short, set the report's error. */
void simd_report__add_finding(struct simd_report *report, struct simd_finding finding);

/* The percentage that @period has of all the time */
static inline double simd_report__share(const struct simd_report *report, u64 period)
{
	return simd_percent(period, report->profile->weight.period);
}

#endif /* __PERF_SIMD_REPORT_H */
