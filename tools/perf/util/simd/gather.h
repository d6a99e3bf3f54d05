/* SPDX-License-Identifier: GPL-2.0 */
/* Where the indices of a gather or a scatter point. */
#ifndef __PERF_SIMD_GATHER_H
#define __PERF_SIMD_GATHER_H

#include "op.h"
#include "snapshots.h"

struct simd_gather {
	/* How many cache lines its lanes touch */
	unsigned int lines;
	/* Each index is one more than the one before it, so a plain load would do. */
	bool is_contiguous;
};

/* Return false unless a gather is at or near the sample, and its indices are still there. */
bool simd_gather__find(struct simd_gather *gather, const struct simd_op *op,
		       const struct simd_snapshot *snapshot);

#endif /* __PERF_SIMD_GATHER_H */
