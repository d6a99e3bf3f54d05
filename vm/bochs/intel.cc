// SPDX-License-Identifier: GPL-2.0
/* Intel's counters. A cycle is an instruction, and no other event occurs. */
#include "model.h"

#define NR_GENERAL	8
#define NR_FIXED	4
#define FIXED		32	/* the first fixed counter's bit in the global MSRs */
#define NR_BITS		(FIXED + NR_FIXED)

#define SELECT_ADAPTIVE	BIT(34)
#define STATUS_ARCH_PEBS BIT(54)
#define STATUS_DS_PEBS	BIT(62)

enum {
	MSR_PMC0		= 0x0c1,
	MSR_EVTSEL0		= 0x186,
	MSR_FIXED_CTR0		= 0x309,
	MSR_PERF_CAPABILITIES	= 0x345,
	MSR_FIXED_CTRL		= 0x38d,
	MSR_GLOBAL_STATUS	= 0x38e,
	MSR_GLOBAL_CTRL		= 0x38f,
	MSR_GLOBAL_STATUS_RESET	= 0x390,
	MSR_PEBS_ENABLE		= 0x3f1,
	MSR_A_PMC0		= 0x4c1,
	MSR_V6_GENERAL		= 0x1900,	/* CTR, CFG_A, CFG_B, CFG_C of each */
	MSR_V6_FIXED		= 0x1980,
};

static struct counter {
	Bit64u value, select, cfg_b, cfg_c;
} counters[NR_BITS];

static Bit64u global_ctrl, global_status, fixed_ctrl, pebs_enable;
/* The counters that count in kernel and in user mode, derived from the MSRs. */
static Bit64u running[2];

/* Say in an event select's terms what FIXED_CTRL says of fixed counter @i. */
static Bit64u fixed_select(unsigned int i)
{
	Bit64u bits = fixed_ctrl >> (4 * i);

	return SELECT_ENABLE | 0xc0 |
	       (bits & BIT(0) ? SELECT_KERNEL : 0) | (bits & BIT(1) ? SELECT_USER : 0) |
	       (bits & BIT(3) ? SELECT_INT : 0) | (bits & BIT(32) ? SELECT_ADAPTIVE : 0);
}

static void update_running(void)
{
	running[0] = running[1] = 0;
	for (unsigned int i = 0; i < NR_FIXED; i++)
		counters[FIXED + i].select = fixed_select(i);

	for (unsigned int i = 0; i < NR_BITS; i++) {
		Bit64u select = counters[i].select;
		unsigned int event = select & 0xff;

		if (!(select & SELECT_ENABLE) || (event != 0x3c && event != 0xc0))
			continue;
		for (unsigned int user = 0; user < 2; user++) {
			if (select & ring_bit(user))
				running[user] |= BIT(i) & global_ctrl;
		}
	}
}

static bool access_value(struct counter *counter, Bit64u *value, bool write)
{
	access_msr(&counter->value, value, write);
	counter->value &= COUNTER_MASK;
	return true;
}

static bool access_v6(struct counter *first, Bit32u offset, Bit64u *value, bool write)
{
	struct counter *counter = first + offset / 4;

	switch (offset % 4) {
	case 0:
		return access_value(counter, value, write);
	case 1:
		return access_msr(&counter->select, value, write);
	case 2:
		return access_msr(&counter->cfg_b, value, write);
	default:
		return access_msr(&counter->cfg_c, value, write);
	}
}

static Bit64u capabilities(void)
{
	const Bit64u trap = BIT(6) | BIT(7), full_width = BIT(13);
	const Bit64u baseline = BIT(14), via_pt = BIT(16), lbr_with_info = 5;

	switch (pebs_kind) {
	case PEBS_FIXED:
		return 0x100 | trap;
	case PEBS_ADAPTIVE:
		return 0x400 | trap | full_width | baseline | via_pt;
	default:
		return 0xf00 | lbr_with_info | trap | full_width | baseline;
	}
}

static bool access(Bit32u index, Bit64u *value, bool write)
{
	if (index - MSR_PMC0 < NR_GENERAL) {
		if (write)
			*value = (Bit32s)*value;
		return access_value(&counters[index - MSR_PMC0], value, write);
	}
	if (index - MSR_A_PMC0 < NR_GENERAL)
		return access_value(&counters[index - MSR_A_PMC0], value, write);
	if (index - MSR_FIXED_CTR0 < NR_FIXED)
		return access_value(&counters[FIXED + index - MSR_FIXED_CTR0], value, write);
	if (index - MSR_EVTSEL0 < NR_GENERAL)
		return access_msr(&counters[index - MSR_EVTSEL0].select, value, write);
	if (pebs_kind == PEBS_ARCH && index - MSR_V6_GENERAL < 4 * NR_GENERAL)
		return access_v6(counters, index - MSR_V6_GENERAL, value, write);
	if (pebs_kind == PEBS_ARCH && index - MSR_V6_FIXED < 4 * NR_FIXED)
		return access_v6(counters + FIXED, index - MSR_V6_FIXED, value, write);

	switch (index) {
	case MSR_PERF_CAPABILITIES:
		*value = capabilities();
		return true;
	case MSR_GLOBAL_STATUS:
		*value = global_status;
		return true;
	case MSR_GLOBAL_STATUS_RESET:
		if (write)
			global_status &= ~*value;
		*value = 0;
		return true;
	case MSR_GLOBAL_CTRL:
		return access_msr(&global_ctrl, value, write);
	case MSR_FIXED_CTRL:
		return access_msr(&fixed_ctrl, value, write);
	case MSR_PEBS_ENABLE:
		return access_msr(&pebs_enable, value, write);
	default:
		return pebs_msr(index, value, write);
	}
}

