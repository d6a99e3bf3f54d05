/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where current's user state is, for a reader that may have interrupted any
 * instruction of the FPU code. Such a reader changes neither the registers nor
 * a task's buffer, and takes no lock.
 */
#ifndef __X86_KERNEL_FPU_LOCATE_H
#define __X86_KERNEL_FPU_LOCATE_H

#include <linux/sched.h>
#include <asm/fpu/signal.h>
#include <asm/fpu/user_reg.h>

#include "context.h"
#include "internal.h"

/*
 * Interrupts must be off, and the answer holds for as long as they stay so.
 * The order of the tests matters:
 *
 * - While a vCPU's state is loaded, struct fpu describes the guest.
 * - TIF_NEED_FPU_LOAD is set before the registers are saved, so the buffer is
 *   known to be current only once the registers have stopped being valid.
 * - With neither of the two, the state is on its way and nowhere to be had.
 */
static __always_inline enum fpu_place locate_user_state(struct fpstate **buffer)
{
	struct fpu *fpu;

	if (!is_user_task(current))
		return FPU_NOWHERE;

	fpu = x86_task_fpu(current);
	*buffer = fpu->__task_fpstate;
	if (*buffer)
		return FPU_IN_MEMORY;

	if (fpregs_state_valid(fpu, smp_processor_id()))
		return FPU_IN_CPU;

	if (!test_thread_flag(TIF_NEED_FPU_LOAD) || fpu->rewriting)
		return FPU_NOWHERE;

	*buffer = fpu->fpstate;
	return FPU_IN_MEMORY;
}

/* The components that this kernel enables. FXSAVE keeps that of SSE. */
static inline u64 enabled_xfeatures(void)
{
	if (use_xsave())
		return fpu_kernel_cfg.max_features;

	return use_fxsr() && boot_cpu_has(X86_FEATURE_XMM) ? XFEATURE_MASK_SSE : 0;
}

/* The components that @area holds. The bytes of the others may be anything, and anyone's. */
static __always_inline u32 saved_xfeatures(const union fpregs_state *area)
{
	return use_xsave() ? area->xsave.header.xfeatures : XFEATURE_MASK_SSE;
}

/* Only in the compacted format does MXCSR go with the SSE component. */
static __always_inline u32 saved_mxcsr(const union fpregs_state *area)
{
	if (cpu_feature_enabled(X86_FEATURE_XCOMPACTED) &&
	    !(saved_xfeatures(area) & XFEATURE_MASK_SSE))
		return MXCSR_DEFAULT;

	return area->fxsave.mxcsr;
}

#endif /* __X86_KERNEL_FPU_LOCATE_H */
