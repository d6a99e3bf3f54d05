// SPDX-License-Identifier: GPL-2.0
/* x86's values of the simd sort key: the encoding, and how full the mask is. */
#include "hooks.h"
#include "op.h"

struct simd_flags simd_op__flags(const struct xregs_sample *at)
{
	struct simd_flags flags = at->sample->simd_flags;
	const struct simd_insn *insn;
	struct simd_op op;
	int active;

	if (!evsel__has_vectors(at->evsel))
		return flags;

	simd_op__init(&op, at);
	if (!op.site)
		return flags;

	insn = &op.site->insn;
	active = simd_op__active_lanes(&op);
	flags.arch = insn->arch;
	if (active >= 0 && (insn->opmask || insn->vector_mask.type)) {
		flags.pred = !active ? SIMD_OP_FLAGS_PRED_EMPTY : active < insn->lanes ?
			     SIMD_OP_FLAGS_PRED_PARTIAL : SIMD_OP_FLAGS_PRED_FULL;
	}
	return flags;
}
