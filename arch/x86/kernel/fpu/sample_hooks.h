/* SPDX-License-Identifier: GPL-2.0 */
/* What kernel_fpu_begin() and kernel_fpu_end() do for sample.c. */
#ifndef __X86_KERNEL_FPU_SAMPLE_HOOKS_H
#define __X86_KERNEL_FPU_SAMPLE_HOOKS_H

#include <linux/jump_label.h>
#include <linux/percpu.h>

DECLARE_STATIC_KEY_FALSE(fpu_sample_kernel_wanted);
/* The registers hold nothing but what the running kernel FPU section put there. */
DECLARE_PER_CPU(bool, fpu_sample_kernel_owns);

void fpu_sample_kernel_claim(void);

static inline void fpu_sample_kernel_begin(void)
{
	if (IS_ENABLED(CONFIG_PERF_EVENTS) && static_branch_unlikely(&fpu_sample_kernel_wanted))
		fpu_sample_kernel_claim();
}

/* Not behind the key, which may have been turned off during the section. */
static inline void fpu_sample_kernel_end(void)
{
	if (IS_ENABLED(CONFIG_PERF_EVENTS))
		this_cpu_write(fpu_sample_kernel_owns, false);
}

#endif /* __X86_KERNEL_FPU_SAMPLE_HOOKS_H */
