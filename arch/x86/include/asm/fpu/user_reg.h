/* SPDX-License-Identifier: GPL-2.0 */
/* Reading one of current's extended user registers, from any context. */
#ifndef _ASM_X86_FPU_USER_REG_H
#define _ASM_X86_FPU_USER_REG_H

#include <linux/types.h>

/* The first register of each class. The others follow it. */
enum fpu_reg {
	FPU_REG_VECTOR0	= 0,
	FPU_REG_K0	= FPU_REG_VECTOR0 + 32,
	FPU_REG_R16	= FPU_REG_K0 + 8,
	FPU_REG_MXCSR	= FPU_REG_R16 + 16,
};

#define FPU_REG_MAX_SIZE	64

/* Where a task's registers are. */
enum fpu_place {
	FPU_NOWHERE,
	FPU_IN_CPU,
	FPU_IN_MEMORY,
};

unsigned int fpu_user_reg_size(unsigned int reg);
int fpu_read_user_reg(void *dst, unsigned int size, unsigned int reg);

#endif /* _ASM_X86_FPU_USER_REG_H */
