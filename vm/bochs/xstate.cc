// SPDX-License-Identifier: GPL-2.0
/* R16-R31 and the tiles as XSAVE components, and XFD. Of their instructions, there is one. */
#include <algorithm>
#include "model.h"

extern XSaveRestoreStateHelper xsave_restore[];

#define TILE_CONFIG	xcr0_t::BX_XCR0_XTILECFG_BIT
#define TILE_DATA	xcr0_t::BX_XCR0_XTILEDATA_BIT
#define MSR_XFD		0x1c4
#define MSR_XFD_ERROR	0x1c5
#define TILES		8
#define TILE_BYTES	1024

Bit64u apx_regs[16];
static Bit64u tile_config[XSAVE_XTILECFG_STATE_LEN / 8], tile_data[TILES * TILE_BYTES / 8];
static Bit64u xfd, xfd_error;

/* A component that is an array of qwords. Outside 64-bit mode it is neither saved nor loaded. */
template <unsigned int NR, size_t QWORDS, Bit64u (&REGS)[QWORDS]> struct component {
	static bool in_use(void)
	{
		return BX_CPU_THIS_PTR long64_mode() && !(xfd & BIT(NR)) &&
		       std::any_of(REGS, REGS + QWORDS, [](Bit64u reg) { return reg; });
	}

	static void save(bxInstruction_c *insn, bx_address at)
	{
		for (size_t i = 0; i < QWORDS && BX_CPU_THIS_PTR long64_mode(); i++) {
			BX_CPU_THIS_PTR write_virtual_qword(insn->seg(), at + 8 * i,
							    xfd & BIT(NR) ? 0 : REGS[i]);
		}
	}

	static void load(bxInstruction_c *insn, bx_address at)
	{
		if (xfd & BIT(NR)) {
			xfd_error = BIT(NR);
			BX_CPU_THIS_PTR exception(BX_NM_EXCEPTION, 0);
		}
		for (size_t i = 0; i < QWORDS && BX_CPU_THIS_PTR long64_mode(); i++)
			REGS[i] = BX_CPU_THIS_PTR read_virtual_qword(insn->seg(), at + 8 * i);
	}

	static void init(void)
	{
		if (BX_CPU_THIS_PTR long64_mode())
			std::fill_n(REGS, QWORDS, 0);
	}

	static void add(unsigned int offset)
	{
		xsave_restore[NR] = { 8 * QWORDS, offset, in_use, save, load, init };
		BX_CPU_THIS_PTR xcr0_suppmask |= BIT(NR);
	}
};

#define COMPONENT(nr, regs)	component<nr, sizeof(regs) / 8, regs>

void apx_reset(void)
{
	COMPONENT(xcr0_t::BX_XCR0_APX_BIT, apx_regs)::add(XSAVE_APX_STATE_OFFSET);
}

/* A move from one of R16-R31 to RAX: REX2 with W and R4, 0x89, and the ModRM byte. */
bool model_undefined(void)
{
	Bit64u ip = BX_CPU_THIS_PTR prev_rip;
	auto byte = [ip](unsigned int i) {
		return BX_CPU_THIS_PTR read_virtual_byte(BX_SEG_REG_CS, ip + i);
	};

	if (!BX_CPU_THIS_PTR long64_mode() || !(BX_CPU_THIS_PTR xcr0.get32() & BX_XCR0_APX_MASK) ||
	    byte(0) != 0xd5 || (byte(1) & ~4) != 0x48 || byte(2) != 0x89 || (byte(3) & ~0x38) != 0xc0)
		return false;

	RAX = apx_regs[(byte(1) & 4) << 1 | (byte(3) >> 3 & 7)];
	RIP = ip + 4;
	return true;
}

void amx_reset(void)
{
	COMPONENT(TILE_CONFIG, tile_config)::add(XSAVE_XTILECFG_STATE_OFFSET);
	COMPONENT(TILE_DATA, tile_data)::add(XSAVE_XTILEDATA_STATE_OFFSET);
}

bool amx_msr(Bit32u index, Bit64u *value, bool write)
{
	return (index == MSR_XFD && access_msr(&xfd, value, write)) ||
	       (index == MSR_XFD_ERROR && access_msr(&xfd_error, value, write));
}

Bit32u model_compacted_offset(unsigned int component, Bit32u end)
{
	return component == TILE_CONFIG || component == TILE_DATA ? (end + 63) & ~63 : end;
}

static Bit32u compacted_size(Bit32u components)
{
	Bit32u size = XSAVE_YMM_STATE_OFFSET;

	for (unsigned int i = xcr0_t::BX_XCR0_YMM_BIT; i < xcr0_t::BX_XCR0_LAST; i++) {
		if (components & BIT(i))
			size = model_compacted_offset(i, size) + xsave_restore[i].len;
	}
	return size;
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

static void amx_cpuid(Bit32u leaf, Bit32u subleaf, cpuid_function_t *out)
{
	const Bit32u aligned = BIT(1), has_xfd = BIT(2);

	if (leaf == 0) {
		out->eax = 0x1d;
	} else if (leaf == 7 && subleaf == 0) {
		out->eax = 1;
		out->edx |= BX_CPUID_STD7_SUBLEAF0_EDX_AMX_TILE;
	} else if (leaf == 0xd && subleaf == 1) {
		out->eax |= BIT(4);	/* XFD */
		out->ebx = compacted_size(BX_CPU_THIS_PTR xcr0.get32() |
					  BX_CPU_THIS_PTR msr.ia32_xss);
	} else if (leaf == 0xd && (subleaf == TILE_CONFIG || subleaf == TILE_DATA)) {
		out->ecx |= aligned | (subleaf == TILE_DATA ? has_xfd : 0);
	} else if (leaf == 0x1d && subleaf == 0) {
		*out = { 1, 0, 0, 0 };	/* one palette, of rows of 64 bytes */
	} else if (leaf == 0x1d && subleaf == 1) {
		*out = { TILE_BYTES << 16 | sizeof(tile_data), TILES << 16 | 64, TILE_BYTES / 64, 0 };
	}
}

void xstate_cpuid(Bit32u leaf, Bit32u subleaf, cpuid_function_t *out)
{
	if (features & HAS_AMX)
		amx_cpuid(leaf, subleaf, out);

	if (leaf == 7 && subleaf == 1) {
		out->edx |= BX_CPUID_STD7_SUBLEAF1_EDX_APX;
	} else if (leaf == 0xd && subleaf == 0) {
		out->ebx = standard_size(BX_CPU_THIS_PTR xcr0.get32());
		out->ecx = standard_size(BX_CPU_THIS_PTR xcr0_suppmask);
	}
}
