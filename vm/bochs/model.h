/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the model share. docs/model.md describes it. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"
#include "cpu/cpu.h"
#include "cpu/cpuid.h"
#include "cpu/apic.h"
#include "hooks.h"
#include "knobs.h"

#define BIT(n)		(1ULL << (n))
#define COUNTER_MASK	(BIT(48) - 1)

/* The low half of an event select register is the same on Intel and AMD. */
#define SELECT_USER	BIT(16)
#define SELECT_KERNEL	BIT(17)
#define SELECT_INT	BIT(20)
#define SELECT_ENABLE	BIT(22)

struct pmu {
	void (*cpuid)(Bit32u leaf, Bit32u subleaf, cpuid_function_t *out);
	bool (*msr)(Bit32u index, Bit64u *value, bool write);
	Bit64u (*rdpmc)(Bit32u index);
	bool (*counting)(void);
	void (*retired)(unsigned int cpl, Bit64u ip);
	/* Make each running counter overflow after @n more instructions. */
	void (*overflow_in)(Bit64u n);
	bool masks_lvt;
};

enum pebs_kind { PEBS_FIXED, PEBS_ADAPTIVE, PEBS_ARCH };
enum lvt { LVT_PERFMON, LVT_IBS, NR_LVTS };

enum feature { HAS_APX = 1, HAS_AMX = 2, IS_HYBRID = 4 };

extern const struct pmu intel_pmu, amd_pmu;
extern unsigned int features;
extern enum pebs_kind pebs_kind;
extern Bit32u knobs[NR_MODEL_KNOBS];

void raise_pmi(enum lvt lvt, bool twice);

static inline bool access_msr(Bit64u *reg, Bit64u *value, bool write)
{
	if (write)
		*reg = *value;
	else
		*value = *reg;
	return true;
}

static inline Bit64u ring_bit(unsigned int cpl)
{
	return cpl ? SELECT_USER : SELECT_KERNEL;
}

/* pebs.cc. Both writers return whether the buffer has reached its threshold. */
#define ARCH_PEBS_ENABLE	BIT(63)
extern const Bit64u arch_pebs_groups;
bool pebs_msr(Bit32u index, Bit64u *value, bool write);
Bit64u pebs_reset_value(unsigned int slot);
bool pebs_write_ds(Bit64u counters, bool adaptive, Bit64u ip);
bool pebs_write_arch(Bit64u counter, Bit64u config, Bit64u ip);

/* xstate.cc: the XSAVE components that Bochs lacks */
extern Bit64u apx_regs[16];
void apx_reset(void);
void amx_reset(void);
bool amx_msr(Bit32u index, Bit64u *value, bool write);
void xstate_cpuid(Bit32u leaf, Bit32u subleaf, cpuid_function_t *out);

#endif
