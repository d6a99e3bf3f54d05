// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sampling of XMM, YMM, ZMM, opmask, R16-R31, SSP and MXCSR, for all event
 * sources: which requests are valid, whose values a sample may show, and its layout.
 *
 * See Documentation/arch/x86/perf-xregs.rst.
 */
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <linux/trace_events.h>

#include "perf_event.h"
#include "xregs.h"
#include "xregs_copy.h"

#define SSP_MASK	BIT_ULL(PERF_REG_X86_SSP)
#define MXCSR_MASK	BIT_ULL(PERF_REG_X86_MXCSR)
#define LOW_VECTORS	GENMASK_ULL(PERF_X86_H16ZMM_BASE - 1, 0)
#define HIGH_VECTORS	(PERF_X86_SIMD_VEC_MASK & ~LOW_VECTORS)
#define COUNTS_BYTES	(4 * sizeof(u64))

/* Where the values of a block come from. */
enum source {
	SOURCE_NONE,
	SOURCE_TASK,
	SOURCE_KERNEL,
	SOURCE_RECORD,
};

/* One side of an attr. The legacy XMM bits and the rest exclude each other. */
struct request {
	bool	simd;
	u64	regs;
	u64	vectors;
	u32	preds;
};

static __always_inline struct request request_of(const struct perf_event_attr *attr,
						 enum perf_regs_side side)
{
	bool intr = side == PERF_REGS_INTR;

	return (struct request) {
		.simd	 = attr->sample_simd_regs_enabled,
		.regs	 = intr ? attr->sample_regs_intr : attr->sample_regs_user,
		.vectors = intr ? attr->sample_simd_vec_reg_intr : attr->sample_simd_vec_reg_user,
		.preds	 = intr ? attr->sample_simd_pred_reg_intr : attr->sample_simd_pred_reg_user,
	};
}

static bool side_is_sampled(const struct perf_event_attr *attr, enum perf_regs_side side)
{
	return attr->sample_type &
	       (side == PERF_REGS_INTR ? PERF_SAMPLE_REGS_INTR : PERF_SAMPLE_REGS_USER);
}

/* Return the XSAVE components that hold the registers which @side asks for. */
u32 x86_xregs_xfeatures(const struct perf_event_attr *attr, enum perf_regs_side side)
{
	struct request req = request_of(attr, side);
	unsigned int qwords = attr->sample_simd_vec_reg_qwords;
	bool low = req.vectors & LOW_VECTORS;
	const struct {
		u32	xfeature;
		bool	needed;
	} classes[] = {
		{ XFEATURE_MASK_SSE,		low },
		{ XFEATURE_MASK_YMM,		low && qwords >= PERF_X86_YMM_QWORDS },
		{ XFEATURE_MASK_ZMM_Hi256,	low && qwords >= PERF_X86_ZMM_QWORDS },
		{ XFEATURE_MASK_Hi16_ZMM,	req.vectors & HIGH_VECTORS },
		{ XFEATURE_MASK_OPMASK,		req.preds },
		{ XFEATURE_MASK_APX,		req.regs & PERF_X86_EGPRS_MASK },
		{ FPU_SAMPLE_SSP,		req.regs & SSP_MASK },
		{ FPU_SAMPLE_MXCSR,		req.regs & MXCSR_MASK },
	};
	u32 xfeatures = 0;

	if (!side_is_sampled(attr, side))
		return 0;
	if (!req.simd)
		return req.regs & PERF_REG_EXTENDED_MASK ? XFEATURE_MASK_SSE : 0;

	for (int i = 0; i < ARRAY_SIZE(classes); i++)
		xfeatures |= classes[i].needed ? classes[i].xfeature : 0;
	return xfeatures;
}

static bool simd_is_valid(const struct perf_event_attr *attr, const struct request *req)
{
	u64 vectors = IS_ENABLED(CONFIG_X86_64) ? PERF_X86_SIMD_VEC_MASK : GENMASK_ULL(7, 0);
	u64 more_regs = IS_ENABLED(CONFIG_X86_64) ? PERF_X86_EGPRS_MASK | SSP_MASK : 0;

	switch (attr->sample_simd_vec_reg_qwords) {
	case 0:
		vectors = 0;
		break;
	case PERF_X86_XMM_QWORDS:
	case PERF_X86_YMM_QWORDS:
	case PERF_X86_ZMM_QWORDS:
		break;
	default:
		return false;
	}

	return attr->sample_simd_pred_reg_qwords <= PERF_X86_OPMASK_QWORDS &&
	       !(req->preds & ~(attr->sample_simd_pred_reg_qwords ? PERF_X86_SIMD_PRED_MASK : 0)) &&
	       !(req->vectors & ~vectors) &&
	       !(req->regs & ~(XREGS_PT_REGS_MASK | MXCSR_MASK | more_regs));
}

static bool legacy_is_valid(const struct request *req)
{
	return !(req->regs & ~(XREGS_PT_REGS_MASK | PERF_REG_EXTENDED_MASK));
}

