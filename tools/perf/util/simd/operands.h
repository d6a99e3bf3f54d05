/* SPDX-License-Identifier: GPL-2.0 */
/* The values of an instruction's vector operands, lane by lane. */
#ifndef __PERF_SIMD_OPERANDS_H
#define __PERF_SIMD_OPERANDS_H

#include <stdio.h>

#include "../x86/vector.h"
#include "../xregs/block.h"
#include "../xregs/lanes.h"

/* The inputs have the numbers from 0 on, and the result comes after them. */
#define SIMD_RESULT		X86_MAX_INPUTS
#define SIMD_NR_OPERANDS	(SIMD_RESULT + 1)

struct simd_operands {
	struct x86_vector_use use;
	u64 values[SIMD_NR_OPERANDS][XREGS_MAX_QWORDS];
	/* A bit for each operand whose value is known */
	unsigned int known;
};

static inline const struct x86_vector_operand *
simd_operands__at(const struct simd_operands *operands, int nr)
{
	return nr == SIMD_RESULT ? &operands->use.result : &operands->use.inputs[nr];
}

static inline bool simd_operands__knows(const struct simd_operands *operands, int nr)
{
	return operands->known >> nr & 1;
}

/* The type of the operand's lanes, or NULL if the instruction has no such operand. */
const struct lane_type *simd_operands__type(const struct simd_operands *operands, int nr);
u64 simd_operands__lane(const struct simd_operands *operands, int nr, unsigned int lane);
/* How many lanes at the top of an operand are zero or, with @or_nan, the NaN of 0/0. */
unsigned int simd_operands__blank_lanes(const struct simd_operands *operands, int nr, bool or_nan);
/* Might the instruction work on two or three floats, in a register that has room for four? */
bool simd_operands__may_be_short(const struct simd_operands *operands);
/* A bit for each lane that only holds the zeros above a short vector, or their NaNs. */
u64 simd_operands__padding(const struct simd_operands *operands);
/* Print an operand as " XMM0:{1,_,3*}". A lane not in @active is _, and one in @marked gets *. */
void simd_operands__fprintf(const struct simd_operands *operands, int nr, u64 active, u64 marked,
			    FILE *fp);

#endif /* __PERF_SIMD_OPERANDS_H */
