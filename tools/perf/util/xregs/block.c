// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../debug.h"
#include "../env.h"
#include "../evsel.h"
#include "../sample.h"
#include "block.h"

static u64 low_bits(unsigned int nr)
{
	return (1ULL << nr) - 1;
}

static size_t size_of(const struct simd_block *simd)
{
	return sizeof(*simd) + sizeof(u64) * (simd->nr_vectors * simd->vector_qwords +
					      simd->nr_pred * simd->pred_qwords);
}

/* The counts may be smaller than the request, and never greater. */
static bool fits(const struct simd_block *simd, const struct perf_event_attr *attr,
		 enum xregs_side side)
{
	bool user = side == XREGS_USER;
	u64 vectors = user ? attr->sample_simd_vec_reg_user : attr->sample_simd_vec_reg_intr;
	u64 preds = user ? attr->sample_simd_pred_reg_user : attr->sample_simd_pred_reg_intr;

	return attr->sample_simd_regs_enabled &&
	       simd->nr_vectors <= (u64)hweight64(vectors) &&
	       simd->vector_qwords <= attr->sample_simd_vec_reg_qwords &&
	       simd->nr_pred <= (u64)hweight64(preds) &&
	       simd->pred_qwords <= attr->sample_simd_pred_reg_qwords;
}

ssize_t simd_block__parse(struct regs_dump *regs, const struct perf_event_attr *attr,
			  enum xregs_side side, const void *at, const void *end)
{
	const struct simd_block *simd = at;
	size_t room = end - at;

	regs->simd = NULL;
	if (!(regs->abi & PERF_SAMPLE_REGS_ABI_SIMD))
		return 0;

	if (room < sizeof(*simd) || !fits(simd, attr, side) || room < size_of(simd)) {
		pr_err("Damaged file: a sample's SIMD registers exceed its event or its record.\n");
		return -1;
	}

	regs->simd = simd;
	return size_of(simd);
}

size_t simd_block__size(const struct regs_dump *regs)
{
	return regs->simd ? size_of(regs->simd) : 0;
}

void *simd_block__synthesize(const struct regs_dump *regs, void *to)
{
	size_t size = simd_block__size(regs);

	if (size)
		memmove(to, regs->simd, size);
	return to + size;
}

/* A legacy XMM register counts if both its halves are there. */
static u32 legacy_vectors(u64 mask)
{
	u32 vectors = 0;

	mask >>= PERF_REG_X86_XMM0;
	for (unsigned int nr = 0; mask; nr++, mask >>= 2)
		vectors |= ((mask & 3) == 3) << nr;
	return vectors;
}

static bool is_sampled(const struct perf_event_attr *attr, enum xregs_side side)
{
	return attr->sample_type &
	       (side == XREGS_USER ? PERF_SAMPLE_REGS_USER : PERF_SAMPLE_REGS_INTR);
}

struct xregs_set xregs__requested(const struct perf_event_attr *attr, enum xregs_side side)
{
	bool user = side == XREGS_USER;
	u64 mask = user ? attr->sample_regs_user : attr->sample_regs_intr;

	if (!is_sampled(attr, side))
		mask = 0;
	if (!is_sampled(attr, side) || !attr->sample_simd_regs_enabled)
		return (struct xregs_set) { legacy_vectors(mask), PERF_X86_XMM_QWORDS, 0, 0 };

	return (struct xregs_set) {
		.vectors = user ? attr->sample_simd_vec_reg_user : attr->sample_simd_vec_reg_intr,
		.qwords	 = attr->sample_simd_vec_reg_qwords,
		.preds	 = user ? attr->sample_simd_pred_reg_user : attr->sample_simd_pred_reg_intr,
		.words	 = mask & ~XREGS_GPR_MASK,
	};
}

/* Another architecture has other registers at these bits, and a damaged file has any. */
static bool is_of_x86(struct evsel *evsel, enum xregs_side side, const struct xregs_set *set)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 vectors = side == XREGS_USER ? attr->sample_simd_vec_reg_user :
					   attr->sample_simd_vec_reg_intr;

	if (attr->sample_simd_regs_enabled &&
	    (vectors > PERF_X86_SIMD_VEC_MASK || set->preds > PERF_X86_SIMD_PRED_MASK ||
	     attr->sample_simd_pred_reg_qwords > PERF_X86_OPMASK_QWORDS ||
	     (!xregs__class_name(set->qwords) && (set->qwords || set->vectors))))
		return false;

	return !strcmp(perf_env__arch(evsel__env(evsel)), "x86");
}

const struct xregs_event *evsel__xregs(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct xregs_event *xregs = &evsel->xregs;

	for (int side = 0; !xregs->known && side < NR_XREGS_SIDES; side++) {
		struct xregs_set set = xregs__requested(attr, side);

		xregs->has[side] = is_sampled(attr, side) &&
				   (attr->sample_simd_regs_enabled || set.vectors) &&
				   is_of_x86(evsel, side, &set);
		if (xregs->has[side])
			xregs->set[side] = set;
	}
	xregs->known = true;
	return xregs;
}

static const u64 *word_of(const struct regs_dump *regs, unsigned int bit)
{
	return regs->regs + hweight64(regs->mask & low_bits(bit));
}

/*
 * The legacy bits have no way to say "not captured" but zeros. That is common
 * in the kernel: do not take those for values.
 */
