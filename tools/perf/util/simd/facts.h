/* SPDX-License-Identifier: GPL-2.0 */
/* What the code and the samples say about one hot loop. Findings are made from this. */
#ifndef __PERF_SIMD_FACTS_H
#define __PERF_SIMD_FACTS_H

#include "../x86/carried.h"
#include "measures.h"
#include "profile.h"

struct simd_facts {
	/* The loop's width and type, corrected for scalar sums and for calls of libm */
	struct simd_work work;

	/* It has a call. Some calls are only for errors, so tell if one has run. */
	bool has_call, has_hot_call;
	/* Of its calls of libm for one number, the one with the most snapshots, and their number */
	const char *libm_callee;
	u64 libm_calls;
	/* X86_ESTIMATES_RECIPROCAL or X86_ESTIMATES_ROOT, if the loop has such an instruction */
	enum x86_operation estimate;
	/* The period that its divisions and roots take, and its gathers and scatters */
	u64 dividing, gathering;
	bool has_root, has_division;

	/* The rest is known only for an innermost loop whose round could be analysed. */
	bool has_round;
	bool is_counted, ends_early, has_branches;
	/* It picks from an array by an index, or has its stride in a register. */
	bool is_indirect, has_variable_stride;
	/*
	 * @divides_memory: a division may be waiting for a load. @has_fixed_divisor: all
	 * divisors stay the same throughout the loop.
	 */
	bool divides_memory, has_fixed_divisor;
	unsigned int per_round, nr_insns, nr_vector_accesses;
	struct x86_carried carried;
	struct simd_measures measures;
};

/* The analysis of one function's loops. Set the first two members, and the others to zero. */
struct simd_analysis {
	const struct simd_profile *profile;
	const struct simd_row *row;
	/* The data flow is built when it is first needed. */
	struct x86_dataflow flow;
	bool has_tried_flow, has_flow;
	unsigned int lookups;
};

void simd_analysis__exit(struct simd_analysis *analysis);
/* @blocks has the weight of each block of the function. */
void simd_analysis__facts(struct simd_analysis *analysis, int loop,
			  const struct simd_weight *blocks, struct simd_facts *facts);
/*
 * Get the elements that one round of a vector @loop does, and those of a whole run. The
 * loop need not have samples: the @blocks around it have its count too.
 */
bool simd_analysis__run_around(struct simd_analysis *analysis, int loop, const u32 *blocks,
			       u32 nr_blocks, unsigned int *per_round, u64 *elements);

#endif /* __PERF_SIMD_FACTS_H */
