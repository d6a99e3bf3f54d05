// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../addr_location.h"
#include "../env.h"
#include "../evsel.h"
#include "../map.h"
#include "../map_symbol.h"
#include "../sample.h"
#include "../symbol.h"
#include "../thread.h"
#include "decode.h"
#include "op.h"

static bool find_vectors(struct simd_op *op, const struct xregs_sample *at, enum xregs_side side)
{
	return xregs_block__find(&op->block, at->evsel, at->sample, side) && op->block.set.vectors;
}

/* A tracepoint's own instruction is of no interest, but the one that trapped may be. */
static bool init_from_trap(struct simd_op *op, const struct xregs_sample *at)
{
	struct addr_location al;
	u64 ip;

	if (at->evsel->core.attr.type != PERF_TYPE_TRACEPOINT || !at->al ||
	    !find_vectors(op, at, XREGS_USER) || !(op->block.regs->mask >> PERF_REG_X86_IP & 1))
		return false;

	ip = op->block.regs->regs[hweight64(op->block.regs->mask & (BIT_ULL(PERF_REG_X86_IP) - 1))];
	addr_location__init(&al);
	thread__find_symbol(at->al->thread, PERF_RECORD_MISC_USER, ip, &al);
	op->site = simd_site__find(&al, op->block.regs->abi & PERF_SAMPLE_REGS_ABI_64);
	addr_location__exit(&al);
	return true;
}

void simd_op__init(struct simd_op *op, const struct xregs_sample *at)
{
	bool user = at->sample->cpumode == PERF_RECORD_MISC_USER;

	*op = (struct simd_op) { .moment = REGS_BEFORE };
	if (!user && init_from_trap(op, at))
		return;

	if (!(user && find_vectors(op, at, XREGS_USER)) && !find_vectors(op, at, XREGS_INTR)) {
		op->moment = REGS_UNRELATED;
	} else if (at->sample->misc & PERF_RECORD_MISC_EXACT_IP) {
		/*
		 * PEBS records the state that an instruction leaves. IBS has
		 * only that of its NMI.
		 */
		const char *cpuid = evsel__env(at->evsel)->cpuid;

		op->moment = cpuid && strstarts(cpuid, "GenuineIntel") ? REGS_AFTER :
			     REGS_UNRELATED;
	}
	op->site = simd_site__find(at->al, !op->block.regs ||
				   (op->block.regs->abi & 3) != PERF_SAMPLE_REGS_ABI_32);
}

static bool get(const struct simd_op *op, struct xreg reg, u64 value[XREGS_MAX_QWORDS])
{
	return op->moment != REGS_UNRELATED &&
	       xregs_block__get(&op->block, reg, value) == XREG_VALID;
}

static bool get_operand(const struct simd_op *op, const struct simd_operand *operand,
			u64 value[XREGS_MAX_QWORDS])
{
	return operand->qwords &&
	       get(op, (struct xreg) { XREG_VECTOR, operand->nr, operand->qwords }, value);
}

/* Get a bit for each active lane of @insn, which is about to run or is @done. */
static bool get_mask(const struct simd_op *op, const struct simd_insn *insn, bool done, u64 *mask)
{
	u64 value[XREGS_MAX_QWORDS];

	*mask = ~0ULL >> (64 - insn->lanes);
	if (!insn->opmask && !insn->vector_mask.type)
		return true;
	if (done && insn->changes_mask)
		return false;

	if (insn->opmask) {
		if (!get(op, (struct xreg) { XREG_PRED, insn->opmask, 1 }, value))
			return false;
		*mask &= value[0];
		return true;
	}

	if (!get_operand(op, &insn->vector_mask, value))
		return false;
	for (unsigned int lane = 0; lane < insn->lanes; lane++) {
		if (!(lane_type__get(insn->type, value, lane) >> (insn->type->bits - 1)))
			*mask &= ~BIT_ULL(lane);
	}
	return true;
}

int simd_op__active_lanes(const struct simd_op *op)
{
	u64 mask;

	if (!op->site || !op->site->insn.width ||
	    !get_mask(op, &op->site->insn, op->moment == REGS_AFTER, &mask))
		return -1;
	return hweight64(mask);
}

/* The result has taken the place of an input in the same register. */
static bool is_overwritten(const struct simd_insn *insn, const struct simd_operand *input)
{
	return input->qwords && insn->result.qwords && input->nr == insn->result.nr;
}

struct verdict {
	enum float_class worst;
	bool any, unknown;
};

static void judge_operand(struct verdict *verdict, const struct simd_op *op,
			  const struct simd_operand *operand, u64 mask)
{
	u64 value[XREGS_MAX_QWORDS];

	if (!operand->type || operand->type->kind != 'f' || !mask)
		return;
	if (!get_operand(op, operand, value)) {
		verdict->unknown = true;
		return;
	}

	verdict->any = true;
	verdict->worst = float_class__worse(verdict->worst,
					    lane_type__worst(operand->type, value, operand->lanes,
							     mask));
}

