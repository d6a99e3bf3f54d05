// SPDX-License-Identifier: GPL-2.0-only
/* Extended registers in precise events: what is refused, and the view of a record. */
#include <linux/perf_event.h>

#include "../perf_event.h"
#include "../xregs.h"

/* A record's sample is written before the next record is looked at. */
static DEFINE_PER_CPU(struct perf_xregs_record, pebs_record);

/**
 * intel_pebs_xregs_config - Check a precise event's request
 * @event:	The event
 * @recordable:	The XSAVE components that its PMU can put into a record
 *
 * There is no falling back to the registers of the PMI. They are those of a
 * later instruction, and nothing would tell the user.
 *
 * Return: 0 or a negative error code.
 */
int intel_pebs_xregs_config(struct perf_event *event, u32 recordable)
{
	const struct perf_event_attr *attr = &event->attr;
	u32 user = x86_xregs_xfeatures(attr, PERF_REGS_USER);
	u32 intr = x86_xregs_xfeatures(attr, PERF_REGS_INTR);

	/* The tools that decode PT know of the legacy bits in REGS_INTR alone. */
	if (attr->aux_output && (user || event_has_simd_regs(event)))
		return -EOPNOTSUPP;

	event->xregs.recorded = event_has_simd_regs(event) || event_has_extended_regs(event);
	return (user | intr) & ~recordable ? -EINVAL : 0;
}

/* Tie @data to the record at @at, so far without registers. */
struct perf_xregs_record *intel_pebs_xregs_begin(struct perf_sample_data *data, const void *at)
{
	struct perf_xregs_record *record = this_cpu_ptr(&pebs_record);

	record->view = (struct fpu_view) { .base = at, .offset = record->offset };
	record->present = 0;
	data->xregs.record = record;
	data->sample_flags |= PERF_SAMPLE_XREGS_RECORD;
	return record;
}

/* The same for an adaptive record, which gave @regs. @xmm is NULL if it lacks that group. */
void intel_pebs_xregs_adaptive(struct perf_sample_data *data, struct pt_regs *regs,
			       const struct pebs_xmm *xmm)
{
	struct perf_xregs_record *record = intel_pebs_xregs_begin(data, xmm);

	record->user = user_mode(regs);
	if (xmm)
		intel_pebs_xregs_add(record, FPU_XMM, xmm->xmm);
}

/* Add a part to @record. @values is NULL for one in its initial state. */
void intel_pebs_xregs_add(struct perf_xregs_record *record, enum fpu_part part, const u64 *values)
{
	record->present |= BIT(fpu_part_xfeature[part]);
	if (values) {
		record->view.valid |= BIT(fpu_part_xfeature[part]);
		record->offset[part] = (const void *)values - record->view.base;
	}
}
