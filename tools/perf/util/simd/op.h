/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample's instruction together with its registers: which lanes are active, and
 * what they hold.
 */
#ifndef __PERF_SIMD_OP_H
#define __PERF_SIMD_OP_H

#include <stdio.h>

#include "spot.h"
#include "view.h"

struct simd_op {
	struct simd_spot spot;
	/* NULL if the code is not known */
	const struct simd_neighbours *code;
	struct xregs_block block;
	enum simd_timing timing;
};

/* When the registers of a sample were taken, if it has any */
enum simd_timing simd_sample__timing(const struct xregs_sample *at);

void simd_op__init(struct simd_op *op, const struct xregs_sample *at, struct simd_spot spot);
/* Return how many lanes are active, or -1 if that is not known. */
int simd_op__active_lanes(const struct simd_op *op);
/* The worst float of the instruction and the one before it, as from simd_judgement__class() */
unsigned int simd_op__class(const struct simd_op *op);
/* Print the instruction, and the values of those of its operands that the sample has. */
void simd_op__fprintf(const struct simd_op *op, FILE *fp);

/* What the registers show of the instruction and all its neighbours */
struct simd_sight {
	unsigned int class;
	/* Of the nearest instruction on a whole vector. There are no lanes if there is none. */
	unsigned int lanes;
	int active_lanes;
	/* An operand was in memory, and so is not in the sample. */
	bool missed_memory;
	/* The recording lacks the register of a mask, or of an operand. */
	bool lacks_mask, lacks_operand;
	/* It is SSE code, and an upper half of some vector register is not zero. */
	bool is_dirty;
};

struct simd_sight simd_op__look_around(const struct simd_op *op);

#endif /* __PERF_SIMD_OP_H */