static void judge(struct verdict *verdict, const struct simd_op *op, const struct simd_insn *insn,
		  bool done, bool with_inputs)
{
	u64 mask;

	if (!insn->arithmetic)
		return;
	if (!get_mask(op, insn, done, &mask)) {
		verdict->unknown = true;
		return;
	}

	if (done && insn->result_is_number)
		judge_operand(verdict, op, &insn->result, mask);
	for (const struct simd_operand *in = insn->inputs; in < insn->inputs + MAX_SIMD_INPUTS;
	     in++) {
		if (done && is_overwritten(insn, in))
			verdict->unknown |= with_inputs && insn->hides_inputs;
		else if (with_inputs || !in->qwords)
			judge_operand(verdict, op, in, mask);
	}
}

unsigned int simd_op__class(const struct simd_op *op)
{
	struct verdict verdict = { .worst = FLOAT_NORMAL };

	if (!op->site)
		return OP_UNKNOWN;

	judge(&verdict, op, &op->site->insn, op->moment == REGS_AFTER, true);
	/* An interrupt tends to come after a slow instruction, and not at it. */
	if (op->moment == REGS_BEFORE && op->site->before)
		judge(&verdict, op, &op->site->before->insn, true, false);

	if (verdict.worst != FLOAT_NORMAL)
		return verdict.worst;
	return verdict.unknown ? OP_UNKNOWN : verdict.any ? FLOAT_NORMAL : OP_NO_FLOATS;
}

unsigned int simd_op__count(const struct simd_op *op, struct simd_counts *counts)
{
	unsigned int class = simd_op__class(op);
	int active = simd_op__active_lanes(op);

	counts->samples++;
	if (class != OP_UNKNOWN)
		counts->classes[class]++;
	if (!op->site || op->site->insn.width <= SIMD_SCALAR)
		return class;

	counts->unknown_masks += active < 0;
	counts->lanes += op->site->insn.lanes;
	counts->active_lanes += max(active, 0);
	return class;
}

static void fprintf_operand(const struct simd_op *op, const struct simd_operand *operand, u64 mask,
			    bool known, FILE *fp)
{
	struct xreg reg = { XREG_VECTOR, operand->nr, operand->qwords };
	char text[LANE_TEXT_LEN];
	u64 value[XREGS_MAX_QWORDS];

	if (!operand->type)
		return;

	fprintf(fp, " %s:", operand->qwords ? xreg__name(reg, text) : "memory");
	if (!known || !get_operand(op, operand, value)) {
		fputs("unknown", fp);
		return;
	}

	for (unsigned int lane = 0; lane < operand->lanes; lane++) {
		u64 bits = lane_type__get(operand->type, value, lane);

		fputc(lane ? ',' : '{', fp);
		fputs(mask >> lane & 1 ? lane_type__format(operand->type, bits, text) : "_", fp);
	}
	fputc('}', fp);
}

void simd_op__fprintf(const struct simd_op *op, FILE *fp)
{
	bool done = op->moment == REGS_AFTER;
	const struct simd_insn *insn;
	u64 mask;

	if (!op->site) {
		fputs("unknown", fp);
		return;
	}

	insn = &op->site->insn;
	simd_insn__fprintf(insn, fp);
	if (!insn->width)
		return;

	/* Only in arithmetic is a masked-off lane of an input sure to be idle. */
	if (!insn->arithmetic || !get_mask(op, insn, done, &mask))
		mask = ~0ULL;
	fputc(' ', fp);
	for (const struct simd_operand *in = insn->inputs; in < insn->inputs + MAX_SIMD_INPUTS;
	     in++)
		fprintf_operand(op, in, mask, !done || !is_overwritten(insn, in), fp);
	if (done && insn->result.type) {
		fputs(" ->", fp);
		fprintf_operand(op, &insn->result, mask, true, fp);
	}
}

bool evsel__has_vectors(struct evsel *evsel)
{
	const struct xregs_event *xregs = evsel__xregs(evsel);

	return xregs->set[XREGS_USER].vectors || xregs->set[XREGS_INTR].vectors;
}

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

void simd_site__count(const struct xregs_sample *at)
{
	struct simd_op op;

	if (!evsel__has_vectors(at->evsel))
		return;

	simd_op__init(&op, at);
	if (op.site)
		simd_op__count(&op, &op.site->counts);
}

char *simd_site__note(const struct map_symbol *ms, u64 offset)
{
	const struct simd_site *site = dso__simd_site(map__dso(ms->map), ms->sym->start + offset);
	const struct simd_counts *counts;
	char text[96];
	int len = 0;

	if (!site)
		return NULL;

	counts = &site->counts;
	if (counts->lanes && !counts->unknown_masks &&
	    (site->insn.opmask || site->insn.vector_mask.type)) {
		len = scnprintf(text, sizeof(text), " lanes %.1f/%u",
				(double)counts->active_lanes * site->insn.lanes / counts->lanes,
				site->insn.lanes);
	}
	for (int class = FLOAT_NAN; class > FLOAT_ZERO; class--) {
		if (class != FLOAT_NORMAL && counts->classes[class]) {
			len += scnprintf(text + len, sizeof(text) - len, " %s %.3g%%",
					 float_class_names[class],
					 100.0 * counts->classes[class] / counts->samples);
		}
	}
	return len ? strdup(text) : NULL;
}
