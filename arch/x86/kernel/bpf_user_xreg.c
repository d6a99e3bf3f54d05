// SPDX-License-Identifier: GPL-2.0-only
/* The extended user registers for BPF programs. */
#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/init.h>
#include <linux/string.h>

#include <asm/fpu/user_reg.h>

/* The psABI's DWARF numbers */
enum {
	DWARF_XMM0	= 17,
	DWARF_MXCSR	= 64,
	DWARF_XMM16	= 67,
	DWARF_K0	= 118,
	DWARF_R16	= 130,
};

static unsigned int reg_of_dwarf(u32 regno)
{
	if (likely(regno - DWARF_XMM0 < 16))
		return FPU_REG_VECTOR0 + regno - DWARF_XMM0;

	switch (regno) {
	case DWARF_XMM16 ... DWARF_XMM16 + 15:
		return FPU_REG_VECTOR0 + 16 + regno - DWARF_XMM16;
	case DWARF_K0 ... DWARF_K0 + 7:
		return FPU_REG_K0 + regno - DWARF_K0;
	case DWARF_R16 ... DWARF_R16 + 15:
		return FPU_REG_R16 + regno - DWARF_R16;
	case DWARF_MXCSR:
		return FPU_REG_MXCSR;
	default:
		return UINT_MAX;
	}
}

__bpf_kfunc_start_defs();

/**
 * bpf_read_user_xreg - Read an extended user register of the current task
 * @dst:	Gets the register's low bytes, or zeros on an error
 * @dst__sz:	How many, from 1 to the width that the register has on this CPU
 * @regno:	Its DWARF number in the x86-64 psABI: 17-32 and 67-82 for vectors
 *		0-15 and 16-31, 64 for MXCSR, 118-125 for K0-7, 130-145 for R16-R31
 *
 * The value is the one that user mode has, also while the task is in the kernel.
 * It is never another task's, a guest's or the kernel's.
 *
 * Return: 0, -EINVAL for a register or size that does not exist here, or
 * -ENODATA if the task has no user state or is just replacing it.
 */
__bpf_kfunc int bpf_read_user_xreg(void *dst, u32 dst__sz, u32 regno)
{
	/* Older verifiers let the unchecked result of a lookup through. */
	if (unlikely(!dst))
		return -EINVAL;

	/* A double is the common case, and needs no call. */
	if (likely(dst__sz == sizeof(u64)))
		memset(dst, 0, sizeof(u64));
	else
		memset(dst, 0, dst__sz);

	return fpu_read_user_reg(dst, dst__sz, reg_of_dwarf(regno));
}

__bpf_kfunc_end_defs();

BTF_KFUNCS_START(xreg_kfunc_ids)
BTF_ID_FLAGS(func, bpf_read_user_xreg)
BTF_KFUNCS_END(xreg_kfunc_ids)

static const struct btf_kfunc_id_set xreg_kfunc_set = {
	.owner	= THIS_MODULE,
	.set	= &xreg_kfunc_ids,
};

/* Loading a program of these types takes CAP_PERFMON, as bpf_probe_read_user() does. */
static int __init xreg_kfunc_init(void)
{
	/* Tracepoint, perf_event and LSM programs share the hook of BPF_PROG_TYPE_TRACING. */
	return register_btf_kfunc_id_set(BPF_PROG_TYPE_KPROBE, &xreg_kfunc_set) ?:
	       register_btf_kfunc_id_set(BPF_PROG_TYPE_TRACING, &xreg_kfunc_set);
}
late_initcall(xreg_kfunc_init);
