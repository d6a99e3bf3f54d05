// SPDX-License-Identifier: GPL-2.0-only
/*
 * Read one of current's extended user registers, from any context.
 *
 * A live register takes one move, so there is no XSAVE area to allocate and
 * nothing to set up.
 */
#include <linux/cleanup.h>
#include <linux/irqflags.h>
#include <linux/string.h>

#include <asm/fpu/api.h>
#include <asm/fpu/user_reg.h>
#include <asm/fpu/xstate.h>

#include "live.h"
#include "locate.h"

/**
 * fpu_user_reg_size - Tell how wide a register is here
 * @reg:	A register, counted from an enum fpu_reg
 *
 * Return: Its bytes, or 0 if the CPU lacks it or the kernel does not enable it.
 */
unsigned int fpu_user_reg_size(unsigned int reg)
{
	u64 enabled = enabled_xfeatures();

	if (reg < (IS_ENABLED(CONFIG_X86_64) ? NR_LOW_VECTORS : 8)) {
		if (enabled & XFEATURE_MASK_ZMM_Hi256)
			return ZMM_SIZE;
		if (enabled & XFEATURE_MASK_YMM)
			return YMM_SIZE;
		return enabled & XFEATURE_MASK_SSE ? XMM_SIZE : 0;
	}
	if (reg < FPU_REG_K0)
		return IS_ENABLED(CONFIG_X86_64) && enabled & XFEATURE_MASK_Hi16_ZMM ? ZMM_SIZE : 0;
	if (reg < FPU_REG_R16)
		return enabled & XFEATURE_MASK_OPMASK ? sizeof(u64) : 0;
	if (reg < FPU_REG_MXCSR)
		return IS_ENABLED(CONFIG_X86_64) && enabled & XFEATURE_MASK_APX ? sizeof(u64) : 0;

	return reg == FPU_REG_MXCSR && enabled & XFEATURE_MASK_SSE ? sizeof(u32) : 0;
}

static __always_inline bool can_read(unsigned int size, unsigned int reg)
{
	/* Arguments and results are in the registers that every 64-bit CPU has. */
	if (likely(IS_ENABLED(CONFIG_X86_64) && reg < NR_LOW_VECTORS && size - 1 < XMM_SIZE))
		return true;

	return size - 1 < fpu_user_reg_size(reg);
}

/* Copy element @nr of a component, whose elements have @size bytes. */
static void copy_element(void *to, union fpregs_state *area, int xfeature, unsigned int nr,
			 unsigned int size)
{
	if (!(saved_xfeatures(area) & BIT(xfeature)))
		memset(to, 0, size);
	else if (xfeature == XFEATURE_SSE)
		memcpy(to, (void *)area->fxsave.xmm_space + nr * size, size);
	else
		memcpy(to, get_xsave_addr(&area->xsave, xfeature) + nr * size, size);
}

static noinline void read_saved(union reg_value *value, unsigned int size, unsigned int reg,
				union fpregs_state *area)
{
	if (reg < NR_LOW_VECTORS) {
		copy_element(value, area, XFEATURE_SSE, reg, XMM_SIZE);
		if (size > XMM_SIZE)
			copy_element(value->bytes + XMM_SIZE, area, XFEATURE_YMM, reg, XMM_SIZE);
		if (size > YMM_SIZE)
			copy_element(value->bytes + YMM_SIZE, area, XFEATURE_ZMM_Hi256, reg,
				     YMM_SIZE);
	} else if (reg < FPU_REG_K0) {
		copy_element(value, area, XFEATURE_Hi16_ZMM, reg - NR_LOW_VECTORS, ZMM_SIZE);
	} else if (reg < FPU_REG_R16) {
		copy_element(value, area, XFEATURE_OPMASK, reg - FPU_REG_K0, sizeof(u64));
	} else if (reg < FPU_REG_MXCSR) {
		copy_element(value, area, XFEATURE_APX, reg - FPU_REG_R16, sizeof(u64));
	} else {
		value->qword = saved_mxcsr(area);
	}
}

/**
 * fpu_read_user_reg - Get the low bytes of one of current's user registers
 * @dst:	Gets the bytes, and is left alone on an error
 * @size:	How many, from 1 to fpu_user_reg_size()
 * @reg:	A register, counted from an enum fpu_reg
 *
 * The value is never another task's, a guest's or the kernel's.
 *
 * Context: Any, NMI included.
 * Return: 0, -EINVAL for a register or size that does not exist here, or
 * -ENODATA if current has no user state or is just replacing it.
 */
int fpu_read_user_reg(void *dst, unsigned int size, unsigned int reg)
{
	union reg_value value __uninitialized;
	enum fpu_place place;
	struct fpstate *buffer;
	unsigned long flags;

	if (!can_read(size, reg))
		return -EINVAL;

	local_irq_save(flags);
	place = locate_user_state(&buffer);
	if (likely(place == FPU_IN_CPU))
		read_live(&value, size, reg, enabled_xfeatures());
	else if (place == FPU_IN_MEMORY)
		read_saved(&value, size, reg, &buffer->regs);
	local_irq_restore(flags);

	if (place == FPU_NOWHERE)
		return -ENODATA;

	/* A double and an XMM register are the common cases, and need no call. */
	if (likely(size == sizeof(u64)))
		memcpy(dst, &value, sizeof(u64));
	else if (size == XMM_SIZE)
		memcpy(dst, &value, XMM_SIZE);
	else
		memcpy(dst, &value, size);
	return 0;
}
