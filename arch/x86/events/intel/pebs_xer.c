// SPDX-License-Identifier: GPL-2.0-only
/* The XSAVE-enabled register (XER) group of architectural PEBS, and its SSP. */
#include <linux/perf_event.h>
#include <asm/shstk.h>

#include "../perf_event.h"
#include "../xregs.h"

/*
 * The parts of the group in record order. The same bit stands for a part in
 * the capabilities, a counter's configuration and a record's header.
 */
static const struct xer_part {
	u64		bit;
	enum fpu_part	part;
	unsigned int	size;
} xer_parts[] = {
	{ ARCH_PEBS_VECR_XMM,		FPU_XMM,	sizeof(struct pebs_xmm) },
	{ ARCH_PEBS_VECR_YMMH,		FPU_YMM_HIGH,	sizeof(struct ymmh_struct) },
	{ ARCH_PEBS_VECR_EGPRS,		FPU_APX,	sizeof(struct apx_state) },
	{ ARCH_PEBS_VECR_OPMASK,	FPU_OPMASK,	sizeof(struct avx_512_opmask_state) },
	{ ARCH_PEBS_VECR_ZMMH,		FPU_ZMM_HIGH,	sizeof(struct avx_512_zmm_uppers_state) },
	{ ARCH_PEBS_VECR_H16ZMM,	FPU_ZMM16,	sizeof(struct avx_512_hi16_state) },
};

#define XER_PARTS_END	(xer_parts + ARRAY_SIZE(xer_parts))

static u32 xfeature_of(const struct xer_part *p)
{
	return BIT(fpu_part_xfeature[p->part]);
}

/* Return the XSAVE components that a PMU with the capabilities @caps can record. */
u32 intel_arch_pebs_xfeatures(u64 caps)
{
	u32 xfeatures = caps & ARCH_PEBS_GPR ? FPU_SAMPLE_SSP : 0;

	for (const struct xer_part *p = xer_parts; p < XER_PARTS_END; p++) {
		if (caps & p->bit)
			xfeatures |= xfeature_of(p);
	}
	return xfeatures;
}

/* Return the bits that make a counter record what @event asks for. */
u64 intel_arch_pebs_xregs_bits(struct perf_event *event)
{
	u32 xfeatures = x86_xregs_planned(event);
	u64 bits = xfeatures & FPU_SAMPLE_SSP ? ARCH_PEBS_GPR : 0;

	if (!xfeatures)
		return 0;

	/* What a record holds if it has ZMM16-31 without XMM is not documented. */
	if (xfeatures & XFEATURE_MASK_Hi16_ZMM)
		xfeatures |= XFEATURE_MASK_SSE;

	for (const struct xer_part *p = xer_parts; p < XER_PARTS_END; p++) {
		if (xfeatures & xfeature_of(p))
			bits |= p->bit;
	}
	return bits;
}

unsigned int intel_arch_pebs_xer_size(const struct arch_pebs_header *header)
{
	unsigned int size = sizeof(struct arch_pebs_xer_header);

	if (!(header->format & ARCH_PEBS_VECR_MASK))
		return 0;

	for (const struct xer_part *p = xer_parts; p < XER_PARTS_END; p++) {
		if (header->format & p->bit)
			size += p->size;
	}
	return size;
}

/* Add the XER group at @xer, if @header says that there is one, to @record. */
void intel_arch_pebs_add_xer(struct perf_xregs_record *record,
			     const struct arch_pebs_header *header,
			     const struct arch_pebs_xer_header *xer)
{
	const void *at = xer + 1;

	for (const struct xer_part *p = xer_parts; p < XER_PARTS_END; p++) {
		if (!(header->format & p->bit))
			continue;

		/* A part in its initial state is skipped, and has an older record's bytes. */
		intel_pebs_xregs_add(record, p->part, xer->xstate & xfeature_of(p) ? at : NULL);
		at += p->size;
	}
}

/*
 * @regs tell where the sample is, and @gprs hold the state after that
 * instruction. After a SYSCALL, it no longer has the SSP of user space.
 */
void intel_arch_pebs_add_ssp(struct perf_xregs_record *record, struct pt_regs *regs,
			     const struct arch_pebs_gprs *gprs)
{
	if (user_mode(regs) && shstk_is_enabled()) {
		if (kernel_ip(gprs->ip))
			return;
		record->view.ssp = gprs->ssp;
	}
	record->present |= FPU_SAMPLE_SSP;
}
