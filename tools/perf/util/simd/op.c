// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../addr_location.h"
#include "../dso.h"
#include "../env.h"
#include "../evsel.h"
#include "../map.h"
#include "../map_symbol.h"
#include "../symbol.h"
#include "../thread.h"
#include "hooks.h"
#include "op.h"

#define RESULT		MAX_SIMD_INPUTS
/* What SSE makes of 0/0 */
#define DEFAULT_NAN_32	0xffc00000

bool evsel__has_vectors(struct evsel *evsel)
{
	const struct xregs_event *xregs = evsel__xregs(evsel);

	return xregs->set[XREGS_USER].vectors || xregs->set[XREGS_INTR].vectors;
}

static bool find_vectors(struct xregs_block *block, const struct xregs_sample *at,
			 enum xregs_side side)
{
	return xregs_block__find(block, at->evsel, at->sample, side) && block->set.vectors;
}

/* A tracepoint's own instruction is of no interest, but the one that trapped may be. */
static bool get_user_ip(const struct xregs_sample *at, u64 *ip)
{
	const struct regs_dump *regs = at->sample->user_regs;

	if (at->sample->cpumode == PERF_RECORD_MISC_USER ||
	    at->evsel->core.attr.type != PERF_TYPE_TRACEPOINT || !evsel__has_vectors(at->evsel) ||
	    !regs || !regs->regs || !(regs->mask >> PERF_REG_X86_IP & 1))
		return false;

	*ip = regs->regs[hweight64(regs->mask & (BIT_ULL(PERF_REG_X86_IP) - 1))];
	return true;
}

void simd_sample__locate(const struct xregs_sample *at, struct addr_location *al)
{
	const struct addr_location *given = at->al;
	u64 ip = at->sample->ip;

	if (!given || !given->thread)
		return;

	if (get_user_ip(at, &ip)) {
		thread__find_symbol(given->thread, PERF_RECORD_MISC_USER, ip, al);
	} else if (given->map && map__map_ip(given->map, ip) == given->addr) {
		al->map = map__get(given->map);
		al->sym = given->sym;
		al->addr = given->addr;
	} else {
		/* The entry is for a caller or a branch, and the registers are not. */
		thread__find_symbol(given->thread, at->sample->cpumode, ip, al);
	}
	al->thread = al->thread ?: thread__get(given->thread);
}

void simd_op__init(struct simd_op *op, const struct xregs_sample *at)
{
	struct addr_location al;
	u64 ip;
	bool user = at->sample->cpumode == PERF_RECORD_MISC_USER || get_user_ip(at, &ip);

	*op = (struct simd_op) { .moment = REGS_BEFORE };
	if (!(user && find_vectors(&op->block, at, XREGS_USER)) &&
	    !find_vectors(&op->block, at, XREGS_INTR)) {
		op->moment = REGS_UNRELATED;
	} else if (at->sample->misc & PERF_RECORD_MISC_EXACT_IP) {
		/*
		 * PEBS records the state that an instruction leaves. IBS has only
		 * that of its NMI.
		 */
		const char *cpuid = evsel__env(at->evsel)->cpuid;

		op->moment = cpuid && strstarts(cpuid, "GenuineIntel") ? REGS_AFTER :
			     REGS_UNRELATED;
	}

	addr_location__init(&al);
	simd_sample__locate(at, &al);
	if (simd_place__find(&op->place, &al, at->evsel))
		op->site = simd_site__find(&op->place);
	addr_location__exit(&al);
}

/* One instruction, as the sample's registers show it */
struct view {
	const struct simd_insn *insn;
	bool done;
	/* The registers that no longer, or not yet, hold its operands */
	u32 changed;
	/* A bit for each active lane, if that is known */
	bool has_mask;
	u64 mask;
	/* The recording lacks a register. */
	bool lacks_mask, lacks_operand;
	struct simd_values values;
	u64 storage[RESULT + 1][XREGS_MAX_QWORDS];
};

static bool get(const struct simd_op *op, struct xreg reg, u64 value[XREGS_MAX_QWORDS])
{
	return op->moment != REGS_UNRELATED &&
	       xregs_block__get(&op->block, reg, value) == XREG_VALID;
}

