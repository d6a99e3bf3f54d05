/* SPDX-License-Identifier: GPL-2.0 */
/* A view of many extended registers at once, from any context. */
#ifndef _ASM_X86_FPU_SAMPLE_H
#define _ASM_X86_FPU_SAMPLE_H

#include <linux/types.h>
#include <asm/fpu/types.h>
#include <asm/fpu/user_reg.h>

#define XFEATURE_MASK_SAMPLED	(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM | \
				 XFEATURE_MASK_AVX512 | XFEATURE_MASK_APX)

/* In a mask of components to sample, these two stand for one register each. */
#define FPU_SAMPLE_MXCSR	XFEATURE_MASK_FP
#define FPU_SAMPLE_SSP		XFEATURE_MASK_CET_USER

/* The XSAVE components that hold registers which can be sampled. */
enum fpu_part {
	FPU_XMM,
	FPU_YMM_HIGH,
	FPU_ZMM_HIGH,
	FPU_ZMM16,
	FPU_OPMASK,
	FPU_APX,
	NR_FPU_PARTS
};

static const u8 fpu_part_xfeature[NR_FPU_PARTS] __maybe_unused = {
	[FPU_XMM]	= XFEATURE_SSE,
	[FPU_YMM_HIGH]	= XFEATURE_YMM,
	[FPU_ZMM_HIGH]	= XFEATURE_ZMM_Hi256,
	[FPU_ZMM16]	= XFEATURE_Hi16_ZMM,
	[FPU_OPMASK]	= XFEATURE_OPMASK,
	[FPU_APX]	= XFEATURE_APX,
};

/**
 * struct fpu_view - Where the registers' values can be read
 * @base:	What the offsets count from
 * @offset:	Where each part is, laid out as by XSAVE
 * @valid:	The components that are there
 * @mxcsr:	MXCSR
 * @ssp:	The user shadow stack pointer
 *
 * What is in its initial state or was not asked for reads as zeros, and so does
 * all of a view that is itself zeros.
 */
struct fpu_view {
	const void	*base;
	const u32	*offset;
	u32		valid;
	u32		mxcsr;
	u64		ssp;
};

extern const u64 fpu_zero_part[];

static __always_inline const u64 *fpu_view_part(const struct fpu_view *view, enum fpu_part part)
{
	if (view->valid & BIT(fpu_part_xfeature[part]))
		return view->base + view->offset[part];

	return fpu_zero_part;
}

u32 fpu_sample_xfeatures(void);
int fpu_sample_init(void);

enum fpu_place fpu_peek_task(u32 *in_use);
u32 fpu_peek_cpu(void);
void fpu_view_task(struct fpu_view *view, u32 xfeatures, unsigned long *snapshot);
void fpu_view_cpu(struct fpu_view *view, u32 xfeatures, unsigned long *snapshot);

#endif /* _ASM_X86_FPU_SAMPLE_H */
