/* SPDX-License-Identifier: GPL-2.0 */
/* What PMU drivers need to know about requests for extended registers. */
#ifndef _X86_EVENTS_XREGS_H
#define _X86_EVENTS_XREGS_H

#include <linux/perf_event.h>
#include <asm/fpu/sample.h>

/* The bits of sample_regs_* that struct pt_regs serves. */
#define XREGS_PT_REGS_MASK	GENMASK_ULL(PERF_REG_X86_R15, 0)

/**
 * struct perf_xregs_record - Registers that the PMU has recorded
 * @view:	Their values
 * @offset:	Where the parts of @view are
 * @present:	The XSAVE components that the record covers
 * @user:	The record was made in user mode
 */
struct perf_xregs_record {
	struct fpu_view	view;
	u32		offset[NR_FPU_PARTS];
	u32		present;
	bool		user;
};

u32 x86_xregs_xfeatures(const struct perf_event_attr *attr, enum perf_regs_side side);

static inline u32 x86_xregs_planned(const struct perf_event *event)
{
	return event->xregs.state[PERF_REGS_USER] | event->xregs.state[PERF_REGS_INTR];
}

#endif /* _X86_EVENTS_XREGS_H */