int perf_xregs_validate(const struct perf_event_attr *attr, enum perf_regs_side side)
{
	struct request req = request_of(attr, side);
	u64 gprs = req.regs & XREGS_PT_REGS_MASK;

	if (!(req.simd ? simd_is_valid(attr, &req) : legacy_is_valid(&req)))
		return -EINVAL;
	if (x86_xregs_xfeatures(attr, side) & ~fpu_sample_xfeatures())
		return -EINVAL;

	return gprs ? perf_reg_validate(gprs) : 0;
}

/* PEBS has always taken the legacy bits of XMM8-15 in REGS_INTR, even in a 32-bit kernel. */
static bool legacy_exists(const struct perf_event *event, enum perf_regs_side side)
{
	struct request req = request_of(&event->attr, side);

	return IS_ENABLED(CONFIG_X86_64) || !side_is_sampled(&event->attr, side) || req.simd ||
	       !(req.regs >> PERF_REG_X86_XMM8) ||
	       (event->xregs.recorded && side == PERF_REGS_INTR);
}

static bool samples_kernel_sections(const struct perf_event *event)
{
	return event->xregs.kernel && !event->xregs.recorded && !event->parent &&
	       (event->xregs.state[PERF_REGS_INTR] & ~FPU_SAMPLE_SSP);
}

/* Asking for a capability is audited, so do so only where the answer matters. */
static bool needs_privilege(const struct perf_event *event)
{
#ifdef CONFIG_UPROBE_EVENTS
	if (event->tp_event && (event->tp_event->flags & TRACE_EVENT_FL_UPROBE))
		return false;
#endif
	return event->xregs.wanted[PERF_REGS_INTR] && !event->attr.exclude_kernel;
}

int perf_xregs_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	struct perf_xregs_plan *plan = &event->xregs;
	int err;

	/* The opener's privilege counts, not that of a task that inherits the event. */
	if (event->parent) {
		*plan = event->parent->xregs;
		return 0;
	}

	if (!legacy_exists(event, PERF_REGS_USER) || !legacy_exists(event, PERF_REGS_INTR))
		return -EINVAL;

	err = fpu_sample_init();
	if (err)
		return err;

	for (int side = 0; side < PERF_REGS_SIDES; side++) {
		bool simd = attr->sample_simd_regs_enabled && side_is_sampled(attr, side);

		plan->state[side] = x86_xregs_xfeatures(attr, side);
		plan->wanted[side] = plan->state[side] || simd;
	}

	plan->kernel = needs_privilege(event) && perfmon_capable();
	if (samples_kernel_sections(event))
		fpu_section_sampling_get();
	return 0;
}

void perf_xregs_destroy(struct perf_event *event)
{
	if (samples_kernel_sections(event))
		fpu_section_sampling_put();
}

static __always_inline struct perf_regs *regs_of(struct perf_sample_data *data,
						 enum perf_regs_side side)
{
	return side == PERF_REGS_INTR ? &data->regs_intr : &data->regs_user;
}

static noinline enum source source_in_kernel(struct perf_event *event, u32 *in_use)
{
	if (event->attr.exclude_kernel)
		return SOURCE_NONE;
	if (fpu_peek_task(in_use) == FPU_IN_CPU)
		return SOURCE_TASK;
	if (!event->xregs.kernel || !fpu_section_is_clean())
		return SOURCE_NONE;

	*in_use = fpu_peek_cpu();
	return SOURCE_KERNEL;
}

static __always_inline enum source source_of_task(u32 *in_use)
{
	return fpu_peek_task(in_use) == FPU_NOWHERE ? SOURCE_NONE : SOURCE_TASK;
}

/* The sample is of something that the PMU recorded earlier or, with no @record, of another task. */
static enum source source_of_record(struct perf_event *event,
				    const struct perf_xregs_record *record,
				    enum perf_regs_side side, u32 *in_use)
{
	if (!record)
		return SOURCE_NONE;

	if (!record->user && side == PERF_REGS_USER) {
		/* The task has moved on since a record that waited in a batch. */
		if (event->hw.flags & PERF_X86_EVENT_LARGE_PEBS)
			return SOURCE_NONE;
		return source_of_task(in_use);
	}

	if (!record->user && !event->xregs.kernel)
		return SOURCE_NONE;
	if (event->xregs.state[side] & ~record->present)
		return SOURCE_NONE;

	*in_use = record->view.valid;
	return SOURCE_RECORD;
}

/* Leave out what is known to be zero. Return the size of the data in qwords. */
static __always_inline unsigned int shorten(struct perf_xregs_shape *shape,
					    const struct perf_event_attr *attr,
					    enum perf_regs_side side, u32 in_use)
{
	unsigned int qwords = attr->sample_simd_vec_reg_qwords;
	struct request req = request_of(attr, side);
	u32 vectors = req.vectors;

	if (!(vectors & HIGH_VECTORS) || !(in_use & XFEATURE_MASK_Hi16_ZMM)) {
		vectors &= LOW_VECTORS;
		if (!(in_use & XFEATURE_MASK_ZMM_Hi256)) {
			qwords = min_t(unsigned int, qwords, in_use & XFEATURE_MASK_YMM ?
				       PERF_X86_YMM_QWORDS : PERF_X86_XMM_QWORDS);
		}
	}
	shape->vectors = vectors;
	shape->vector_qwords = qwords;
	return hweight32(vectors) * qwords + hweight32(req.preds);
}

