// SPDX-License-Identifier: GPL-2.0-only
/*
 * A kernel FPU section inherits the registers of whichever task or guest had
 * them last, and overwrites only those that it needs. Clear them before anyone
 * may look.
 */
#include <linux/uaccess.h>

#include <asm/fpu/api.h>
#include <asm/fpu/section.h>

#include "internal.h"
#include "legacy.h"
#include "xstate.h"

DEFINE_STATIC_KEY_FALSE(fpu_section_sampling);
DEFINE_PER_CPU(bool, fpu_section_is_clean);

void fpu_section_clean(void)
{
	if (use_xsave())
		os_xrstor(&init_fpstate, fpu_kernel_cfg.max_features & XFEATURE_MASK_SAMPLED);
	else if (use_fxsr())
		fxrstor(&init_fpstate.regs.fxsave);
	barrier();
	this_cpu_write(fpu_section_is_clean, true);
}
