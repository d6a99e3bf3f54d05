// SPDX-License-Identifier: GPL-2.0
/* PEBS records: fixed and adaptive ones in the DS area, and architectural ones. */
#include <vector>
#include "model.h"

typedef std::vector<Bit64u> record;

enum {
	MSR_LBR_TOS		= 0x1c9,
	MSR_PEBS_DATA_CFG	= 0x3f2,
	MSR_PEBS_BASE		= 0x3f4,
	MSR_PEBS_INDEX		= 0x3f5,
	MSR_DS_AREA		= 0x600,
	MSR_LBR_FROM		= 0x680,
};

/* From MSR_LBR_FROM on, 32 sources, a gap that has the MSRs of CET, and 32 targets */
#define LBR_MSRS	96

/* Offsets in the DS area */
enum { DS_INDEX = 0x28, DS_MAXIMUM = 0x30, DS_THRESHOLD = 0x38, DS_RESET = 0x40 };

#define ADAPTIVE_MEMORY	BIT(0)
#define ADAPTIVE_GPRS	BIT(1)
#define ADAPTIVE_XMM	BIT(2)
#define ADAPTIVE_LBR	BIT(3)

#define ARCH_64BIT	BIT(30)
#define ARCH_CONTINUED	BIT(31)
#define ARCH_LBR_8	BIT(40)
#define ARCH_LBR	(BIT(40) | BIT(41))	/* of the depth that the group tells */
#define ARCH_XER_LOW	(BIT(49) | BIT(50))
#define ARCH_XER_HIGH	(BIT(51) | BIT(53) | BIT(54) | BIT(55))
#define ARCH_GPRS	BIT(61)
#define ARCH_AUX	BIT(62)
#define ARCH_BASIC	BIT(63)

union arch_index {
	Bit64u whole;
	struct {
		Bit64u:4, write:23, :4, full:1, enable:1, :3, threshold:23;	/* in 16 bytes */
	};
};

const Bit64u arch_pebs_groups = ARCH_XER_LOW | ARCH_XER_HIGH | ARCH_GPRS | ARCH_AUX | ARCH_LBR;

static Bit64u ds_area, data_cfg, arch_base, lbr[LBR_MSRS], lbr_tos;
static union arch_index arch_index;

bool pebs_msr(Bit32u index, Bit64u *value, bool write)
{
	/* The driver tries these out to see that there is an LBR. No branch is ever put there. */
	if (pebs_kind == PEBS_ARCH && index - MSR_LBR_FROM < LBR_MSRS && (index - MSR_LBR_FROM) / 32 != 1)
		return access_msr(&lbr[index - MSR_LBR_FROM], value, write);
	if (pebs_kind == PEBS_ARCH && index == MSR_LBR_TOS)
		return access_msr(&lbr_tos, value, write);

	switch (index) {
	case MSR_DS_AREA:
		return access_msr(&ds_area, value, write);
	case MSR_PEBS_DATA_CFG:
		return access_msr(&data_cfg, value, write);
	case MSR_PEBS_BASE:
		return access_msr(&arch_base, value, write);
	case MSR_PEBS_INDEX:
		return access_msr(&arch_index.whole, value, write);
	default:
		return false;
	}
}

/* The DS area has linear addresses. What is not mapped reads as 0. */
static Bit64u peek(Bit64u linear)
{
	bx_phy_address physical;
	Bit64u value = 0;

	if (BX_CPU_THIS_PTR dbg_xlate_linear2phy(linear, &physical))
		BX_CPU_THIS_PTR access_read_physical(physical, 8, &value);
	return value;
}

static void poke(Bit64u linear, Bit64u value)
{
	bx_phy_address physical;

	if (BX_CPU_THIS_PTR dbg_xlate_linear2phy(linear, &physical))
		BX_CPU_THIS_PTR access_write_physical(physical, 8, &value);
}

