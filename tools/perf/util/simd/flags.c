// SPDX-License-Identifier: GPL-2.0
/* x86's values of the sort key simd: the encoding, and how full the mask is. */
#include "hooks.h"
#include "op.h"

struct simd_flags simd_op__flags(const struct xregs_sample *at)
{
	static const u8 arches[] = {
		[X86_LEGACY_SSE] = SIMD_OP_FLAGS_ARCH_SSE,
		[X86_VEX] = SIMD_OP_FLAGS_ARCH_AVX,
		[X86_EVEX] = SIMD_OP_FLAGS_ARCH_AVX512,
	};
	struct simd_flags flags = at->sample->simd_flags;
	const struct x86_vector_use *use;
	struct simd_op op;
	int active;

	if (!evsel__has_vectors(at->evsel))
		return flags;

	simd_op__init(&op, at, simd_spot__of_sample(at));
	if (!op.code)
		return flags;

	use = &op.code->insn.vector;
	active = simd_op__active_lanes(&op);
	flags.arch = arches[use->encoding];
	if (active < 0 || !x86_vector_use__has_mask(use))
		return flags;

	if (!active)
		flags.pred = SIMD_OP_FLAGS_PRED_EMPTY;
	else if (active < use->lanes)
		flags.pred = SIMD_OP_FLAGS_PRED_PARTIAL;
	else
		flags.pred = SIMD_OP_FLAGS_PRED_FULL;
	return flags;
}
