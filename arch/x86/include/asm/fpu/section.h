/* SPDX-License-Identifier: GPL-2.0 */
/* What makes the stretch from kernel_fpu_begin() to kernel_fpu_end() safe to sample. */
#ifndef _ASM_X86_FPU_SECTION_H
#define _ASM_X86_FPU_SECTION_H

#include <linux/jump_label.h>
#include <linux/percpu.h>
#include <asm/fpu/types.h>

#define XFEATURE_MASK_SAMPLED	(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM | \
				 XFEATURE_MASK_AVX512 | XFEATURE_MASK_APX)

DECLARE_STATIC_KEY_FALSE(fpu_section_sampling);
/* The registers hold nothing but what the running section put there. */
DECLARE_PER_CPU(bool, fpu_section_is_clean);

/* Between these two calls, sections can be sampled. Both may sleep. */
static inline void fpu_section_sampling_get(void)
{
	static_branch_inc(&fpu_section_sampling);
}

static inline void fpu_section_sampling_put(void)
{
	static_branch_dec(&fpu_section_sampling);
}

void fpu_section_clean(void);

static inline void fpu_section_begin(void)
{
	if (IS_ENABLED(CONFIG_PERF_EVENTS) && static_branch_unlikely(&fpu_section_sampling))
		fpu_section_clean();
}

/* Not behind the key, which may have been turned off during the section. */
static inline void fpu_section_end(void)
{
	if (IS_ENABLED(CONFIG_PERF_EVENTS))
		this_cpu_write(fpu_section_is_clean, false);
}

#endif /* _ASM_X86_FPU_SECTION_H */
