// SPDX-License-Identifier: GPL-2.0
/* AMD's core counters and IBS op sampling. A cycle and an op are an instruction. */
#include "model.h"

#define NR_COUNTERS	6

enum : Bit32u {
	MSR_PERF_CTL0		= 0xc0010200,	/* control and counter alternate */
	MSR_IBS_OP_CTL		= 0xc0011033,
	MSR_IBS_OP_RIP		= 0xc0011034,
	MSR_IBS_CTL		= 0xc001103a,
};

#define IBS_LVT_OFFSET_VALID	BIT(8)

static struct {
	Bit64u select, value;
} counters[NR_COUNTERS];

static union {
	Bit64u whole;
	struct {
		Bit64u max_low:16, :1, enable:1, valid:1, :1, max_high:7, :5, count:27;
	};
} ibs;

static Bit64u ibs_rip;

static Bit64u ibs_period(void)
{
	return ibs.max_high << 20 | ibs.max_low << 4;
}

static bool runs(unsigned int i)
{
	unsigned int event = counters[i].select & 0xff;

	return (counters[i].select & SELECT_ENABLE) && (event == 0x76 || event == 0xc0);
}

static bool amd_msr(Bit32u index, Bit64u *value, bool write)
{
	Bit32u offset = index - MSR_PERF_CTL0;

	if (offset < 2 * NR_COUNTERS) {
		auto *counter = &counters[offset / 2];

		access_msr(offset % 2 ? &counter->value : &counter->select, value, write);
		counter->value &= COUNTER_MASK;
		return true;
	}

	switch (index) {
	case MSR_IBS_OP_CTL:
		return access_msr(&ibs.whole, value, write);
	case MSR_IBS_OP_RIP:
		return access_msr(&ibs_rip, value, write);
	case MSR_IBS_CTL:
		*value = IBS_LVT_OFFSET_VALID;
		return true;
	default:
		return false;
	}
}

static Bit64u amd_rdpmc(Bit32u index)
{
	return counters[index % NR_COUNTERS].value;
}

static bool amd_counting(void)
{
	for (unsigned int i = 0; i < NR_COUNTERS; i++) {
		if (runs(i))
			return true;
	}
	return ibs.enable;
}

static void amd_retired(unsigned int cpl, Bit64u ip)
{
	for (unsigned int i = 0; i < NR_COUNTERS; i++) {
		if (!runs(i) || !(counters[i].select & ring_bit(cpl)))
			continue;
		counters[i].value = (counters[i].value + 1) & COUNTER_MASK;
		if (!counters[i].value && (counters[i].select & SELECT_INT))
			raise_pmi(LVT_PERFMON, false);
	}

	/* IBS has no ring filter, and waits until its last sample has been taken. */
	if (ibs.enable && !ibs.valid && ++ibs.count >= ibs_period()) {
		ibs.count = 0;
		ibs.valid = 1;
		ibs_rip = ip;
		raise_pmi(LVT_IBS, false);
	}
}

static void amd_overflow_in(Bit64u n)
{
	for (unsigned int i = 0; i < NR_COUNTERS; i++) {
		if (runs(i))
			counters[i].value = -n & COUNTER_MASK;
	}
	if (ibs.enable && n <= ibs_period())
		ibs.count = ibs_period() - n;
}

static void amd_cpuid(Bit32u leaf, Bit32u, cpuid_function_t *out)
{
	if (leaf == 0x80000001)
		out->ecx |= BIT(10);	/* IBS */
	else if (leaf == 0x8000001b)	/* ops, with a readable and extended count */
		*out = { BIT(0) | BIT(2) | BIT(3) | BIT(4) | BIT(6) | BIT(7), 0, 0, 0 };
}

const struct pmu amd_pmu = {
	.cpuid		= amd_cpuid,
	.msr		= amd_msr,
	.rdpmc		= amd_rdpmc,
	.counting	= amd_counting,
	.retired	= amd_retired,
	.overflow_in	= amd_overflow_in,
	.masks_lvt	= false,
};
