// SPDX-License-Identifier: GPL-2.0-only
/*
 * Find and read the extended registers of the current context.
 *
 * A reader may have interrupted any instruction of the FPU code. It changes
 * neither the registers nor a task's buffer, and takes no lock.
 */
#include <linux/cleanup.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include <asm/fpu/api.h>
#include <asm/fpu/sample.h>
#include <asm/fpu/section.h>
#include <asm/fpu/signal.h>
#include <asm/fpu/xcr.h>
#include <asm/msr.h>
#include <asm/shstk.h>

#include "context.h"
#include "internal.h"
#include "legacy.h"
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

static const u64 zeros[sizeof(struct avx_512_hi16_state) / sizeof(u64)];

const struct fpu_view fpu_zero_view = {
	.part = { [0 ... NR_FPU_PARTS - 1] = zeros },
};

/* Return the components that can be sampled. XFEATURE_CET_USER stands for SSP. */
u32 fpu_sample_xfeatures(void)
{
	u32 xfeatures = fpu_kernel_cfg.max_features & XFEATURE_MASK_SAMPLED;

	if (!use_xsave())
		return use_fxsr() && boot_cpu_has(X86_FEATURE_XMM) ? XFEATURE_MASK_SSE : 0;

	if (cpu_feature_enabled(X86_FEATURE_USER_SHSTK))
		xfeatures |= fpu_kernel_cfg.max_features & XFEATURE_MASK_CET_USER;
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

	for (int f = 0; f < ARRAY_SIZE(formats) && (xfeatures & XFEATURE_MASK_CET_USER); f++)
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

/*
 * Interrupts must be off. The order of the tests matters:
 *
 * - While a vCPU's state is loaded, struct fpu describes the guest.
 * - TIF_NEED_FPU_LOAD is set before the registers are saved, so the buffer is
 *   known to be current only once the registers have stopped being valid.
 * - With neither of the two, the state is on its way and nowhere to be had.
 */
static __always_inline enum fpu_sample_place locate_task(struct fpstate **buffer)
{
	struct fpu *fpu;

	if (!is_user_task(current))
		return FPU_SAMPLE_NOWHERE;

	fpu = x86_task_fpu(current);
	*buffer = fpu->__task_fpstate;
	if (*buffer)
		return FPU_SAMPLE_IN_MEMORY;

	if (fpregs_state_valid(fpu, smp_processor_id()))
		return FPU_SAMPLE_IN_CPU;

	if (!test_thread_flag(TIF_NEED_FPU_LOAD) || fpu->rewriting)
		return FPU_SAMPLE_NOWHERE;

	*buffer = fpu->fpstate;
	return FPU_SAMPLE_IN_MEMORY;
}

static __always_inline enum fpu_sample_place locate(enum fpu_sample_owner owner,
						    struct fpstate **buffer)
{
	if (owner == FPU_SAMPLE_TASK)
		return locate_task(buffer);

	return this_cpu_read(fpu_section_is_clean) ? FPU_SAMPLE_IN_CPU : FPU_SAMPLE_NOWHERE;
}

static __always_inline u32 saved_xfeatures(const union fpregs_state *area)
{
	return use_xsave() ? area->xsave.header.xfeatures : XFEATURE_MASK_SSE;
}

/**
 * fpu_sample_peek - Tell where a state is, without reading it
 * @owner:	Whose state
 * @in_use:	Gets the components that may be out of their initial state
 *
 * Return: The place in which fpu_sample_view() would find the state now.
 */
enum fpu_sample_place fpu_sample_peek(enum fpu_sample_owner owner, u32 *in_use)
{
	enum fpu_sample_place place;
	struct fpstate *buffer;

	guard(irqsave)();

	place = locate(owner, &buffer);
	if (place == FPU_SAMPLE_IN_MEMORY)
		*in_use = saved_xfeatures(&buffer->regs);
	else if (place == FPU_SAMPLE_IN_CPU)
		*in_use = cpu_feature_enabled(X86_FEATURE_XGETBV1) ? xfeatures_in_use() : ~0U;
	return place;
}

static __always_inline void view_cpu(struct fpu_view *view, u32 xfeatures, unsigned long *snapshot)
{
	union fpregs_state *area = this_cpu_read(scratch);

	if (!*snapshot || *snapshot != this_cpu_read(nr_saves)) {
		*snapshot = this_cpu_inc_return(nr_saves);
		if (use_xsave())
			area_save(&area->xsave, xfeatures & XFEATURE_MASK_SAMPLED);
		else if (xfeatures)
			fxsave(&area->fxsave);
	}
	/* XSAVE keeps the header's bits for the components that it does not save. */
	area_view(view, area, &scratch_layout, saved_xfeatures(area), xfeatures);
}

static noinline void view_buffer(struct fpu_view *view, const union fpregs_state *area,
				 u32 xfeatures)
{
	bool grown = use_xsave() && (area->xsave.header.xcomp_bv & XFEATURE_MASK_USER_DYNAMIC);
	const struct area_layout *layout = &task_layouts[grown];
	const struct cet_user_state *cet = (const void *)area + layout->cet_user;
	u32 saved = saved_xfeatures(area);

	area_view(view, area, layout, saved, xfeatures);
	if ((saved & xfeatures & XFEATURE_MASK_CET_USER) && shstk_is_enabled())
		view->ssp = cet->user_ssp;
}

/**
 * fpu_sample_view - Get a view of a state
 * @view:	Gets the parts in @xfeatures, which are zeros if the state is nowhere
 * @owner:	Whose state
 * @xfeatures:	The components to read, out of fpu_sample_xfeatures()
 * @snapshot:	0 to begin with. Passing it again, for the same @xfeatures and
 *		before the registers can have changed, spares a second save.
 *
 * Interrupts must be off, and the view is good for as long as they stay so.
 */
void fpu_sample_view(struct fpu_view *view, enum fpu_sample_owner owner, u32 xfeatures,
		     unsigned long *snapshot)
{
	enum fpu_sample_place place;
	struct fpstate *buffer;

	lockdep_assert_irqs_disabled();

	view->ssp = 0;
	place = locate(owner, &buffer);
	if (place == FPU_SAMPLE_IN_MEMORY) {
		view_buffer(view, &buffer->regs, xfeatures);
	} else if (place == FPU_SAMPLE_IN_CPU) {
		view_cpu(view, xfeatures, snapshot);
		if ((xfeatures & XFEATURE_MASK_CET_USER) && owner == FPU_SAMPLE_TASK &&
		    shstk_is_enabled())
			view->ssp = __rdmsr(MSR_IA32_PL3_SSP);
	} else {
		*view = fpu_zero_view;
	}
}
