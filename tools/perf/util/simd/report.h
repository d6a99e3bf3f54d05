/* SPDX-License-Identifier: GPL-2.0 */
/* What perf simd report has found for one event. Text and JSON are two printers of this. */
#ifndef __PERF_SIMD_REPORT_H
#define __PERF_SIMD_REPORT_H

#include <stdio.h>

#include "profile.h"
#include "source.h"

/* With fewer samples, a share can be off by 20 points. */
#define FEW_SAMPLES	30
/* With fewer, no loop is called hot. */
#define HOT_SAMPLES	10
/*
 * The least shares for a loop's row in the table: that of its function, its own
 * if the function has no arithmetic, and its own otherwise
 */
#define MIN_FUNCTION_SHARE	0.01
#define MIN_INTEGER_SHARE	0.02
#define MIN_LOOP_SHARE	0.002

enum { WIDTH_SCALAR, WIDTH_128, WIDTH_256, WIDTH_512, NR_WIDTHS };

/* A part of a function that has samples */
struct simd_part {
	enum simd_part_kind {
		PART_STRAIGHT, /* all that is in no loop */
		PART_LOOP,
		PART_UNROLLED, /* the remainder of a vector loop, without a loop of its own */
	} kind;
	/* It does the rounds that the vector loop before it has left. */
	bool is_remainder;
	/* The loops around it */
	unsigned int depth;
	/* Its own samples, those with its inner loops', and those in scalar float arithmetic */
	u64 samples, all_samples, scalar_samples;
	struct simd_work work;
	struct simd_line line;
	/* As objdump shows it */
	u64 address;
	struct simd_counts counts;
};

struct simd_entry {
	const struct simd_row *row;
	const char *name, *file;
	bool has_symbol;
	/*
	 * Samples by the width of their loop or block, and those whose code or
	 * values are unknown
	 */
	u64 widths[NR_WIDTHS], unknown;
	struct simd_counts counts;
	struct simd_work work;
	/*
	 * An outer loop comes before its inner ones. Only a function that is hot
	 * enough has parts.
	 */
	struct simd_part *parts;
	unsigned int nr_parts;
};

#define SIMD_KINDS "scalar, idle_lanes, dirty_upper, nan, inf, subnormal and mode"

enum simd_kind {
	KIND_NAN,
	KIND_INF,
	KIND_SUBNORMAL,
	KIND_MODE,
	KIND_DIRTY_UPPER,
	KIND_IDLE_LANES,
	KIND_SCALAR,
	/* A fact, or a limit of the recording, that is no finding */
	KIND_NOTE,
};

extern const char * const simd_kind_names[KIND_NOTE];

struct simd_finding {
	enum simd_kind kind;
	/* The samples of the code that it is about, and its place among those with as many */
	u64 cost, order;
	const char *function;
	struct simd_line line;
	/* Its lines are apart by "\n    ". */
	char *text;
};

struct simd_report {
	const struct simd_profile *profile;
	const char *event;
	/* The hottest first */
	struct simd_entry *entries;
	size_t nr_entries;
	/* The costliest first, and then the notes */
	struct simd_finding *findings;
	size_t nr_findings;
	int err;
};

/* Source lines are costly, so without @all only the hot loops of hot functions become parts. */
int simd_report__build(struct simd_report *report, const struct simd_profile *profile, bool all);
void simd_report__exit(struct simd_report *report);

/* Name the function of @row. */
struct simd_entry simd_entry__of(const struct simd_row *row);
/* The active lanes in percent, or a negative number if they are not known. */
double simd_counts__lanes(const struct simd_counts *counts);

void simd_report__add_findings(struct simd_report *report);
void simd_report__add_notes(struct simd_report *report);
/* Add a finding or a note. Its text is what the caller writes to the result, and then closes. */
FILE *simd_report__say(struct simd_report *report, enum simd_kind kind, u64 cost,
		       const char *function, struct simd_line line);
void simd_moment__fprintf(const struct simd_moment *moment, FILE *fp);
/* "in thread 7,\n    after ... and before ..." */
void simd_change__fprintf(const struct simd_change *change, FILE *fp);
/* Why the recording cannot show a finding of @kind, or NULL if it can. */
const char *simd_report__cannot_show(const struct simd_report *report, enum simd_kind kind);

#define WORK_TEXT_LEN	8
/* As op_width and op_type have them, or NULL for unknown. */
const char *simd_work__width(const struct simd_work *work, char text[WORK_TEXT_LEN]);
const char *simd_work__type(const struct simd_work *work, char text[WORK_TEXT_LEN]);

/* Both leave out the functions with under @min_percent of the samples. */
void simd_report__fprintf(const struct simd_report *report, float min_percent, FILE *fp);
void simd_reports__fprintf_json(const struct simd_report *reports, size_t nr, float min_percent,
				FILE *fp);

#endif /* __PERF_SIMD_REPORT_H */
