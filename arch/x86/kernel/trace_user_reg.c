// SPDX-License-Identifier: GPL-2.0-only
/* The names of the extended registers in uprobe events. */
#include <linux/array_size.h>
#include <linux/build_bug.h>
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/kstrtox.h>
#include <linux/string.h>
#include <linux/trace_user_reg.h>

#include <asm/fpu/user_reg.h>

static_assert(FPU_REG_MAX_SIZE <= TRACE_USER_REG_MAX_SIZE);

/* A class without numbers is one register. */
static const struct reg_class {
	const char *prefix;
	u8 first, count, size, reg;
} classes[] = {
	{ "xmm",   0,  32, 16, FPU_REG_VECTOR0 },
	{ "ymm",   0,  32, 32, FPU_REG_VECTOR0 },
	{ "zmm",   0,  32, 64, FPU_REG_VECTOR0 },
	{ "k",     0,  8,  8,  FPU_REG_K0 },
	{ "r",     16, 16, 8,  FPU_REG_R16 },
	{ "mxcsr", 0,  0,  4,  FPU_REG_MXCSR },
};

int arch_trace_user_reg_find(const char *name, unsigned int *size)
{
	for (const struct reg_class *class = classes; class < classes + ARRAY_SIZE(classes);
	     class++) {
		const char *number = name + str_has_prefix(name, class->prefix);
		unsigned int nr = 0, reg;

		if (number == name)
			continue;
		if (!class->count && *number)
			break;
		if (class->count && (!isdigit(*number) || kstrtouint(number, 10, &nr) ||
				     nr - class->first >= class->count))
			break;

		reg = class->reg + nr - class->first;
		*size = class->size;
		return fpu_user_reg_size(reg) < class->size ? -ENODEV : reg;
	}
	return -EINVAL;
}

int arch_trace_user_reg_read(void *dst, unsigned int size, unsigned int reg)
{
	return fpu_read_user_reg(dst, size, reg);
}