Bit64u pebs_reset_value(unsigned int slot)
{
	return peek(ds_area + DS_RESET + 8 * slot) & COUNTER_MASK;
}

static void add_gprs(record &r)
{
	r.insert(r.end(), { BX_CPU_THIS_PTR read_eflags(), RIP });
	for (unsigned int i = 0; i < 16; i++)
		r.push_back(BX_READ_64BIT_REG(i));
}

/* Qwords @from to @to, exclusive, of 16 vector registers. */
static void add_lanes(record &r, unsigned int first, unsigned int from, unsigned int to)
{
	for (unsigned int reg = first; reg < first + 16; reg++) {
		for (unsigned int q = from; q < to; q++)
			r.push_back(BX_CPU_THIS_PTR vmm[reg].vmm64u(q));
	}
}

/* The damage that a test has asked for, if it is this record's turn. */
static Bit32u take_damage(void)
{
	Bit32u damage = knobs[MODEL_DAMAGE];

	if (damage && knobs[MODEL_DAMAGE_AFTER]) {
		knobs[MODEL_DAMAGE_AFTER]--;
		return 0;
	}
	knobs[MODEL_DAMAGE] = 0;
	return damage;
}

/* The size that the header of @r is to claim. */
static Bit64u claimed_size(const record &r, Bit32u damage)
{
	switch (damage) {
	case MODEL_SIZE_ZERO:
		return 0;
	case MODEL_SIZE_PAST_END:
		return 0xfff0;
	case MODEL_SIZE_TOO_SMALL:
		return 8 * r.size() - 16;
	default:
		return 8 * r.size();
	}
}

static record fixed_record(Bit64u counters)
{
	record r = { BX_CPU_THIS_PTR read_eflags(), RIP, RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP };

	for (unsigned int i = 8; i < 16; i++)
		r.push_back(BX_READ_64BIT_REG(i));
	r.insert(r.end(), { counters, 0, 0, 0 });
	return r;
}

static record adaptive_record(Bit64u counters, Bit64u groups, Bit64u ip)
{
	record r = { 0, ip, counters, BX_CPU_THIS_PTR get_TSC() };
	Bit32u damage = take_damage();

	groups &= ADAPTIVE_MEMORY | ADAPTIVE_GPRS | ADAPTIVE_XMM;
	if (groups & ADAPTIVE_MEMORY)
		r.insert(r.end(), 4, 0);
	if (groups & ADAPTIVE_GPRS)
		add_gprs(r);
	if (groups & ADAPTIVE_XMM)
		add_lanes(r, 0, 0, 2);
	r[0] = claimed_size(r, damage) << 48 | groups |
	       (damage == MODEL_MISSING_GROUP ? ADAPTIVE_LBR : 0);
	return r;
}

bool pebs_write_ds(Bit64u counters, bool adaptive, Bit64u ip)
{
	record r = pebs_kind == PEBS_FIXED ? fixed_record(counters) :
					     adaptive_record(counters, adaptive ? data_cfg : 0, ip);
	Bit64u at = peek(ds_area + DS_INDEX);

	if (at + 8 * r.size() > peek(ds_area + DS_MAXIMUM))
		return true;

	for (Bit64u word : r) {
		poke(at, word);
		at += 8;
	}
	poke(ds_area + DS_INDEX, at);
	return at >= peek(ds_area + DS_THRESHOLD);
}

