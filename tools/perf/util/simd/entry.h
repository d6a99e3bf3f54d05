/* SPDX-License-Identifier: GPL-2.0 */
/* One function of the report: its time by width, and its loops. */
#ifndef __PERF_SIMD_ENTRY_H
#define __PERF_SIMD_ENTRY_H

#include "facts.h"

enum { WIDTH_SCALAR, WIDTH_128, WIDTH_256, WIDTH_512, WIDTH_TILE, NR_WIDTHS };

/* Why a loop is scalar */
enum simd_cause {
	CAUSE_UNKNOWN,
	CAUSE_ORDERED_SUM,
	CAUSE_RECURRENCE,
	CAUSE_CALL,
	CAUSE_OVERLAP,
	CAUSE_REMAINDER,
	CAUSE_STRIDE,
	CAUSE_INDIRECT,
	CAUSE_BRANCH,
	CAUSE_X87,
	NR_CAUSES
};

/* A part of a function that has samples */
struct simd_part {
	enum simd_part_kind {
		/* All that is in no loop */
		PART_STRAIGHT,
		PART_LOOP,
		/*
		 * The remainder of a vector loop, which the compiler has written out without a loop
		 */
		PART_UNROLLED,
	} kind;
	/* The loop's number in its function, and how many loops are around it */
	int loop;
	unsigned int depth;
	/* It does the elements that a vector loop has left. */
	bool is_remainder;
	/* Its own samples, and those together with its inner loops' */
	struct simd_weight weight, with_inner;
	/* The period of its arithmetic on single floats, and that of its calls of libm */
	u64 scalar_period, libm_period;
	struct simd_work work, scalar_work;
	struct simd_line line, library_line;
	u64 address;
	struct simd_counts counts;
	/* All zeros unless the loop is hot enough to be analysed */
	struct simd_facts facts;
	enum simd_cause cause;
};

struct simd_entry {
	const struct simd_row *row;
	const char *name, *file;
	/* It is cold, and its samples show no floats or vectors, so it was not decoded. */
	bool is_skipped;
	/* The period by the width of its loop or block, and the newest extension of each width */
	u64 widths[NR_WIDTHS];
	u8 isas[NR_WIDTHS];
	/* The samples whose code is unknown, and those together with the ones in x87 or MMX code */
	struct simd_weight lacking, unknown;
	/* The samples in code whose values cannot be judged */
	u64 opaque;
	/* The period of its loops of single floats, and how many of those have samples */
	u64 scalar_loops_period, nr_scalar_loops;
	/* The period of the blocks that are in no loop */
	u64 straight_period;
	struct simd_counts counts;
	struct simd_work work;
	/* An outer loop comes before its inner ones. A function that is not hot may have none. */
	struct simd_part *parts;
	unsigned int nr_parts;

	/* A vector loop whose runs are too short for it. @period is 0 if there is no such loop. */
	struct simd_short_runs {
		/* The period of the loop's set-up and remainder */
		u64 period;
		u64 elements, address;
		unsigned int per_round;
		struct simd_line line;
	} short_runs;
};

#define simd_entry__for_each_part(entry, part)						\
	for (struct simd_part *part = (entry)->parts;				\
	     part < (entry)->parts + (entry)->nr_parts; part++)

static inline double simd_percent(double part, double all)
{
	return all ? 100 * part / all : 0;
}

/* A loop is hot from this share of the time on, if it has that many samples. */
#define HOT_PERCENT	5
#define HOT_SAMPLES	10
/* With fewer samples, a share can be off by 20 points. */
#define FEW_SAMPLES	30

/* How much of the cold code is looked at. Decoding is costly, and source lines are more so. */
enum simd_detail { HOT_LOOPS, ALL_LOOPS, ALL_LINES };

/* Fill in @entry, which has its row. */
int simd_entry__fill(struct simd_entry *entry, struct simd_analysis *analysis,
		     enum simd_detail detail);
/* The active lanes in percent, or a negative number if they are not known */
double simd_counts__lanes(const struct simd_counts *counts);

/* Do nearly all of the gathers take elements that are next to each other? */
static inline bool simd_counts__gathers_neighbours(const struct simd_counts *counts)
{
	return simd_percent(counts->contiguous_gathers, counts->gathers) >= 90;
}

#endif /* __PERF_SIMD_ENTRY_H */
