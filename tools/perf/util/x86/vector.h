/* SPDX-License-Identifier: GPL-2.0 */
/* What one instruction does with vector registers, x87 or tiles. */
#ifndef __PERF_X86_VECTOR_H
#define __PERF_X86_VECTOR_H

#include <stdbool.h>
#include <linux/types.h>

/* The widths that are not 128, 256 or 512 bits. A width of 0 means no such operand. */
#define X86_WIDTH_SCALAR	1
#define X86_WIDTH_UNKNOWN	2	/* MMX and 3DNow! */
#define X86_WIDTH_TILE		8192

#define X86_MAX_INPUTS		3

/* The type of one lane */
struct x86_element {
	/* 'f' for a float, 'b' for a bfloat16, 'i' for an integer, or 0 */
	char kind;
	u8 bits;
};

struct x86_vector_operand {
	/* Its kind is 0 if the instruction has no such operand. */
	struct x86_element element;
	u8 lanes;
	/* The register's number and width. An operand in memory has 0 qwords. */
	u8 nr, qwords;
};

/* What an instruction adds to the work of a loop */
enum x86_role {
	X86_ROLE_NONE,
	/* Moves and shuffles */
	X86_ROLE_MOVE,
	/* Widening of integers, which scalar code never needs */
	X86_ROLE_UNPACK,
	X86_ROLE_LOGIC,
	/* Integer arithmetic and conversions, which compilers also use for single numbers */
	X86_ROLE_INTEGER,
	X86_ROLE_FLOAT,
	X86_NR_ROLES
};

/* The operations that have a meaning of their own for the analysis of a loop */
enum x86_operation {
	X86_OTHER_OPERATION,
	/* An addition or a subtraction */
	X86_ADDS,
	X86_MULTIPLIES,
	X86_MULTIPLIES_AND_ADDS,
	X86_DIVIDES,
	X86_TAKES_ROOT,
	/* RCP and RSQRT, which raise no exception */
	X86_ESTIMATES_RECIPROCAL,
	X86_ESTIMATES_ROOT,
	/* A comparison, a minimum or a maximum */
	X86_COMPARES,
	/* A gather or a scatter */
	X86_GATHERS,
	X86_NR_OPERATIONS
};

enum x86_encoding { X86_NO_VECTORS, X86_LEGACY_SSE, X86_VEX, X86_EVEX };

struct x86_vector_use {
	enum x86_encoding encoding:8;
	enum x86_role role:8;
	enum x86_operation operation:8;
	/* For x86_isa__name() */
	u8 isa;
	u16 width;
	/* The type of the first vector operand, and the number of lanes that a mask would have */
	struct x86_element element;
	u8 lanes;
	/* The type that counts for a loop. For a dot product, it is the type of the factors. */
	struct x86_element work_element;

	struct x86_vector_operand inputs[X86_MAX_INPUTS], result;
	/* The input of a multiply-add that is added, or the divisor of a division */
	u8 special_input;
	/* The indices of a gather or a scatter */
	struct x86_vector_operand indices;

	/* The mask is an opmask register other than K0, or the sign bits of a vector. */
	u8 opmask;
	struct x86_vector_operand vector_mask;
	/* A bit for each vector register that the instruction writes */
	u32 writes;
	bool writes_opmask:1;
	bool changes_mask:1;

	/* It moves several lanes from or to memory, other than the stack or a constant. */
	bool streams:1;
	/* It computes with floats, and does not just move bits that may be anything. */
	bool arithmetic:1;
	/* The values of its floats cannot be judged: x87, bf16, dot products and the like. */
	bool opaque:1;
	/* The result is a float. That of a comparison is a mask, whatever its type. */
	bool result_is_number:1;
	/* It makes a mask, or works only on the lanes that a mask selects. */
	bool selects:1;
	/* A lane of the result comes from other lanes of the inputs, as in HADDPS. */
	bool crosses_lanes:1;
	bool converts:1;
	bool converts_to_unsigned:1;
	/* It has {sae} or a rounding of its own, and so raises no exception. */
	bool suppresses_exceptions:1;
	/* The result does not depend on the inputs, as in "pxor %xmm0, %xmm0". */
	bool makes_constant:1;
};

struct x86_decoded;
void x86_vector_use__describe(struct x86_vector_use *use, const struct x86_decoded *decoded);

static inline bool x86_vector_use__has_mask(const struct x86_vector_use *use)
{
	return use->opmask || use->vector_mask.element.kind;
}

static inline bool x86_vector_use__estimates(const struct x86_vector_use *use)
{
	return use->operation == X86_ESTIMATES_RECIPROCAL || use->operation == X86_ESTIMATES_ROOT;
}

#endif /* __PERF_X86_VECTOR_H */
