/* SPDX-License-Identifier: GPL-2.0 */
/* The length of a loop and the way it goes through memory, from the registers of its samples. */
#ifndef __PERF_SIMD_MEASURES_H
#define __PERF_SIMD_MEASURES_H

#include "../x86/elements.h"
#include "readings.h"

/* The least readings for a median, and for anything that is estimated from their spread */
#define FEW_READINGS	8
#define MANY_READINGS	40

/* Each number is 0 if the samples do not prove it. */
struct simd_measures {
	/* How many snapshots the others rest on */
	unsigned int readings;
	/* How often the source's body runs in one run of the loop, in all its copies together */
	u64 elements;
	/* The rounds of this copy alone */
	u64 rounds;
	/* The bytes from one element to the next, in the array where that is largest */
	u64 stride;
	/* How many arrays take a cache line for each element, and use little of that line */
	unsigned int sparse_arrays;
	/* The percentage of its vector accesses that cross a cache line */
	unsigned int crossing;
	/* The bytes that the loop comes back to again and again, if those are all that it uses */
	u64 working_set;
};

void simd_measures__of_loop(struct simd_measures *measures, const struct x86_round *round,
			    const struct x86_elements *elements,
			    const struct simd_function *function,
			    const struct simd_snapshots *snapshots);
/* The elements of a loop, going by the snapshots in some @blocks around it. Or 0. */
u64 simd_measures__elements_around(const struct x86_round *round,
				   const struct x86_elements *elements,
				   const struct simd_function *function,
				   const struct simd_snapshots *snapshots, const u32 *blocks,
				   u32 nr_blocks);

#endif /* __PERF_SIMD_MEASURES_H */