static const u64 *get_operand(const struct simd_op *op, const struct simd_operand *operand,
			      u32 changed, u64 value[XREGS_MAX_QWORDS], bool *lacks)
{
	if (!operand->qwords || changed >> operand->nr & 1)
		return NULL;
	if (get(op, (struct xreg) { XREG_VECTOR, operand->nr, operand->qwords }, value))
		return value;
	*lacks = true;
	return NULL;
}

static bool get_mask(const struct simd_op *op, struct view *view, bool masks_changed)
{
	const struct simd_insn *insn = view->insn;
	u64 value[XREGS_MAX_QWORDS];

	view->mask = insn->lanes ? ~0ULL >> (64 - insn->lanes) : 0;
	if (!insn->opmask && !insn->vector_mask.type)
		return true;
	if (view->done && insn->changes_mask)
		return false;

	if (insn->opmask) {
		view->lacks_mask = !get(op, (struct xreg) { XREG_PRED, insn->opmask, 1 }, value);
		if (masks_changed || view->lacks_mask)
			return false;
		view->mask &= value[0];
		return true;
	}

	if (!get_operand(op, &insn->vector_mask, view->changed, value, &view->lacks_mask))
		return false;
	for (unsigned int lane = 0; lane < insn->lanes; lane++) {
		if (!(lane_type__get(insn->type, value, lane) >> (insn->type->bits - 1)))
			view->mask &= ~BIT_ULL(lane);
	}
	return true;
}

static void view__init(struct view *view, const struct simd_op *op, const struct simd_insn *insn,
		       bool done, u32 changed, bool masks_changed)
{
	view->insn = insn;
	view->done = done;
	view->changed = changed;
	view->lacks_mask = false;
	view->lacks_operand = false;
	view->has_mask = get_mask(op, view, masks_changed);
	for (int i = 0; i <= RESULT; i++) {
		u32 stale = i == RESULT ? (done ? 0 : ~0U) : done ? insn->writes : 0;

		view->values.of[i] = get_operand(op, i == RESULT ? &insn->result : &insn->inputs[i],
						 changed | stale, view->storage[i],
						 &view->lacks_operand);
	}
}

static void view__of_own(struct view *view, const struct simd_op *op)
{
	view__init(view, op, &op->site->insn, op->moment == REGS_AFTER, 0, false);
}

/* The lanes at the top of an operand that are zero, or for floats in an XMM register 0/0. */
static unsigned int blank_lanes(const struct simd_operand *operand, const u64 *value, bool or_nan)
{
	unsigned int lane = operand->lanes;

	for (; lane; lane--) {
		u64 bits = lane_type__get(operand->type, value, lane - 1);

		if (bits && !(or_nan && bits == DEFAULT_NAN_32))
			break;
	}
	return operand->lanes - lane;
}

static bool may_be_short(const struct simd_insn *insn)
{
	return insn->arithmetic && insn->width == 128 && insn->lanes == 4;
}

/* Compilers keep two or three floats in a register of four, and compute with the rest too. */
u64 simd_insn__padding(const struct simd_insn *insn, const struct simd_values *values)
{
	unsigned int least = insn->lanes, most = 0, blank, known = 0;

	for (int i = 0; insn->arithmetic && i < MAX_SIMD_INPUTS; i++) {
		if (!values->of[i])
			continue;
		blank = blank_lanes(&insn->inputs[i], values->of[i], may_be_short(insn));
		least = min(least, blank);
		most = max(most, blank);
		known++;
	}
	/* One operand with real numbers in all its lanes may be a constant. */
	blank = may_be_short(insn) && most < insn->lanes ? min(most, 2U) :
		known && least < insn->lanes ? least : 0;
	if (may_be_short(insn) && values->of[RESULT])
		blank = max(blank, blank_lanes(&insn->result, values->of[RESULT], true) % 4);
	if (may_be_short(insn))
		blank = min(blank, 2U);
	return blank ? GENMASK_ULL(insn->lanes - 1, insn->lanes - blank) : 0;
}

