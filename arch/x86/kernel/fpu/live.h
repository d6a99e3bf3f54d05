/* SPDX-License-Identifier: GPL-2.0 */
/* Move one register out of the CPU. The caller must know whose it is. */
#ifndef __X86_KERNEL_FPU_LIVE_H
#define __X86_KERNEL_FPU_LIVE_H

#include <linux/cpufeature.h>
#include <asm/fpu/types.h>
#include <asm/fpu/user_reg.h>

#define NR_LOW_VECTORS	16
#define XMM_SIZE	sizeof(struct reg_128_bit)
#define YMM_SIZE	sizeof(struct reg_256_bit)
#define ZMM_SIZE	sizeof(struct reg_512_bit)

union reg_value {
	u8	bytes[FPU_REG_MAX_SIZE];
	u64	qword;
};

static __always_inline u32 live_mxcsr(void)
{
	u32 mxcsr;

	asm volatile("stmxcsr %0" : "=m" (mxcsr));
	return mxcsr;
}

/* An instruction names its register, so each register needs its own. */
#define CASE(nr, move)		case (nr): move(nr); break
#define CASES_2(nr, move)	CASE(nr, move); CASE((nr) + 1, move)
#define CASES_8(nr, move)	CASES_2(nr, move); CASES_2((nr) + 2, move); \
				CASES_2((nr) + 4, move); CASES_2((nr) + 6, move)

#define STORE(insn, nr)		asm volatile(insn "%c1, %0" : "=m" (*value) : "i" (nr))

/*
 * The narrowest move that will do, as a wide one can lower the core's frequency.
 * On some CPUs, a legacy SSE move stalls while the upper halves are in use.
 */
#define STORE_VECTOR(nr)						\
do {									\
	if (!(xfeatures & XFEATURE_MASK_YMM))				\
		STORE("movups %%xmm", (nr) % NR_LOW_VECTORS);		\
	else if (size <= XMM_SIZE)					\
		STORE("vmovups %%xmm", nr);				\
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

/* @xfeatures are those of XCR0. A VEX move faults without YMM there, whatever CPUID says. */
static __always_inline void read_live(union reg_value *value, unsigned int size, unsigned int reg,
				      u64 xfeatures)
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

#endif /* __X86_KERNEL_FPU_LIVE_H */