/* A part in its initial state takes its room, and holds anything but zeros. */
static void add_xer(record &r, Bit64u groups)
{
	static const struct {
		unsigned int bit, component, first, from, to;
	} parts[] = {
		{ 49, 1, 0, 0, 2 }, { 50, 2, 0, 2, 4 }, { 51, 19 },
		{ 53, 5 }, { 54, 6, 0, 4, 8 }, { 55, 7, 16, 0, 8 },
	};
	size_t header = r.size();

	r.insert(r.end(), { 0, MODEL_POISON });
	for (const auto &part : parts) {
		size_t start = r.size();

		if (!(groups & BIT(part.bit)))
			continue;

		if (part.component == xcr0_t::BX_XCR0_APX_BIT) {
			r.insert(r.end(), apx_regs, apx_regs + 16);
		} else if (part.component == xcr0_t::BX_XCR0_OPMASK_BIT) {
			for (unsigned int i = 0; i < 8; i++)
				r.push_back(BX_READ_OPMASK(i));
		} else {
			add_lanes(r, part.first, part.from, part.to);
		}

		if (BX_CPU_THIS_PTR get_xinuse_vector(BIT(part.component)))
			r[header] |= BIT(part.component);
		else
			std::fill(r.begin() + start, r.end(), MODEL_POISON);
	}
}

static record fragment(Bit64u groups, Bit64u counter, Bit64u ip, Bit32u damage)
{
	record r = { 0, MODEL_POISON };

	if (groups & ARCH_BASIC)
		r.insert(r.end(), { ip, counter, BX_CPU_THIS_PTR get_TSC(), 0, 0, 0 });
	if (groups & ARCH_AUX)
		r.insert(r.end(), 8, 0);
	if (groups & ARCH_GPRS) {
		bool user_ssp = CPL == 3 && BX_CPU_THIS_PTR ShadowStackEnabled(3);

		add_gprs(r);
		r.insert(r.end(), { user_ssp ? SSP : MODEL_POISON, MODEL_POISON });
	}
	if (groups & (ARCH_XER_LOW | ARCH_XER_HIGH))
		add_xer(r, groups);
	if (groups & ARCH_LBR) {
		r.insert(r.end(), { 0, 0, MODEL_BRANCHES, 0, 0, 0 });
		for (unsigned int i = 0; i < MODEL_BRANCHES; i++)
			r.insert(r.end(), { ip, ip, 0 });
	}

	r[0] = groups | claimed_size(r, damage) | (damage == MODEL_MISSING_GROUP ? ARCH_LBR_8 : 0) |
	       (damage == MODEL_NO_LAST_FRAGMENT ? ARCH_CONTINUED : 0);
	return r;
}

static record arch_record(Bit64u counter, Bit64u groups, Bit64u ip)
{
	Bit64u mode = BX_CPU_THIS_PTR long64_mode() ? ARCH_64BIT : 0;
	std::vector<Bit64u> headers = { groups | mode };
	Bit32u damage = take_damage();
	record whole;

	/* The second fragment is a null one, which continues without the bit. */
	if (knobs[MODEL_FRAGMENTS]) {
		headers = { (groups & (ARCH_BASIC | ARCH_AUX)) | mode | ARCH_CONTINUED, 0,
			    (groups & (ARCH_GPRS | ARCH_XER_LOW)) | mode | ARCH_CONTINUED,
			    (groups & (ARCH_XER_HIGH | ARCH_LBR)) | ARCH_64BIT };
	}
	for (const Bit64u &header : headers) {
		record r = fragment(header, counter, ip, &header == &headers.back() ? damage : 0);

		whole.insert(whole.end(), r.begin(), r.end());
	}
	return whole;
}

bool pebs_write_arch(Bit64u counter, Bit64u config, Bit64u ip)
{
	Bit64u at = 16 * arch_index.write;
	record r;

	if (!arch_index.enable)
		return false;

	r = arch_record(counter, (config & arch_pebs_groups) | ARCH_BASIC, ip);
	if (at + 8 * r.size() > 4096ULL << (arch_base & 0xf)) {
		arch_index.full = 1;
		return true;
	}

	for (Bit64u word : r) {
		BX_CPU_THIS_PTR access_write_physical((arch_base & ~0xfffULL) + at, 8, &word);
		at += 8;
	}
	arch_index.write = at / 16;
	knobs[MODEL_LAST_GROUPS] = (config & arch_pebs_groups) >> 32;
	return arch_index.write >= arch_index.threshold;
}