static int view__active_lanes(const struct view *view)
{
	const struct simd_insn *insn = view->insn;
	unsigned int blank = 2, known = 0;

	if (!view->has_mask || insn->width == SIMD_UNKNOWN_WIDTH)
		return -1;

	/* A lane counts as idle only if each input that is left says so. */
	for (int i = 0; may_be_short(insn) && i < MAX_SIMD_INPUTS; i++) {
		if (view->values.of[i]) {
			unsigned int lanes =
				blank_lanes(&insn->inputs[i], view->values.of[i], true);

			blank = min(blank, lanes);
			known += lanes < insn->lanes;
		} else if (insn->inputs[i].type && !insn->inputs[i].qwords) {
			blank = 0;
		}
	}
	/* Or if 0/0 has filled it, whatever a constant has there. */
	for (int i = 0; may_be_short(insn) && i <= RESULT; i++) {
		const struct simd_operand *operand = i == RESULT ? &insn->result : &insn->inputs[i];
		const u64 *value = view->values.of[i];
		unsigned int lanes = value ? blank_lanes(operand, value, true) : 0;

		if (lanes == 2 && !blank_lanes(operand, value, false))
			return hweight64(view->mask & 3);
	}
	return hweight64(known ? view->mask & GENMASK_ULL(3 - blank, 0) : view->mask);
}

int simd_op__active_lanes(const struct simd_op *op)
{
	struct view view;

	if (!op->site || !op->site->insn.width)
		return -1;
	view__of_own(&view, op);
	return view__active_lanes(&view);
}

struct verdict {
	enum float_class worst;
	bool any, unknown, memory;
};

static void judge_operand(struct verdict *verdict, const struct view *view,
			  const struct simd_operand *operand, const u64 *value, u64 mask)
{
	enum float_class class;

	if (!operand->type || operand->type->kind != 'f' || !mask)
		return;
	if (!value) {
		verdict->unknown = true;
		verdict->memory |= !operand->qwords;
		return;
	}

	class = lane_type__worst(operand->type, value, operand->lanes, mask);
	verdict->any = true;
	if (class == FLOAT_NAN || !view->insn->compares)
		verdict->worst = float_class__worse(verdict->worst, class);
}

/* With @all, an input that the result has replaced makes the verdict unknown if it may hide. */
static void judge(struct verdict *verdict, const struct view *view, bool all)
{
	const struct simd_insn *insn = view->insn;
	u64 mask = view->mask & ~simd_insn__padding(insn, &view->values);

	verdict->unknown |= insn->opaque || (insn->arithmetic && !view->has_mask);
	if (!insn->arithmetic || !view->has_mask)
		return;

	if (view->done && insn->result_is_number)
		judge_operand(verdict, view, &insn->result, view->values.of[RESULT], mask);
	for (int i = 0; i < MAX_SIMD_INPUTS; i++) {
		const struct simd_operand *input = &insn->inputs[i];

		if (view->done && input->qwords && (insn->writes >> input->nr & 1))
			verdict->unknown |= all && insn->compares;
		else if (all || !input->qwords)
			judge_operand(verdict, view, input, view->values.of[i], mask);
	}
}

static unsigned int class_of(const struct verdict *verdict)
{
	if (verdict->worst != FLOAT_NORMAL)
		return verdict->worst;
	return verdict->unknown ? OP_UNKNOWN : verdict->any ? FLOAT_NORMAL : OP_NO_FLOATS;
}

unsigned int simd_op__class(const struct simd_op *op)
{
	struct verdict verdict = { .worst = FLOAT_NORMAL };
	struct view view;

	if (!op->site)
		return OP_UNKNOWN;

	view__of_own(&view, op);
	judge(&verdict, &view, true);
	/* An interrupt tends to come after a slow instruction, and not at it. */
	if (op->moment == REGS_BEFORE && op->site->nr_before && op->site->before->adjacent) {
		view__init(&view, op, &op->site->before->insn, true, 0, false);
		judge(&verdict, &view, false);
	}
	return class_of(&verdict);
}

