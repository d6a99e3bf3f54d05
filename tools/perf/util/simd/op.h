/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample's instruction together with its registers: which lanes are active,
 * and what they hold.
 */
#ifndef __PERF_SIMD_OP_H
#define __PERF_SIMD_OP_H

#include <stdio.h>

#include "code.h"
#include "../xregs/key.h"

struct map_symbol;
struct simd_flags;

/* Beside the classes of floats. Zero counts as FLOAT_NORMAL. */
#define OP_NO_FLOATS	FLOAT_ZERO
#define OP_UNKNOWN	NR_FLOAT_CLASSES

struct simd_op {
	/* NULL if the code is not known */
	struct simd_site *site;
	struct xregs_block block;
	/* The registers are from before the instruction, from after it, or of another moment. */
	enum { REGS_BEFORE, REGS_AFTER, REGS_UNRELATED } moment;
};

bool evsel__has_vectors(struct evsel *evsel);
void simd_op__init(struct simd_op *op, const struct xregs_sample *at);
/* Return how many lanes are active, or -1 if that is not known. */
int simd_op__active_lanes(const struct simd_op *op);
unsigned int simd_op__class(const struct simd_op *op);
/* Add the sample to @counts, and return its class. */
unsigned int simd_op__count(const struct simd_op *op, struct simd_counts *counts);
/* The instruction, and the values of those of its operands that the sample has. */
void simd_op__fprintf(const struct simd_op *op, FILE *fp);

/* For the simd sort key */
struct simd_flags simd_op__flags(const struct xregs_sample *at);
/* For perf annotate: count a sample for its instruction, and get a comment on that, or NULL. */
void simd_site__count(const struct xregs_sample *at);
char *simd_site__note(const struct map_symbol *ms, u64 offset);

#endif /* __PERF_SIMD_OP_H */
