/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of one event, added up by function and address. */
#ifndef __PERF_SIMD_PROFILE_H
#define __PERF_SIMD_PROFILE_H

#include <linux/list.h>

#include "../xregs/lanes.h"
#include "hits.h"
#include "modes.h"
#include "snapshots.h"

/* What the vector registers of some samples have shown. Each member is a sum. */
struct simd_counts {
	u64 samples, classes[NR_FLOAT_CLASSES];
	u64 lanes, active_lanes, unknown_masks;
	u64 missed_memory, dirty, blind;
	u64 gathers, gather_lines, contiguous_gathers;
};

/* The samples in one function */
struct simd_row {
	/* NULL for the samples that are in no map */
	struct simd_function *function;
	struct simd_weight weight;
	/* The part of @weight that is the kernel's */
	struct simd_weight in_kernel;
	struct simd_hits hits;
	/* The sum of the calls of those hits */
	u64 calls;
	/* Outside of loops, and then for each loop. NULL until a sample has vector registers. */
	struct simd_counts *counts;
	/* The first mode that was not the default, and the samples that had it */
	u32 mode;
	u64 in_mode, with_mxcsr;
};

struct simd_profile {
	struct list_head node;
	struct evsel *evsel;
	struct simd_weight weight;
	/* struct simd_row by function */
	struct simd_table rows;
	struct simd_modes modes;
	struct simd_snapshots snapshots;
	u64 longest_period;
	/* The period of the samples in libm, and the snapshots that were taken there */
	u64 libm_period, libm_snapshots;

	/*
	 * The samples whose vector registers belong to their instruction, and those whose
	 * registers are from elsewhere or were not captured.
	 */
	u64 with_vectors, unrelated;
	/* The samples with a NaN or an infinity that their loop may have dropped */
	u64 speculated;
	bool has_upper_halves;
	struct simd_moment first[NR_FLOAT_CLASSES];
	/* Among the first samples with the flag denormal, the first with an operand in memory */
	struct simd_row *reads_denormal;
	unsigned int with_denormal;
};

/* Find or add the profile that the samples of @evsel go to. */
struct simd_profile *simd_profile__of(struct list_head *profiles, struct evsel *evsel);
void simd_profile__delete(struct simd_profile *profile);
int simd_profile__add(struct simd_profile *profile, const struct xregs_sample *at);

#endif /* __PERF_SIMD_PROFILE_H */
