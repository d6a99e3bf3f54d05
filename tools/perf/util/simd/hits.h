/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples of one function by address. A large program has many such tables, so they are lean.
 */
#ifndef __PERF_SIMD_HITS_H
#define __PERF_SIMD_HITS_H

#include <stdbool.h>
#include <linux/types.h>

/* Shares go by the period. The number of samples tells how far a share can be trusted. */
struct simd_weight {
	u64 samples, period;
};

static inline void simd_weight__add(struct simd_weight *weight, struct simd_weight more)
{
	weight->samples += more.samples;
	weight->period += more.period;
}

/* The samples at one address */
struct simd_hit {
	struct simd_weight weight;
	/* From the start of the function */
	u32 offset;
	/* How many snapshots in libm lead back to a call here */
	u32 calls;
};

/* A table that is all zeros is empty. The caller frees @slots. */
struct simd_hits {
	struct simd_hit *slots;
	u32 nr, size;
};

static inline bool simd_hit__is_used(const struct simd_hit *hit)
{
	return hit->weight.samples || hit->calls;
}

/* Add @more to the hit at its offset. */
int simd_hits__add(struct simd_hits *hits, struct simd_hit more);
/* The result is all zeros if there is no hit at @offset. */
struct simd_hit simd_hits__at(const struct simd_hits *hits, u32 offset);

#define simd_hits__for_each(hits, hit)							\
	for (const struct simd_hit *hit = (hits)->slots;				\
	     hit < (hits)->slots + (hits)->size; hit++)					\
		if (simd_hit__is_used(hit))

#endif /* __PERF_SIMD_HITS_H */
