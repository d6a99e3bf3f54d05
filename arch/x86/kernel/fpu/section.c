// SPDX-License-Identifier: GPL-2.0-only
/*
 * A kernel FPU section inherits the registers of whichever task or guest had
 * them last, and overwrites only those that it needs. Clear them before anyone
 * may look.
 */
#include <linux/uaccess.h>

#include <asm/fpu/api.h>
#include <asm/fpu/sample.h>
#include <asm/fpu/section.h>

#include "internal.h"
#include "legacy.h"
#include "xstate.h"

DEFINE_STATIC_KEY_FALSE(fpu_section_sampling);
DEFINE_PER_CPU(bool, fpu_section_cleared);

void fpu_section_clean(void)
{
	u32 xfeatures = fpu_kernel_cfg.max_features & XFEATURE_MASK_SAMPLED;

	/*
	 * Not os_xrstor(), which checks XFD against current's state. A kernel
	 * thread has none, and runs with the XFD of the last task or vCPU. None
	 * of these components depends on XFD.
	 */
	BUILD_BUG_ON(XFEATURE_MASK_SAMPLED & XFEATURE_MASK_USER_DYNAMIC);
	if (use_xsave())
		XSTATE_XRESTORE(&init_fpstate.regs.xsave, xfeatures, 0);
	else if (use_fxsr())
		fxrstor(&init_fpstate.regs.fxsave);
	barrier();
	this_cpu_write(fpu_section_cleared, true);
}
