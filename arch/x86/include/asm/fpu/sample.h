/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the current context's extended registers, from any context. */
#ifndef _ASM_X86_FPU_SAMPLE_H
#define _ASM_X86_FPU_SAMPLE_H

#include <linux/types.h>
#include <asm/fpu/types.h>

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
 * @part:	Each component as XSAVE lays it out. One in its initial state
 *		points to zeros.
 * @ssp:	The user shadow stack pointer, or 0
 */
struct fpu_view {
	const u64	*part[NR_FPU_PARTS];
	u64		ssp;
};

extern const struct fpu_view fpu_zero_view;

enum fpu_sample_owner {
	FPU_SAMPLE_TASK,	/* current's user state, wherever it is */
	FPU_SAMPLE_KERNEL,	/* the state of a kernel FPU section */
};

enum fpu_sample_place {
	FPU_SAMPLE_NOWHERE,
	FPU_SAMPLE_IN_CPU,
	FPU_SAMPLE_IN_MEMORY,
};

u32 fpu_sample_xfeatures(void);
int fpu_sample_init(void);

enum fpu_sample_place fpu_sample_peek(enum fpu_sample_owner owner, u32 *in_use);
void fpu_sample_view(struct fpu_view *view, enum fpu_sample_owner owner, u32 xfeatures,
		     unsigned long *snapshot);

#endif /* _ASM_X86_FPU_SAMPLE_H */
