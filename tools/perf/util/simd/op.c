// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../env.h"
#include "../evsel.h"
#include "../sample.h"
#include "op.h"

enum simd_timing simd_sample__timing(const struct xregs_sample *at)
{
	const char *cpuid;

	if (!(at->sample->misc & PERF_RECORD_MISC_EXACT_IP))
		return REGS_BEFORE;

	/* PEBS records the state that an instruction leaves. IBS has only that of its NMI. */
	cpuid = evsel__env(at->evsel)->cpuid;
	return cpuid && strstarts(cpuid, "GenuineIntel") ? REGS_AFTER : REGS_UNRELATED;
}

static bool find_vectors(struct xregs_block *block, const struct xregs_sample *at,
			 enum xregs_side side)
{
	return xregs_block__find(block, at->evsel, at->sample, side) && block->set.vectors;
}

void simd_op__init(struct simd_op *op, const struct xregs_sample *at, struct simd_spot spot)
{
	*op = (struct simd_op) { .spot = spot, .timing = REGS_UNRELATED };
	if ((simd_sample__is_of_user(at) && find_vectors(&op->block, at, XREGS_USER)) ||
	    find_vectors(&op->block, at, XREGS_INTR))
		op->timing = simd_sample__timing(at);
	if (spot.function)
		op->code = simd_neighbours__find(spot.function, spot.address);
}

/* @view refers to @own, which is filled in here. */
static void view_own(struct simd_view *view, struct simd_neighbour *own, const struct simd_op *op)
{
	*own = (struct simd_neighbour) { .insn = op->code->insn };
	simd_view__init(view, op->timing == REGS_UNRELATED ? NULL : &op->block, own,
			op->timing == REGS_AFTER);
}

int simd_op__active_lanes(const struct simd_op *op)
{
	struct simd_neighbour own;
	struct simd_view view;

	if (!op->code || !op->code->insn.vector.width)
		return -1;

	view_own(&view, &own, op);
	return simd_view__active_lanes(&view);
}

unsigned int simd_op__class(const struct simd_op *op)
{
	struct simd_judgement judgement = { .worst = FLOAT_NORMAL };
	struct simd_neighbour own;
	struct simd_view view;

	if (!op->code)
		return SIMD_UNKNOWN_CLASS;

	view_own(&view, &own, op);
	simd_view__judge(&view, &judgement, /*with_inputs=*/true);

	/* An interrupt tends to come after a slow instruction, and not at it. */
	if (op->timing == REGS_BEFORE && op->code->nr_before && op->code->before->is_adjacent) {
		simd_view__init(&view, &op->block, op->code->before, /*has_run=*/true);
		simd_view__judge(&view, &judgement, /*with_inputs=*/false);
	}
	return simd_judgement__class(&judgement);
}

void simd_op__fprintf(const struct simd_op *op, FILE *fp)
{
	char text[X86_INSN_TEXT_LEN];
	struct simd_neighbour own;
	struct simd_view view;

	fputs(op->code ? x86_insn__format(&op->code->insn, text) : "unknown", fp);
	if (!op->code || !op->code->insn.vector.encoding)
		return;

	view_own(&view, &own, op);
	/* Only in arithmetic is a masked-off lane of an input sure to be idle. */
	if (!own.insn.vector.arithmetic || !view.has_mask)
		view.mask = ~0ULL;

	fputc(' ', fp);
	for (int i = 0; i < X86_MAX_INPUTS; i++)
		simd_operands__fprintf(&view.operands, i, view.mask, 0, fp);
	if (view.has_run && own.insn.vector.result.element.kind) {
		fputs(" ->", fp);
		simd_operands__fprintf(&view.operands, SIMD_RESULT, view.mask, 0, fp);
	}
}

static bool has_dirty_upper(const struct simd_op *op)
{
	u64 value[XREGS_MAX_QWORDS];

	for (unsigned int nr = 0; nr < PERF_X86_H16ZMM_BASE; nr++) {
		struct xreg reg = { XREG_VECTOR, nr, op->block.set.qwords };

		if (xregs_block__get(&op->block, reg, value) == XREG_VALID &&
		    memchr_inv(value + PERF_X86_XMM_QWORDS, 0, sizeof(value) - 16))
			return true;
	}
	return false;
}

static void look_at(struct simd_sight *sight, struct simd_judgement *judgement,
		    const struct simd_view *view)
{
	const struct simd_operands *operands = &view->operands;
	const struct x86_vector_use *use = &operands->use;

	simd_view__judge(view, judgement, /*with_inputs=*/true);
	sight->is_dirty |= use->encoding == X86_LEGACY_SSE;
	sight->lacks_mask |= view->lacks_mask;
	sight->lacks_operand |= use->opaque || (use->arithmetic && view->lacks_operand);

	if (use->width < 128 || (sight->lanes && sight->active_lanes >= 0) ||
	    (use->role < X86_ROLE_INTEGER && !x86_vector_use__has_mask(use)))
		return;

	sight->lanes = use->lanes;
	sight->active_lanes = simd_view__active_lanes(view);
	/* Only its inputs can tell whether a vector is short. */
	if (simd_operands__may_be_short(operands) && !simd_operands__knows(operands, 0) &&
	    !simd_operands__knows(operands, 1))
		sight->active_lanes = -1;
}

struct simd_sight simd_op__look_around(const struct simd_op *op)
{
	struct simd_judgement judgement = { .worst = FLOAT_NORMAL };
	struct simd_sight sight = { .class = SIMD_UNKNOWN_CLASS };
	const struct simd_neighbours *code = op->code;
	struct simd_neighbour near;
	struct simd_view view;

	if (!code || op->timing == REGS_UNRELATED)
		return sight;

	view_own(&view, &near, op);
	look_at(&sight, &judgement, &view);

	for (int i = 0; i < code->nr_before; i++) {
		near = code->before[i];
		if (op->timing == REGS_AFTER) {
			near.changed_vectors |= code->insn.vector.writes;
			near.changed_masks |= code->insn.vector.writes_opmask;
		}
		simd_view__init(&view, &op->block, &near, /*has_run=*/true);
		look_at(&sight, &judgement, &view);
	}
	for (int i = 0; i < code->nr_after; i++) {
		simd_view__init(&view, &op->block, &code->after[i], /*has_run=*/false);
		look_at(&sight, &judgement, &view);
	}

	sight.class = simd_judgement__class(&judgement);
	sight.missed_memory = judgement.missed_memory;
	sight.is_dirty = sight.is_dirty && has_dirty_upper(op);
	return sight;
}
