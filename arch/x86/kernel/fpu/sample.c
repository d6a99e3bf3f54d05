// SPDX-License-Identifier: GPL-2.0-only
/* A view of many extended registers at once, from any context. */
#include <linux/cleanup.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <asm/fpu/api.h>
#include <asm/fpu/sample.h>
#include <asm/fpu/xcr.h>
#include <asm/msr.h>
#include <asm/shstk.h>

#include "legacy.h"
#include "live.h"
#include "locate.h"
#include "sample_area.h"
#include "xstate.h"

/*
 * Where a CPU's registers are saved to, as they are too big for an exception
 * stack. Readers nest, but can share it: the outer one has interrupts off, so
 * the registers do not change, and the inner one writes the same bytes again.
 */
static DEFINE_PER_CPU(union fpregs_state *, scratch);
/* Counts the saves, so that a reader can tell that its last one is still there. */
static DEFINE_PER_CPU(unsigned long, nr_saves);

/* A task's buffer has its second layout once it has grown for AMX. */
static struct area_layout scratch_layout __read_mostly;
static struct area_layout task_layouts[2] __read_mostly;
static_assert(XFEATURE_MASK_USER_DYNAMIC == XFEATURE_MASK_XTILE_DATA);

const u64 fpu_zero_part[sizeof(struct avx_512_hi16_state) / sizeof(u64)];

/* Return the components that can be sampled. */
u32 fpu_sample_xfeatures(void)
{
	u32 xfeatures = enabled_xfeatures() & XFEATURE_MASK_SAMPLED;

	if (xfeatures & XFEATURE_MASK_SSE)
		xfeatures |= FPU_SAMPLE_MXCSR;
	if (cpu_feature_enabled(X86_FEATURE_USER_SHSTK))
		xfeatures |= enabled_xfeatures() & FPU_SAMPLE_SSP;
	return xfeatures;
}

/* Fill in the layouts, and return the size of a scratch area. */
static unsigned int init_layouts(void)
{
	u64 formats[] = {
		fpu_kernel_cfg.default_features,
		fpu_kernel_cfg.default_features | XFEATURE_MASK_USER_DYNAMIC,
	};
	unsigned int total = sizeof(struct xregs_state);
	u32 xfeatures = fpu_sample_xfeatures();

	for (int i = 0; i < NR_FPU_PARTS; i++) {
		unsigned int nr = fpu_part_xfeature[i], offset;

		if (!(xfeatures & BIT(nr)))
			continue;

		/* Without XSAVE, nobody has worked out any offsets. */
		if (nr == XFEATURE_SSE) {
			offset = offsetof(struct fxregs_state, xmm_space);
		} else {
			offset = xfeature_standard_offset(nr);
			total = max(total, offset + xfeature_size(nr));
		}
		scratch_layout.part[i] = offset;

		for (int f = 0; f < ARRAY_SIZE(formats); f++) {
			if (nr != XFEATURE_SSE)
				offset = xfeature_get_offset(formats[f], nr);
			task_layouts[f].part[i] = offset;
		}
	}

	for (int f = 0; f < ARRAY_SIZE(formats) && (xfeatures & FPU_SAMPLE_SSP); f++)
		task_layouts[f].cet_user = xfeature_get_offset(formats[f], XFEATURE_CET_USER);

	/* kmalloc() aligns such a size as XSAVE needs. */
	return roundup_pow_of_two(total);
}

/**
 * fpu_sample_init - Get ready for sampling
 *
 * The first success allocates the scratch areas. They are never freed, so
 * readers need no reference to them.
 *
 * Return: 0, or -ENOMEM, after which a later call may succeed.
 */
int fpu_sample_init(void)
{
	static DEFINE_MUTEX(lock);
	static bool ready;
	unsigned int size;
	int cpu;

	guard(mutex)(&lock);
	if (ready)
		return 0;

	size = init_layouts();
	for_each_possible_cpu(cpu) {
		union fpregs_state **area = per_cpu_ptr(&scratch, cpu);

		*area = *area ?: kzalloc_node(size, GFP_KERNEL | __GFP_NOWARN, cpu_to_node(cpu));
		if (!*area)
			return -ENOMEM;
	}
	ready = true;
	return 0;
}

