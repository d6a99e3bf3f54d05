/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample's instruction together with its registers: which lanes are active, and
 * what they hold.
 */
#ifndef __PERF_SIMD_OP_H
#define __PERF_SIMD_OP_H

#include <stdio.h>

#include "../xregs/key.h"
#include "site.h"

/* Beside the classes of floats. Zero counts as FLOAT_NORMAL. */
#define OP_NO_FLOATS	FLOAT_ZERO
#define OP_UNKNOWN	NR_FLOAT_CLASSES

struct simd_op {
	/* Its function is NULL if the sample is in no map. */
	struct simd_place place;
	/* NULL if the code is not known */
	const struct simd_site *site;
	struct xregs_block block;
	/* The registers are from before the instruction, from after it, or of another moment. */
	enum { REGS_BEFORE, REGS_AFTER, REGS_UNRELATED } moment;
};

bool evsel__has_vectors(struct evsel *evsel);
/*
 * Fill @al, which the caller initializes and releases, with the place of the sample's
 * instruction. For a tracepoint with the user's IP, that is where the task entered the kernel.
 */
void simd_sample__locate(const struct xregs_sample *at, struct addr_location *al);
void simd_op__init(struct simd_op *op, const struct xregs_sample *at);
/* Return how many lanes are active, or -1 if that is not known. */
int simd_op__active_lanes(const struct simd_op *op);
/* Of the instruction and the one before it */
unsigned int simd_op__class(const struct simd_op *op);

/* What the registers show of the instruction and all its neighbours */
struct simd_sight {
	unsigned int class;
	/* Of the nearest instruction on a whole vector. No lanes if there is none. */
	unsigned int lanes;
	int active_lanes;
	/* An operand was in memory, and so is not in the sample. */
	bool missed_memory;
	/* The recording lacks a register of a mask, or of an operand. */
	bool lacks_mask, lacks_operand;
	/* It is SSE code, and an upper half of some vector register is not zero. */
	bool dirty;
};

struct simd_sight simd_op__look_around(const struct simd_op *op);
/* The instruction, and the values of those of its operands that the sample has. */
void simd_op__fprintf(const struct simd_op *op, FILE *fp);

/* The lanes of each input and then of the result, or NULL where they are not known */
struct simd_values {
	const u64 *of[MAX_SIMD_INPUTS + 1];
};

/* The lanes that hold only the zeros above a short vector, or their NaNs. */
u64 simd_insn__padding(const struct simd_insn *insn, const struct simd_values *values);
/* As " XMM0:{1,_,3*}", for lanes that are not in @active and that are in @marked. */
void simd_operand__fprintf(const struct simd_operand *operand, const u64 *value, u64 active,
			   u64 marked, FILE *fp);

#endif /* __PERF_SIMD_OP_H */
