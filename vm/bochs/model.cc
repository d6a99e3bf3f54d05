// SPDX-License-Identifier: GPL-2.0
/* The hooks, the way of an interrupt to the CPU, and the knobs that tests turn. */
#include <initializer_list>
#include "model.h"

#define LVT_MASKED	BIT(16)
#define LVT_MODE(lvt)	(((lvt) >> 8) & 7)
#define APIC_LVT_IBS	0x500

bool model_busy;
enum pebs_kind pebs_kind;
unsigned int features;
Bit32u knobs[NR_MODEL_KNOBS];

static const struct pmu *pmu;
static Bit32u ibs_lvt = LVT_MASKED;
static bool second_nmi;

static struct {
	bool raised, twice;
	Bit32u skid;
} pmis[NR_LVTS];

void model_reset(void)
{
	static const struct {
		const char *name;
		const struct pmu *pmu;
		enum pebs_kind pebs;
		unsigned int features;
	} cpus[] = {
		{ "nehalem", &intel_pmu, PEBS_FIXED },
		{ "tigerlake", &intel_pmu, PEBS_ADAPTIVE },
		{ "archpebs", &intel_pmu, PEBS_ARCH, HAS_APX },
		{ "amx", &intel_pmu, PEBS_ADAPTIVE, HAS_APX | HAS_AMX },
		{ "hybrid", &intel_pmu, PEBS_ADAPTIVE, IS_HYBRID },
		{ "ryzen", &amd_pmu, PEBS_FIXED },
	};
	const char *name = getenv("XREGS_CPU");

	for (const auto &cpu : cpus) {
		if (name && !strcmp(name, cpu.name)) {
			pmu = cpu.pmu;
			pebs_kind = cpu.pebs;
			features = cpu.features;
		}
	}
	if (features & HAS_APX)
		apx_reset();
	if (features & HAS_AMX)
		amx_reset();
}

static void update_busy(void)
{
	model_busy = pmu->counting() || second_nmi || knobs[MODEL_STEP] ||
		     pmis[LVT_PERFMON].raised || pmis[LVT_IBS].raised;
}

void raise_pmi(enum lvt lvt, bool twice)
{
	if (!pmis[lvt].raised)
		pmis[lvt] = { true, twice && knobs[MODEL_SECOND_NMI], knobs[MODEL_SKID] };
}

/* An interrupt waits while its LVT entry is masked. */
static void deliver(enum lvt lvt)
{
	bx_local_apic_c *apic = BX_CPU_THIS_PTR lapic;
	Bit32u entry = lvt == LVT_IBS ? ibs_lvt : apic->read_aligned(BX_LAPIC_LVT_PERFMON);

	if (pmis[lvt].skid) {
		pmis[lvt].skid--;
		return;
	}
	if (entry & LVT_MASKED)
		return;

	apic->deliver(entry & 0xff, LVT_MODE(entry), 0);
	if (pmu->masks_lvt)
		apic->set_lvt_entry(BX_LAPIC_LVT_PERFMON, entry | LVT_MASKED);
	second_nmi = pmis[lvt].twice;
	pmis[lvt].raised = false;
	update_busy();
}

/*
 * Leave out the NMI handler up to its IRET, and a guest, or neither would ever
 * end. Leave out the shadow of an STI too, where the last NMI is still waiting.
 */
static void step(void)
{
	static bool was_in_nmi;
	bool in_nmi = BX_CPU_THIS_PTR is_masked_event(BX_EVENT_NMI);

	if (!in_nmi && !was_in_nmi && !BX_CPU_THIS_PTR in_vmx_guest &&
	    !BX_CPU_THIS_PTR is_pending(BX_EVENT_NMI))
		pmu->overflow_in(1);
	was_in_nmi = in_nmi;
}

/* Stepping through one tick would take longer than the time to the next. */
static void hold_timer(bool hold)
{
	bx_local_apic_c *apic = BX_CPU_THIS_PTR lapic;
	Bit32u entry = apic->read_aligned(BX_LAPIC_LVT_TIMER);

	apic->set_lvt_entry(BX_LAPIC_LVT_TIMER, hold ? entry | LVT_MASKED : entry & ~LVT_MASKED);
	if (!hold)
		apic->trigger_irq(entry & 0xff, APIC_EDGE_TRIGGERED);
}

void model_retired(unsigned int cpl, Bit64u ip)
{
	/* Latched during the handler of the first, it arrives right after IRET. */
	if (second_nmi && !BX_CPU_THIS_PTR is_pending(BX_EVENT_NMI)) {
		BX_CPU_THIS_PTR deliver_NMI();
		second_nmi = false;
	}

	if (knobs[MODEL_STEP])
		step();
	pmu->retired(cpl, ip);

	for (enum lvt lvt : { LVT_PERFMON, LVT_IBS }) {
		if (pmis[lvt].raised)
			deliver(lvt);
	}
}

static void turn_knob(Bit32u knob, Bit32u value, cpuid_function_t *out)
{
	*out = { knobs[knob], MODEL_SIGNATURE, 0, 0 };
	if (knob == MODEL_OVERFLOW_IN)
		pmu->overflow_in(value + 1ULL);	/* this CPUID has yet to retire */
	else if (knob == MODEL_STEP && value != knobs[knob])
		hold_timer(value);
	knobs[knob] = value;
	update_busy();
}

void model_cpuid(Bit32u leaf, Bit32u subleaf, cpuid_function_t *out)
{
	/* These frequencies are those of the real part, not of the emulator. */
	if (leaf == 0x15 || leaf == 0x16)
		*out = {};
	if (!pmu)
		return;

	if (leaf - MODEL_LEAF < NR_MODEL_KNOBS)
		turn_knob(leaf - MODEL_LEAF, subleaf, out);
	pmu->cpuid(leaf, subleaf, out);
	if (features & HAS_APX)
		xstate_cpuid(leaf, subleaf, out);
}

bool model_msr(Bit32u index, Bit64u *value, bool write)
{
	if ((features & HAS_AMX) && amx_msr(index, value, write))
		return true;
	if (!pmu || !pmu->msr(index, value, write))
		return false;
	update_busy();
	return true;
}

bool model_rdpmc(Bit32u index, Bit64u *value)
{
	if (pmu)
		*value = pmu->rdpmc(index);
	return pmu;
}

bool model_apic(unsigned int reg, Bit32u *value, bool write)
{
	if (pmu != &amd_pmu || reg != APIC_LVT_IBS)
		return false;
	if (write)
		ibs_lvt = *value;
	else
		*value = ibs_lvt;
	return true;
}