static bool intel_msr(Bit32u index, Bit64u *value, bool write)
{
	if (!access(index, value, write))
		return false;
	if (write)
		update_running();
	return true;
}

static Bit64u intel_rdpmc(Bit32u index)
{
	return counters[index & BIT(30) ? FIXED + index % NR_FIXED : index % NR_GENERAL].value;
}

static bool intel_counting(void)
{
	return running[0] || running[1];
}

/* The counters in @set have wrapped on the instruction at @ip. */
static void overflow(Bit64u set, Bit64u ip)
{
	Bit64u precise = 0, threshold = 0;
	bool adaptive = false, pmi = false;

	for (; set; set &= set - 1) {
		unsigned int i = __builtin_ctzll(set);
		struct counter *counter = &counters[i];
		Bit32u reload = counter->cfg_c;

		pmi |= !!(counter->select & SELECT_INT);
		if (counter->cfg_c & ARCH_PEBS_ENABLE) {
			precise |= BIT(i);
			counter->value = reload ? (reload | ~0ULL << 32) & COUNTER_MASK : 0;
			if (pebs_write_arch(BIT(i), counter->cfg_c, ip))
				threshold = STATUS_ARCH_PEBS;
		} else if (pebs_kind != PEBS_ARCH && (pebs_enable & BIT(i))) {
			precise |= BIT(i);
			adaptive |= !!(counter->select & SELECT_ADAPTIVE);
			counter->value = pebs_reset_value(i < FIXED ? i : NR_GENERAL + i - FIXED);
		} else {
			global_status |= BIT(i);
		}
	}
	/* In the DS area, counters that wrap together share a record. */
	if (precise && pebs_kind != PEBS_ARCH && pebs_write_ds(precise, adaptive, ip))
		threshold = STATUS_DS_PEBS;

	global_status |= threshold;
	if (pmi || threshold)
		raise_pmi(LVT_PERFMON, __builtin_popcountll(precise) > 1);
}

static void intel_retired(unsigned int cpl, Bit64u ip)
{
	Bit64u wrapped = 0;

	for (Bit64u set = running[cpl != 0]; set; set &= set - 1) {
		struct counter *counter = &counters[__builtin_ctzll(set)];

		counter->value = (counter->value + 1) & COUNTER_MASK;
		if (!counter->value)
			wrapped |= set & -set;
	}
	if (wrapped)
		overflow(wrapped, ip);
}

static void intel_overflow_in(Bit64u n)
{
	for (Bit64u set = running[0] | running[1]; set; set &= set - 1)
		counters[__builtin_ctzll(set)].value = -n & COUNTER_MASK;
}

/*
 * An E-core of Alder Lake. An event that names no PMU goes to the P-cores, so
 * of the two types this is the one on which such a mistake shows.
 */
static void hybrid_cpuid(Bit32u leaf, Bit32u subleaf, cpuid_function_t *out)
{
	if (leaf == 1) {
		out->eax = 0x90672;
	} else if (leaf == 7 && subleaf == 0) {
		out->edx |= BIT(15);
	} else if (leaf == 0xa) {
		/* What both types have: six general counters and three fixed ones */
		out->eax = (out->eax & ~0xff00) | 6 << 8;
		out->ecx = BIT(3) - 1;
		out->edx = (out->edx & ~0x1f) | 3;
	} else if (leaf == 0x1a) {
		*out = { 0x20000001, 0, 0, 0 };
	}
}

static void intel_cpuid(Bit32u leaf, Bit32u subleaf, cpuid_function_t *out)
{
	const Bit32u general = BIT(NR_GENERAL) - 1, fixed = BIT(NR_FIXED) - 1;

	if (features & IS_HYBRID)
		hybrid_cpuid(leaf, subleaf, out);
	if (pebs_kind != PEBS_ARCH)
		return;

	if (leaf == 0)
		out->eax = 0x23;
	else if (leaf == 7 && subleaf == 0)
		out->eax = 1;
	else if (leaf == 7 && subleaf == 1)
		out->eax |= BIT(8);			/* leaf 0x23 is valid */
	else if (leaf == 0xa)
		out->eax = (out->eax & ~0xff) | 6;	/* the version */
	else if (leaf == 0x23 && subleaf == 0)
		*out = { BIT(0) | BIT(1) | BIT(4) | BIT(5), 0, 0, 0 };
	else if (leaf == 0x23 && subleaf == 1)
		*out = { general, fixed, 0, 0 };
	else if (leaf == 0x23 && subleaf == 4)
		*out = { 0, (Bit32u)(arch_pebs_groups >> 32), 0, 0 };
	else if (leaf == 0x23 && subleaf == 5)
		*out = { general, general, fixed, fixed };
}

const struct pmu intel_pmu = {
	.cpuid		= intel_cpuid,
	.msr		= intel_msr,
	.rdpmc		= intel_rdpmc,
	.counting	= intel_counting,
	.retired	= intel_retired,
	.overflow_in	= intel_overflow_in,
	.masks_lvt	= true,
};
