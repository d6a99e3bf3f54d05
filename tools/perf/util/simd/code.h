/* SPDX-License-Identifier: GPL-2.0 */
/* The x86 instruction at an address, as far as its vector operands go. */
#ifndef __PERF_SIMD_CODE_H
#define __PERF_SIMD_CODE_H

#include <stdbool.h>
#include <linux/types.h>

#include "../xregs/lanes.h"

struct addr_location;
struct dso;

#ifdef HAVE_LIBZYDIS_SUPPORT
#define SIMD_MISSING	NULL
#else
#define SIMD_MISSING	"this perf was built without Zydis; install libzydis-dev and build it again"
#endif

#define SIMD_SCALAR	1
#define MAX_SIMD_INPUTS	3

struct simd_operand {
	/* NULL if there is no such operand */
	const struct lane_type *type;
	u8 lanes;
	/* A vector register and its width, or with a width of 0, memory */
	u8 nr, qwords;
};

struct simd_insn {
	u8 bytes[15], length;
	bool is_64_bit;
	/* As in struct simd_flags */
	u8 arch;
	/* In bits, or SIMD_SCALAR, or 0 if it has no vector operand */
	u16 width;
	const struct lane_type *type;
	u8 lanes;

	/* The number of an opmask register other than K0, or a vector of sign bits */
	u8 opmask;
	struct simd_operand vector_mask;
	bool changes_mask;

	/* It computes with floats, and does not just move bits that may be anything. */
	bool arithmetic;
	struct simd_operand inputs[MAX_SIMD_INPUTS], result;
	/* A comparison's result is a mask, whatever its type. */
	bool result_is_number;
	/* A bad input need not show in the result. */
	bool hides_inputs;
};

/* What a set of samples has shown of its instructions. */
struct simd_counts {
	u64 samples;
	u64 lanes, active_lanes, unknown_masks;
	u64 classes[NR_FLOAT_CLASSES];
};

struct simd_site {
	struct simd_insn insn;
	/* The instruction that ran before this one, if the function leaves no other way */
	const struct simd_site *before;
	struct simd_counts counts;
};

/* Return NULL if the code cannot be read or decoded. */
struct simd_site *simd_site__find(const struct addr_location *al, bool is_64_bit);
/* Only one that has been found before. */
struct simd_site *dso__simd_site(struct dso *dso, u64 addr);
void dso__free_simd_sites(struct dso *dso);

#endif /* __PERF_SIMD_CODE_H */