static bool has_dirty_upper(const struct simd_op *op)
{
	u64 value[XREGS_MAX_QWORDS];

	for (unsigned int nr = 0; nr < PERF_X86_H16ZMM_BASE; nr++) {
		if (get(op, (struct xreg) { XREG_VECTOR, nr, op->block.set.qwords }, value) &&
		    memchr_inv(value + PERF_X86_XMM_QWORDS, 0, sizeof(value) - 16))
			return true;
	}
	return false;
}

static void look_at(struct simd_sight *sight, struct verdict *verdict, const struct view *view)
{
	const struct simd_insn *insn = view->insn;
	bool in_sight = view->values.of[0] || view->values.of[1];

	judge(verdict, view, true);
	sight->dirty |= insn->arch == SIMD_OP_FLAGS_ARCH_SSE;
	sight->lacks_mask |= view->lacks_mask;
	sight->lacks_operand |= insn->opaque || (insn->arithmetic && view->lacks_operand);
	if (insn->width >= 128 && (!sight->lanes || sight->active_lanes < 0) &&
	    (insn->role >= ROLE_INTEGER || insn->opmask || insn->vector_mask.type)) {
		sight->lanes = insn->lanes;
		sight->active_lanes = may_be_short(insn) && !in_sight ? -1 :
				      view__active_lanes(view);
	}
}

struct simd_sight simd_op__look_around(const struct simd_op *op)
{
	struct verdict verdict = { .worst = FLOAT_NORMAL };
	struct simd_sight sight = { .class = OP_UNKNOWN };
	const struct simd_site *site = op->site;
	const struct simd_neighbour *near;
	struct view view;

	if (!site || op->moment == REGS_UNRELATED)
		return sight;

	view__of_own(&view, op);
	look_at(&sight, &verdict, &view);
	for (near = site->before; near < site->before + site->nr_before; near++) {
		bool done = op->moment == REGS_AFTER;

		view__init(&view, op, &near->insn, true,
			   near->changed | (done ? site->insn.writes : 0),
			   near->masks_changed || (done && site->insn.writes_opmask));
		look_at(&sight, &verdict, &view);
	}
	for (near = site->after; near < site->after + site->nr_after; near++) {
		view__init(&view, op, &near->insn, false, near->changed, near->masks_changed);
		look_at(&sight, &verdict, &view);
	}

	sight.class = class_of(&verdict);
	sight.missed_memory = verdict.memory;
	sight.dirty = sight.dirty && has_dirty_upper(op);
	return sight;
}

void simd_operand__fprintf(const struct simd_operand *operand, const u64 *value, u64 active,
			   u64 marked, FILE *fp)
{
	struct xreg reg = { XREG_VECTOR, operand->nr, operand->qwords };
	char text[LANE_TEXT_LEN];

	if (!operand->type)
		return;

	fprintf(fp, " %s:%s", operand->qwords ? xreg__name(reg, text) : "memory",
		value ? "{" : "unknown");
	for (unsigned int lane = 0; value && lane < operand->lanes; lane++) {
		u64 bits = lane_type__get(operand->type, value, lane);

		fprintf(fp, "%s%s%c",
			active >> lane & 1 ? lane_type__format(operand->type, bits, text) : "_",
			marked >> lane & 1 ? "*" : "", lane + 1 < operand->lanes ? ',' : '}');
	}
}

void simd_op__fprintf(const struct simd_op *op, FILE *fp)
{
	const struct simd_insn *insn = op->site ? &op->site->insn : NULL;
	char text[INSN_TEXT_LEN];
	struct view view;

	fputs(insn ? simd_insn__format(insn, text) : "unknown", fp);
	if (!insn || !insn->arch)
		return;

	view__of_own(&view, op);
	/* Only in arithmetic is a masked-off lane of an input sure to be idle. */
	if (!insn->arithmetic || !view.has_mask)
		view.mask = ~0ULL;
	fputc(' ', fp);
	for (int i = 0; i < MAX_SIMD_INPUTS; i++)
		simd_operand__fprintf(&insn->inputs[i], view.values.of[i], view.mask, 0, fp);
	if (view.done && insn->result.type) {
		fputs(" ->", fp);
		simd_operand__fprintf(&insn->result, view.values.of[RESULT], view.mask, 0, fp);
	}
}
