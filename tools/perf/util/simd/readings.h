/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The values that sums of the data flow had in the snapshots of some blocks. A value is
 * read only if it follows from the registers and stack slots at the snapshot's instruction.
 */
#ifndef __PERF_SIMD_READINGS_H
#define __PERF_SIMD_READINGS_H

#include "../x86/dataflow.h"
#include "snapshots.h"

#define SIMD_MAX_SUMS		24
/* More would not make a median any better. */
#define SIMD_MAX_READINGS	512

/* The sums in one snapshot */
struct simd_reading {
	s64 values[SIMD_MAX_SUMS];
	u32 known;
};

struct simd_readings {
	/*
	 * The caller sets these. Bit i of @wanted asks for sums[i]. Bit i of @counts says that
	 * it is a count, so its low 32 bits will do if the registers do not give all 64.
	 */
	struct x86_sum sums[SIMD_MAX_SUMS];
	u32 wanted, counts;
	/* Sums that are known to be 0 in all the blocks */
	const struct x86_sum *identities;
	int nr_identities;

	struct simd_reading rows[SIMD_MAX_READINGS];
	unsigned int nr;
};

static inline bool simd_reading__has(const struct simd_reading *reading, int sum)
{
	return reading->known >> sum & 1;
}

void simd_readings__take(struct simd_readings *readings, struct x86_dataflow *flow,
			 const struct simd_function *function,
			 const struct simd_snapshots *snapshots, const u32 *blocks, u32 nr_blocks);

#endif /* __PERF_SIMD_READINGS_H */
