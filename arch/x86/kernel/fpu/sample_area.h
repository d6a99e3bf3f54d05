/* SPDX-License-Identifier: GPL-2.0 */
/* From the registers to an XSAVE area, and from such an area to a view. */
#ifndef __X86_KERNEL_FPU_SAMPLE_AREA_H
#define __X86_KERNEL_FPU_SAMPLE_AREA_H

#include <asm/fpu/sample.h>

/* The offsets of the components in one format of the XSAVE area. */
struct area_layout {
	u16	part[NR_FPU_PARTS];
	u16	cet_user;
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

/* The bytes of a component outside @saved may be anything, and anyone's. */
static __always_inline void area_view(struct fpu_view *view, const void *area,
				      const struct area_layout *layout, u32 saved, u32 wanted)
{
	const void *zeros = fpu_zero_view.part[0];
	u32 valid = saved & wanted;

#pragma GCC unroll 8
	for (int i = 0; i < NR_FPU_PARTS; i++) {
		view->part[i] = valid & BIT(fpu_part_xfeature[i]) ? area + layout->part[i] : zeros;
		if (wanted == BIT(XFEATURE_SSE))
			break;
	}
}

#endif /* __X86_KERNEL_FPU_SAMPLE_AREA_H */
