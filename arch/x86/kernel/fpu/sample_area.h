/* SPDX-License-Identifier: GPL-2.0 */
/* From the registers to an XSAVE area, and from such an area to a view. */
#ifndef __X86_KERNEL_FPU_SAMPLE_AREA_H
#define __X86_KERNEL_FPU_SAMPLE_AREA_H

#include <asm/fpu/sample.h>

/* The offsets of the components in one format of the XSAVE area. */
struct area_layout {
	u32	part[NR_FPU_PARTS];
	u32	cet_user;
};

/*
 * Plain XSAVE has one layout whatever is saved, and leaves alone the
 * tracking that lets XSAVEOPT and XSAVES skip a task's unmodified state.
 */
static __always_inline void area_save(struct xregs_state *area, u32 xfeatures)
{
#ifdef CONFIG_X86_64
	asm volatile("xsave64 %0" : "+m" (*area) : "a" (xfeatures), "d" (0) : "memory");
#else
	asm volatile("xsave %0" : "+m" (*area) : "a" (xfeatures), "d" (0) : "memory");
#endif
}

static __always_inline void area_view(struct fpu_view *view, const void *area,
				      const struct area_layout *layout, u32 valid)
{
	view->base = area;
	view->offset = layout->part;
	view->valid = valid;
	view->mxcsr = 0;
	view->ssp = 0;
}

#endif /* __X86_KERNEL_FPU_SAMPLE_AREA_H */
