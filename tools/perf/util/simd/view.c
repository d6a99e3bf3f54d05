// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "view.h"

/* @stale has a bit for each register that does not hold the instruction's operand. */
static bool get_operand(const struct xregs_block *block, const struct x86_vector_operand *operand,
			u32 stale, u64 value[XREGS_MAX_QWORDS], bool *is_lacking)
{
	struct xreg reg = { XREG_VECTOR, operand->nr, operand->qwords };

	if (!operand->qwords || stale >> operand->nr & 1)
		return false;
	if (block && xregs_block__get(block, reg, value) == XREG_VALID)
		return true;

	*is_lacking = true;
	return false;
}

static bool get_mask(struct simd_view *view, const struct xregs_block *block,
		     const struct simd_neighbour *neighbour)
{
	const struct x86_vector_use *use = &view->insn->vector;
	struct xreg opmask = { XREG_PRED, use->opmask, 1 };
	const struct lane_type *type;
	u64 value[XREGS_MAX_QWORDS];

	view->mask = use->lanes ? ~0ULL >> (64 - use->lanes) : 0;
	if (!x86_vector_use__has_mask(use))
		return true;
	if (view->has_run && use->changes_mask)
		return false;

	if (use->opmask) {
		view->lacks_mask = !block || xregs_block__get(block, opmask, value) != XREG_VALID;
		if (neighbour->changed_masks || view->lacks_mask)
			return false;
		view->mask &= value[0];
		return true;
	}

	if (!get_operand(block, &use->vector_mask, neighbour->changed_vectors, value,
			 &view->lacks_mask))
		return false;

	/* In a vector that is a mask, the sign of each lane decides. */
	type = lane_type__of('i', use->element.bits);
	for (unsigned int lane = 0; lane < use->lanes; lane++) {
		if (!(lane_type__get(type, value, lane) >> (type->bits - 1) & 1))
			view->mask &= ~BIT_ULL(lane);
	}
	return true;
}

void simd_view__init(struct simd_view *view, const struct xregs_block *block,
		     const struct simd_neighbour *neighbour, bool has_run)
{
	struct simd_operands *operands = &view->operands;

	view->insn = &neighbour->insn;
	view->has_run = has_run;
	view->lacks_mask = false;
	view->lacks_operand = false;
	view->has_mask = get_mask(view, block, neighbour);

	operands->use = neighbour->insn.vector;
	operands->known = 0;
	for (int i = 0; i < SIMD_NR_OPERANDS; i++) {
		u32 stale = neighbour->changed_vectors;

		if (i == SIMD_RESULT && !has_run)
			continue;
		if (i != SIMD_RESULT && has_run)
			stale |= operands->use.writes;
		if (get_operand(block, simd_operands__at(operands, i), stale, operands->values[i],
				&view->lacks_operand) && simd_operands__type(operands, i))
			operands->known |= 1U << i;
	}
}

/* How many of the four lanes at the top only pad a vector of two or three floats */
static unsigned int idle_in_short_vector(const struct simd_operands *operands)
{
	unsigned int idle = 2;
	bool saw_numbers = false;

	/* Two lanes that 0/0 has filled are idle, whatever a constant has there. */
	for (int i = 0; i < SIMD_NR_OPERANDS; i++) {
		if (simd_operands__knows(operands, i) &&
		    simd_operands__blank_lanes(operands, i, /*or_nan=*/true) == 2 &&
		    !simd_operands__blank_lanes(operands, i, /*or_nan=*/false))
			return 2;
	}

	/* Otherwise a lane is idle only if it is blank in each input. */
	for (int i = 0; i < X86_MAX_INPUTS; i++) {
		const struct x86_vector_operand *input = simd_operands__at(operands, i);

		if (simd_operands__knows(operands, i)) {
			unsigned int blank =
				simd_operands__blank_lanes(operands, i, /*or_nan=*/true);

			idle = min(idle, blank);
			saw_numbers |= blank < operands->use.lanes;
		} else if (input->element.kind && !input->qwords) {
			return 0;
		}
	}
	return saw_numbers ? idle : 0;
}

int simd_view__active_lanes(const struct simd_view *view)
{
	unsigned int width = view->insn->vector.width;

	if (!view->has_mask || width == X86_WIDTH_UNKNOWN || width == X86_WIDTH_TILE)
		return -1;
	if (!simd_operands__may_be_short(&view->operands))
		return hweight64(view->mask);
	return hweight64(view->mask & GENMASK_ULL(3 - idle_in_short_vector(&view->operands), 0));
}

static void judge_operand(const struct simd_operands *operands, int nr, u64 mask,
			  struct simd_judgement *judgement)
{
	const struct x86_vector_operand *operand = simd_operands__at(operands, nr);
	enum float_class class;

	if (operand->element.kind != 'f' || !mask)
		return;
	if (!simd_operands__knows(operands, nr)) {
		judgement->missed_some = true;
		judgement->missed_memory |= !operand->qwords;
		return;
	}

	class = lane_type__worst(simd_operands__type(operands, nr), operands->values[nr],
				 operand->lanes, mask);
	judgement->saw_floats = true;
	/*
	 * In a comparison, minimum or maximum, only a NaN counts as bad. A search for a minimum
	 * starts from infinity, which is no error.
	 */
	if (class == FLOAT_NAN || operands->use.operation != X86_COMPARES)
		judgement->worst = float_class__worse(judgement->worst, class);
}

void simd_view__judge(const struct simd_view *view, struct simd_judgement *judgement,
		      bool with_inputs)
{
	const struct simd_operands *operands = &view->operands;
	const struct x86_vector_use *use = &operands->use;
	u64 mask = view->mask & ~simd_operands__padding(operands);

	judgement->missed_some |= use->opaque || (use->arithmetic && !view->has_mask);
	if (!use->arithmetic || !view->has_mask)
		return;

	if (view->has_run && use->result_is_number)
		judge_operand(operands, SIMD_RESULT, mask, judgement);

	for (int i = 0; i < X86_MAX_INPUTS; i++) {
		const struct x86_vector_operand *input = &use->inputs[i];
		bool is_replaced = view->has_run && input->qwords && (use->writes >> input->nr & 1);

		/* A bad input shows in the result that has replaced it, unless that is a mask. */
		if (is_replaced)
			judgement->missed_some |= with_inputs && use->operation == X86_COMPARES;
		else if (with_inputs || !input->qwords)
			judge_operand(operands, i, mask, judgement);
	}
}

unsigned int simd_judgement__class(const struct simd_judgement *judgement)
{
	if (judgement->worst != FLOAT_NORMAL)
		return judgement->worst;
	if (judgement->missed_some)
		return SIMD_UNKNOWN_CLASS;
	return judgement->saw_floats ? FLOAT_NORMAL : SIMD_NO_FLOATS;
}
