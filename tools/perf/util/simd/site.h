/* SPDX-License-Identifier: GPL-2.0 */
/* The instruction at a sample's address, and those around it that its registers tell of. */
#ifndef __PERF_SIMD_SITE_H
#define __PERF_SIMD_SITE_H

#include "code.h"

#define MAX_NEIGHBOURS	4

/* An instruction of the same basic block that computes with vector registers */
struct simd_neighbour {
	struct simd_insn insn;
	/* The vector registers that are written between it and the sample, and whether a mask is */
	u32 changed;
	bool masks_changed;
	/* No other instruction is between. */
	bool adjacent;
};

struct simd_site {
	struct simd_place place;
	struct simd_insn insn;
	/* The nearest first. Those before it have run, and those after it will. */
	struct simd_neighbour before[MAX_NEIGHBOURS], after[MAX_NEIGHBOURS];
	u8 nr_before, nr_after;
};

/* Return NULL if the code cannot be read or decoded. The result is valid until the next call. */
const struct simd_site *simd_site__find(const struct simd_place *place);
/* Drop what is remembered, as a dso is going away. */
void simd_site__forget(void);

#endif /* __PERF_SIMD_SITE_H */
