/* SPDX-License-Identifier: GPL-2.0 */
/* What makes the stretch from kernel_fpu_begin() to kernel_fpu_end() safe to sample. */
#ifndef _ASM_X86_FPU_SECTION_H
#define _ASM_X86_FPU_SECTION_H

#include <linux/jump_label.h>
#include <linux/percpu.h>

DECLARE_STATIC_KEY_FALSE(fpu_section_sampling);
DECLARE_PER_CPU(bool, fpu_section_cleared);

/* Between these two calls, sections can be sampled. Both may sleep. */
static inline void fpu_section_sampling_get(void)
{
	static_branch_inc(&fpu_section_sampling);
}

static inline void fpu_section_sampling_put(void)
{
	static_branch_dec(&fpu_section_sampling);
}

/* A section is running, and the registers hold nothing but what it put there. */
static inline bool fpu_section_is_clean(void)
{
	return this_cpu_read(fpu_section_cleared);
}

void fpu_section_clean(void);

static inline void fpu_section_begin(void)
{
	if (static_branch_unlikely(&fpu_section_sampling))
		fpu_section_clean();
}

/* Not behind the key, which may have been turned off during the section. */
static inline void fpu_section_end(void)
{
	this_cpu_write(fpu_section_cleared, false);
}

#endif /* _ASM_X86_FPU_SECTION_H */
