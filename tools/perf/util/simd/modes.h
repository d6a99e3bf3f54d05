/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When the flags and the mode in MXCSR first changed. Both stay set, so two samples bracket that.
 */
#ifndef __PERF_SIMD_MODES_H
#define __PERF_SIMD_MODES_H

#include "spot.h"

#define NR_MXCSR_FLAGS	5
#define FLAG_DENORMAL	1

/* One sample, or none if @is_set is false */
struct simd_moment {
	struct simd_spot spot;
	u64 time;
	pid_t tid;
	bool is_set;
};

/* The two samples of a thread between which MXCSR first showed something */
struct simd_change {
	struct simd_moment from, to;
	u32 mxcsr;
	/* The thread has no earlier sample, and did not begin with an exec that was recorded. */
	bool may_be_inherited;
};

/* Start with zeros. */
struct simd_modes {
	/* The last sample of each thread */
	struct simd_table threads;
	struct simd_change flags[NR_MXCSR_FLAGS], mode;
	bool flags_were_cleared;
};

struct simd_moment simd_moment__of(const struct xregs_sample *at, struct simd_spot spot);
bool simd_sample__mxcsr(const struct xregs_sample *at, u32 *mxcsr);

/* This needs each sample in the order of time, whatever the filters say. */
int simd_modes__follow(struct simd_modes *modes, const struct xregs_sample *at);
void simd_modes__exit(struct simd_modes *modes);

#endif /* __PERF_SIMD_MODES_H */