static bool legacy_is_captured(const struct regs_dump *regs, const struct perf_sample *sample,
			       enum xregs_side side)
{
	const u64 *end = regs->regs + hweight64(regs->mask);

	if (side == XREGS_USER || sample->cpumode == PERF_RECORD_MISC_USER)
		return true;

	for (const u64 *word = word_of(regs, PERF_REG_X86_XMM0); word < end; word++) {
		if (*word)
			return true;
	}
	return false;
}

bool xregs_block__find(struct xregs_block *block, struct evsel *evsel,
		       const struct perf_sample *sample, enum xregs_side side)
{
	const struct regs_dump *regs = side == XREGS_USER ? sample->user_regs : sample->intr_regs;
	const struct xregs_event *xregs = evsel__xregs(evsel);
	const struct perf_event_attr *attr = &evsel->core.attr;

	*block = (struct xregs_block) { .regs = regs, .set = xregs->set[side] };
	if (!xregs->has[side] || !regs || !regs->regs)
		return false;

	if (!regs->simd) {
		/* A sample made from a trace may have fewer registers than its event. */
		block->set.vectors = legacy_vectors(regs->mask);
		block->captured = legacy_is_captured(regs, sample, side);
		return !attr->sample_simd_regs_enabled;
	}

	/* Widths of 0 mean "not captured", unless the event asked for no width either. */
	block->captured = regs->simd->vector_qwords || regs->simd->pred_qwords ||
			  (!block->set.qwords && !attr->sample_simd_pred_reg_qwords);
	/* A rewriter may have moved the sample to another event. */
	block->set.words &= regs->mask;
	return fits(regs->simd, attr, side);
}

enum xreg_status xregs_block__get(const struct xregs_block *block, struct xreg reg,
				  u64 value[XREGS_MAX_QWORDS])
{
	const struct simd_block *simd;
	u64 index;

	if (!xregs_set__has(&block->set, reg))
		return XREG_NOT_RECORDED;
	if (!block->captured)
		return XREG_NOT_CAPTURED;

	memset(value, 0, XREGS_MAX_QWORDS * sizeof(u64));
	simd = block->regs->simd;

	if (reg.kind == XREG_WORD) {
		value[0] = *word_of(block->regs, reg.nr);
	} else if (!simd) {
		memcpy(value, word_of(block->regs, PERF_REG_X86_XMM0 + 2 * reg.nr),
		       2 * sizeof(u64));
	} else if (reg.kind == XREG_VECTOR) {
		index = hweight32(block->set.vectors & low_bits(reg.nr));
		if (index < simd->nr_vectors)
			memcpy(value, simd->data + index * simd->vector_qwords,
			       simd->vector_qwords * sizeof(u64));
	} else {
		index = hweight32(block->set.preds & low_bits(reg.nr));
		if (index < simd->nr_pred && simd->pred_qwords)
			value[0] = simd->data[simd->nr_vectors * simd->vector_qwords + index];
	}
	return XREG_VALID;
}

/*
 * The kernel shortens a block to the width in use, unless the block has vectors above 15, as it
 * does once glibc's string functions have run. In that case, find the width from the highest
 * nonzero qword in vectors 0-15.
 */
unsigned int xregs_block__width_in_use(const struct xregs_block *block)
{
	const struct simd_block *simd = block->regs->simd;
	u64 low = hweight32(block->set.vectors & XREGS_LOW_VECTORS);
	unsigned int qwords = PERF_X86_XMM_QWORDS;

	if (simd->nr_vectors <= low)
		return 64 * simd->vector_qwords;

	for (u64 nr = 0; nr < low && qwords < simd->vector_qwords; nr++) {
		for (u64 i = qwords; i < simd->vector_qwords; i++) {
			while (simd->data[nr * simd->vector_qwords + i] && qwords <= i)
				qwords *= 2;
		}
	}
	return low == PERF_X86_H16ZMM_BASE || qwords == simd->vector_qwords ? 64 * qwords : 0;
}

static void call_for(const struct xregs_block *block, struct xreg reg, xregs_fn fn, void *arg)
{
	u64 value[XREGS_MAX_QWORDS];
	char name[XREGS_NAME_LEN];

	fn(arg, xreg__name(reg, name), reg,
	   xregs_block__get(block, reg, value) == XREG_VALID ? value : NULL);
}

void xregs_block__for_each(const struct xregs_block *block, xregs_fn fn, void *arg)
{
	const struct regs_dump *regs = block->regs;
	char name[XREGS_NAME_LEN];

	for (u64 left = regs->mask; left; left &= left - 1) {
		struct xreg reg = { XREG_WORD, __builtin_ctzll(left), 1 };

		/* The halves of a whole legacy XMM register come below. */
		if (!regs->simd && reg.nr >= PERF_REG_X86_XMM0 &&
		    (block->set.vectors >> (reg.nr - PERF_REG_X86_XMM0) / 2 & 1))
			continue;
		fn(arg, xregs__word_name(reg.nr, regs->simd, name), reg,
		   XREGS_GPR_MASK >> reg.nr || block->captured ? word_of(regs, reg.nr) : NULL);
	}

	for (u32 left = block->set.vectors; left; left &= left - 1)
		call_for(block,
			 (struct xreg) { XREG_VECTOR, __builtin_ctz(left), block->set.qwords },
			 fn, arg);
	for (u32 left = block->set.preds; left; left &= left - 1)
		call_for(block, (struct xreg) { XREG_PRED, __builtin_ctz(left), 1 }, fn, arg);
}