static __always_inline u32 peek_cpu(void)
{
	return cpu_feature_enabled(X86_FEATURE_XGETBV1) ? xfeatures_in_use() : ~0U;
}

/* Return the components in the CPU that may be out of their initial state. */
u32 fpu_peek_cpu(void)
{
	return peek_cpu();
}

/**
 * fpu_peek_task - Tell where current's user state is, without reading it
 * @in_use:	Gets the components that may be out of their initial state,
 *		unless the state is nowhere
 *
 * Return: The place in which fpu_view_task() would find the state now.
 */
enum fpu_place fpu_peek_task(u32 *in_use)
{
	enum fpu_place place;
	struct fpstate *buffer;

	guard(irqsave)();

	place = locate_user_state(&buffer);
	if (place == FPU_IN_MEMORY)
		*in_use = saved_xfeatures(&buffer->regs);
	else if (place == FPU_IN_CPU)
		*in_use = peek_cpu();
	return place;
}

static __always_inline void view_cpu(struct fpu_view *view, u32 xfeatures, unsigned long *snapshot)
{
	union fpregs_state *area = this_cpu_read(scratch);
	u32 parts = xfeatures & XFEATURE_MASK_SAMPLED;

	if (parts && (!*snapshot || *snapshot != this_cpu_read(nr_saves))) {
		*snapshot = this_cpu_inc_return(nr_saves);
		if (use_xsave())
			area_save(&area->xsave, parts);
		else
			fxsave(&area->fxsave);
	}
	/* XSAVE keeps the header's bits for the components that it does not save. */
	area_view(view, area, &scratch_layout, saved_xfeatures(area) & parts);
	if (xfeatures & FPU_SAMPLE_MXCSR)
		view->mxcsr = live_mxcsr();
}

static noinline void view_buffer(struct fpu_view *view, const union fpregs_state *area,
				 u32 xfeatures)
{
	bool grown = use_xsave() && (area->xsave.header.xcomp_bv & XFEATURE_MASK_USER_DYNAMIC);
	const struct area_layout *layout = &task_layouts[grown];
	const struct cet_user_state *cet = (const void *)area + layout->cet_user;

	area_view(view, area, layout, saved_xfeatures(area) & xfeatures);
	if (xfeatures & FPU_SAMPLE_MXCSR)
		view->mxcsr = saved_mxcsr(area);
	if ((view->valid & FPU_SAMPLE_SSP) && shstk_is_enabled())
		view->ssp = cet->user_ssp;
}

/**
 * fpu_view_task - Get a view of current's user state, wherever it is
 * @view:	Gets the view, which is zeros if the state is nowhere
 * @xfeatures:	The components to read, out of fpu_sample_xfeatures()
 * @snapshot:	0 to begin with. Passing it again, for the same @xfeatures and
 *		before the registers can have changed, spares a second save.
 *
 * Context: Interrupts must be off, and the view is good for as long as they
 * stay so. fpu_sample_init() must have succeeded.
 */
void fpu_view_task(struct fpu_view *view, u32 xfeatures, unsigned long *snapshot)
{
	enum fpu_place place;
	struct fpstate *buffer;

	place = locate_user_state(&buffer);
	if (place == FPU_IN_CPU) {
		view_cpu(view, xfeatures, snapshot);
		if ((xfeatures & FPU_SAMPLE_SSP) && shstk_is_enabled())
			view->ssp = __rdmsr(MSR_IA32_PL3_SSP);
	} else if (place == FPU_IN_MEMORY) {
		view_buffer(view, &buffer->regs, xfeatures);
	} else {
		*view = (struct fpu_view) { };
	}
}

/* The same for whatever is in the CPU, less SSP. The caller must know whose that is. */
void fpu_view_cpu(struct fpu_view *view, u32 xfeatures, unsigned long *snapshot)
{
	view_cpu(view, xfeatures, snapshot);
}
