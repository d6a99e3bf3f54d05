// SPDX-License-Identifier: GPL-2.0
/* R16-R31 as an XSAVE component. There are no APX instructions. */
#include <algorithm>
#include "model.h"

extern XSaveRestoreStateHelper xsave_restore[];

Bit64u apx_regs[16];

/* Outside 64-bit mode the component is neither saved nor loaded. */
static bool apx_in_use(void)
{
	return BX_CPU_THIS_PTR long64_mode() &&
	       std::any_of(apx_regs, apx_regs + 16, [](Bit64u reg) { return reg; });
}

static void apx_save(bxInstruction_c *insn, bx_address at)
{
	for (unsigned int i = 0; i < 16 && BX_CPU_THIS_PTR long64_mode(); i++)
		BX_CPU_THIS_PTR write_virtual_qword(insn->seg(), at + 8 * i, apx_regs[i]);
}

static void apx_load(bxInstruction_c *insn, bx_address at)
{
	for (unsigned int i = 0; i < 16 && BX_CPU_THIS_PTR long64_mode(); i++)
		apx_regs[i] = BX_CPU_THIS_PTR read_virtual_qword(insn->seg(), at + 8 * i);
}

static void apx_init(void)
{
	if (BX_CPU_THIS_PTR long64_mode())
		std::fill_n(apx_regs, 16, 0);
}

void apx_reset(void)
{
	xsave_restore[xcr0_t::BX_XCR0_APX_BIT] = {
		XSAVE_APX_STATE_LEN, XSAVE_APX_STATE_OFFSET,
		apx_in_use, apx_save, apx_load, apx_init,
	};
	BX_CPU_THIS_PTR xcr0_suppmask |= BX_XCR0_APX_MASK;
}

/* The last component by number is no longer the last in the standard format. */
static Bit32u standard_size(Bit32u components)
{
	Bit32u size = XSAVE_YMM_STATE_OFFSET;

	for (unsigned int i = 0; i < xcr0_t::BX_XCR0_LAST; i++) {
		if (components & BIT(i))
			size = std::max(size, xsave_restore[i].offset + xsave_restore[i].len);
	}
	return size;
}

void apx_cpuid(Bit32u leaf, Bit32u subleaf, cpuid_function_t *out)
{
	if (leaf == 7 && subleaf == 1) {
		out->edx |= BX_CPUID_STD7_SUBLEAF1_EDX_APX;
	} else if (leaf == 0xd && subleaf == 0) {
		out->ebx = standard_size(BX_CPU_THIS_PTR xcr0.get32());
		out->ecx = standard_size(BX_CPU_THIS_PTR xcr0_suppmask);
	}
}
