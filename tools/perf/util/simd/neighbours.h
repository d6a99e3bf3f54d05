/* SPDX-License-Identifier: GPL-2.0 */
/* The instruction at a sample's address, and those around it that its registers tell of. */
#ifndef __PERF_SIMD_NEIGHBOURS_H
#define __PERF_SIMD_NEIGHBOURS_H

#include "function.h"

#define MAX_NEIGHBOURS	4

/* An instruction of the same basic block that computes with vector registers */
struct simd_neighbour {
	struct x86_insn insn;
	/* The registers that are written between this instruction and the sample */
	u32 changed_vectors;
	u16 changed_gprs;
	bool changed_masks;
	/* No other instruction is between the two. */
	bool is_adjacent;
};

struct simd_neighbours {
	const struct simd_function *function;
	struct x86_insn insn;
	/* The nearest comes first. Those before the sample have run, and those after it will. */
	struct simd_neighbour before[MAX_NEIGHBOURS], after[MAX_NEIGHBOURS];
	u8 nr_before, nr_after;
};

/* Return NULL if the code is not known. The result is valid until the next call. */
const struct simd_neighbours *simd_neighbours__find(struct simd_function *function, u64 address);
/* Drop what is remembered, as a function is going away. */
void simd_neighbours__forget(void);

#endif /* __PERF_SIMD_NEIGHBOURS_H */
