/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of one event, added up by function and basic block. */
#ifndef __PERF_SIMD_PROFILE_H
#define __PERF_SIMD_PROFILE_H

#include <sys/types.h>

#include "../hashmap.h"
#include "op.h"

#define NR_MXCSR_FLAGS	5
#define FLAG_DENORMAL	1
/* A change of the mode is kept beside those of the flags. */
#define CHANGE_OF_MODE	NR_MXCSR_FLAGS

/* What the registers of some samples have shown */
struct simd_counts {
	u64 samples, classes[NR_FLOAT_CLASSES];
	u64 lanes, active_lanes, unknown_masks;
	u64 missed_memory, dirty, blind;
};

struct simd_row {
	/* NULL for the samples that are in no map */
	struct simd_function *function;
	struct map *map;
	u64 samples;
	/* The offsets of its samples, while they are too few to decode the function for */
	u32 *waiting, nr_waiting;
	/* By block. A function without code has none. */
	u32 *block_samples;
	/* Outside of loops, and then for each loop. NULL until a sample has registers. */
	struct simd_counts *counts;
	/* The first mode that was not the default, and the samples that had it */
	u32 mode;
	u64 in_mode, with_mxcsr;
};

/* One sample. Its row is NULL if there has been none. */
struct simd_moment {
	struct simd_row *row;
	u64 addr, time;
	pid_t tid;
};

/* The two samples of a thread between which MXCSR first showed something */
struct simd_change {
	struct simd_moment from, to;
	u32 mxcsr;
	/* The thread has no earlier sample, and did not begin with an exec that was recorded. */
	bool maybe_inherited;
};

struct simd_profile {
	struct list_head node;
	struct evsel *evsel;
	/* struct simd_row by function, and the last sample of each thread by its ID */
	struct hashmap rows, threads;
	u64 samples, lacks[NR_SIMD_LACKS];
	/* The samples with vectors that are their instruction's, and those with others */
	u64 with_registers, unrelated;
	/* The samples with a NaN or an infinity that their loop may have dropped */
	u64 speculated;
	/* Of the first samples with the flag denormal, the first with an operand in memory */
	struct simd_row *reads_denormal;
	unsigned int with_denormal;
	bool has_upper_halves, has_mxcsr, flags_were_cleared;
	struct simd_moment first[NR_FLOAT_CLASSES];
	struct simd_change changes[CHANGE_OF_MODE + 1];
};

/* Find or add the profile that the samples of @evsel go to. */
struct simd_profile *simd_profile__of(struct list_head *profiles, struct evsel *evsel);
void simd_profile__delete(struct simd_profile *profile);
/* MXCSR is sticky, so this needs each sample in the order of time, whatever the filters. */
int simd_profile__follow(struct simd_profile *profile, const struct xregs_sample *at);
int simd_profile__add(struct simd_profile *profile, const struct xregs_sample *at);
/* Decode the functions that are still waiting and have at least @min_share of the samples. */
int simd_profile__finish(struct simd_profile *profile, double min_share);

#endif /* __PERF_SIMD_PROFILE_H */
