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

#include "locate.h"

#define NR_LOW_VECTORS	16
#define XMM_SIZE	sizeof(struct reg_128_bit)
#define YMM_SIZE	sizeof(struct reg_256_bit)
#define ZMM_SIZE	sizeof(struct reg_512_bit)

union reg_value {
	u8	bytes[FPU_REG_MAX_SIZE];
	u64	qword;
};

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

/* An instruction names its register, so each register needs its own. */
#define CASE(nr, move)		case (nr): move(nr); break
#define CASES_2(nr, move)	CASE(nr, move); CASE((nr) + 1, move)
#define CASES_8(nr, move)	CASES_2(nr, move); CASES_2((nr) + 2, move); \
				CASES_2((nr) + 4, move); CASES_2((nr) + 6, move)

#define STORE(insn, nr)		asm volatile(insn "%c1, %0" : "=m" (*value) : "i" (nr))

/* The narrowest move that will do, as a wide one can lower the core's frequency. */
#define STORE_VECTOR(nr)						\
do {									\
	if (size <= XMM_SIZE && (nr) < NR_LOW_VECTORS)			\
		STORE("movups %%xmm", (nr) % NR_LOW_VECTORS);		\
	else if (size <= YMM_SIZE)					\
		STORE("vmovups %%ymm", nr);				\
	else								\
		STORE("vmovups %%zmm", nr);				\
} while (0)

#define STORE_OPMASK(nr)						\
do {									\
	value->qword = 0;						\
	if (cpu_feature_enabled(X86_FEATURE_AVX512BW))			\
		asm volatile("kmovq %%k%c1, %0" : "+m" (value->qword) : "i" (nr)); \
	else								\
		asm volatile("kmovw %%k%c1, %0" : "+m" (value->qword) : "i" (nr)); \
} while (0)

/* mov %r(16 + nr), %rax. Assemblers before binutils 2.42 know no REX2 prefix. */
#define STORE_EGPR(nr)							\
	asm volatile(".byte 0xd5, %c1, 0x89, %c2"			\
		     : "=a" (value->qword)				\
		     : "i" (0x48 | (nr) / 8 << 2), "i" (0xc0 | (nr) % 8 << 3))

static __always_inline void read_live(union reg_value *value, unsigned int size, unsigned int reg)
{
	if (reg < FPU_REG_K0) {
		/* Without AVX512VL, only a ZMM move reaches the upper sixteen. */
		if (reg >= NR_LOW_VECTORS && !cpu_feature_enabled(X86_FEATURE_AVX512VL))
			size = ZMM_SIZE;

		switch (reg) {
		CASES_8(0, STORE_VECTOR);
#ifdef CONFIG_X86_64
		CASES_8(8, STORE_VECTOR);
		CASES_8(16, STORE_VECTOR);
		CASES_8(24, STORE_VECTOR);
#endif
		}
	} else if (reg < FPU_REG_R16) {
		switch (reg - FPU_REG_K0) {
		CASES_8(0, STORE_OPMASK);
		}
	} else if (reg < FPU_REG_MXCSR) {
#ifdef CONFIG_X86_64
		switch (reg - FPU_REG_R16) {
		CASES_8(0, STORE_EGPR);
		CASES_8(8, STORE_EGPR);
		}
#endif
	} else {
		value->qword = live_mxcsr();
	}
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
		read_live(&value, size, reg);
	else if (place == FPU_IN_MEMORY)
		read_saved(&value, size, reg, &buffer->regs);
	local_irq_restore(flags);

	if (place == FPU_NOWHERE)
		return -ENODATA;

	/* A double is the common case, and needs no call. */
	if (likely(size == sizeof(u64)))
		memcpy(dst, &value, sizeof(u64));
	else
		memcpy(dst, &value, size);
	return 0;
}