/*
 * A BPF program that is attached to a precise event passes that event's @regs to
 * its output. They are a copy from an earlier moment than the CPU's registers.
 */
static bool is_relayed_copy(const struct perf_event *event, struct pt_regs *regs)
{
	return regs != task_pt_regs(current) &&
	       event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config == PERF_COUNT_SW_BPF_OUTPUT &&
	       (user_mode(regs) || (regs->flags & PERF_EFLAGS_EXACT));
}

/* Decide on a block's source and shape. Return the size of what follows its mask's words. */
unsigned int perf_xregs_prepare(struct perf_event *event, struct perf_sample_data *data,
				enum perf_regs_side side, struct pt_regs *event_regs)
{
	u32 in_use __uninitialized;
	struct perf_xregs_shape *shape = &data->xregs.shape[side];
	struct perf_regs *regs = regs_of(data, side);

	if (data->sample_flags & PERF_SAMPLE_XREGS_RECORD)
		shape->source = source_of_record(event, data->xregs.record, side, &in_use);
	else if (unlikely(is_relayed_copy(event, event_regs)))
		shape->source = SOURCE_NONE;
	else if (side == PERF_REGS_INTR && !user_mode(regs->regs))
		shape->source = source_in_kernel(event, &in_use);
	else
		shape->source = source_of_task(&in_use);
	data->xregs.snapshot = 0;

	if (!event->attr.sample_simd_regs_enabled)
		return 0;

	regs->abi |= PERF_SAMPLE_REGS_ABI_SIMD;
	if (shape->source == SOURCE_NONE)
		return COUNTS_BYTES;
	return COUNTS_BYTES + shorten(shape, &event->attr, side, in_use) * sizeof(u64);
}

/* Write the words of sample_regs_* that struct pt_regs does not hold. */
static noinline void put_words(struct perf_output_handle *handle, u64 mask,
			       const struct perf_regs *regs, enum perf_regs_side side,
			       const struct fpu_view *view)
{
	if (!(regs->abi & PERF_SAMPLE_REGS_ABI_SIMD)) {
		put_regs(handle, gather_qwords, fpu_view_part(view, FPU_XMM),
			 mask >> PERF_REG_X86_XMM0, 1);
		return;
	}

	put_regs(handle, gather_qwords, fpu_view_part(view, FPU_APX),
		 (u16)(mask >> PERF_REG_X86_R16), 1);
	if (mask & SSP_MASK) {
		u64 ssp = side == PERF_REGS_USER || user_mode(regs->regs) ? view->ssp : 0;

		put_qwords(handle, &ssp, 1);
	}
	if (mask & MXCSR_MASK) {
		u64 mxcsr = view->mxcsr;

		put_qwords(handle, &mxcsr, 1);
	}
}

static __always_inline void put_block(struct perf_output_handle *handle,
				      const struct perf_event_attr *attr, enum perf_regs_side side,
				      const struct perf_regs *regs,
				      const struct perf_xregs_shape *shape,
				      const struct fpu_view *view)
{
	struct request req = request_of(attr, side);

	put_qwords(handle, &regs->abi, 1);
	perf_output_sample_regs(handle, regs->regs, req.regs & XREGS_PT_REGS_MASK);
	if (req.regs & ~XREGS_PT_REGS_MASK)
		put_words(handle, req.regs, regs, side, view);
	if (!attr->sample_simd_regs_enabled)
		return;

	if (shape->source == SOURCE_NONE)
		put_qwords(handle, fpu_zero_part, COUNTS_BYTES / sizeof(u64));
	else
		put_simd(handle, view, shape->vectors, shape->vector_qwords,
			 req.preds, attr->sample_simd_pred_reg_qwords);
}

/*
 * Write a prepared block. The state is looked up afresh, as an interrupt may
 * have moved it to memory, and nothing was held since perf_xregs_prepare().
 */
void perf_xregs_output(struct perf_output_handle *handle, struct perf_event *event,
		       struct perf_sample_data *data, enum perf_regs_side side)
{
	const struct perf_xregs_shape *shape = &data->xregs.shape[side];
	const struct perf_regs *regs = regs_of(data, side);
	struct fpu_view view __uninitialized;

	if (unlikely(!regs->abi)) {
		perf_output_put(handle, regs->abi);
		return;
	}

	guard(irqsave)();

	if (likely(shape->source == SOURCE_TASK))
		fpu_view_task(&view, x86_xregs_planned(event), &data->xregs.snapshot);
	else if (shape->source == SOURCE_RECORD)
		view = data->xregs.record->view;
	else if (shape->source == SOURCE_KERNEL)
		fpu_view_cpu(&view, x86_xregs_planned(event), &data->xregs.snapshot);
	else
		view = (struct fpu_view) { };

	put_block(handle, &event->attr, side, regs, shape, &view);
}
