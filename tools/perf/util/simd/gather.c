// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "gather.h"

#define MAX_LANES	16

static bool read_indices(struct simd_gather *gather, const struct simd_op *op,
			 const struct simd_snapshot *snapshot, const struct simd_neighbour *near)
{
	const struct x86_insn *insn = &near->insn;
	const struct x86_vector_operand *indices = &insn->vector.indices;
	struct xreg reg = { XREG_VECTOR, indices->nr, indices->qwords };
	unsigned int lanes = min(indices->lanes, insn->vector.lanes);
	u64 value[XREGS_MAX_QWORDS], lines[MAX_LANES], base, last = 0;

	if (insn->vector.operation != X86_GATHERS || !lanes || lanes > MAX_LANES ||
	    near->changed_vectors >> indices->nr & 1 ||
	    (insn->memory.base < X86_NR_GPRS && near->changed_gprs >> insn->memory.base & 1) ||
	    xregs_block__get(&op->block, reg, value) != XREG_VALID)
		return false;

	base = x86_insn__memory_address(insn, snapshot->regs.values);
	*gather = (struct simd_gather) { .is_contiguous = true };
	for (unsigned int lane = 0; lane < lanes; lane++) {
		s64 index = indices->element.bits == 64 ? (s64)value[lane] :
							  (s32)(value[lane / 2] >> lane % 2 * 32);
		u64 address = base + (u64)index * insn->memory.scale;
		unsigned int i = 0;

		while (i < gather->lines && lines[i] != address / X86_CACHE_LINE)
			i++;
		if (i == gather->lines)
			lines[gather->lines++] = address / X86_CACHE_LINE;

		gather->is_contiguous &= !lane || address == last + insn->memory.size;
		last = address;
	}
	return true;
}

bool simd_gather__find(struct simd_gather *gather, const struct simd_op *op,
		       const struct simd_snapshot *snapshot)
{
	const struct simd_neighbours *code = op->code;
	struct simd_neighbour near = { .insn = code->insn };

	/* A gather itself changes neither its indices nor its base. */
	if (read_indices(gather, op, snapshot, &near))
		return true;

	for (int i = 0; i < code->nr_before; i++) {
		near = code->before[i];
		if (op->timing == REGS_AFTER) {
			near.changed_vectors |= code->insn.vector.writes;
			near.changed_gprs |= code->insn.writes;
		}
		if (read_indices(gather, op, snapshot, &near))
			return true;
	}
	for (int i = 0; i < code->nr_after; i++) {
		if (read_indices(gather, op, snapshot, &code->after[i]))
			return true;
	}
	return false;
}
