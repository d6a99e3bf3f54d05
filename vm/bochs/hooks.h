/* SPDX-License-Identifier: GPL-2.0 */
/* What hooks.patch calls. A hook that returns true has dealt with the access. */
#ifndef MODEL_HOOKS_H
#define MODEL_HOOKS_H

struct cpuid_function_t;

/* Something counts or is pending, so model_retired() must see each instruction. */
extern bool model_busy;

void model_reset(void);
void model_retired(unsigned int cpl, Bit64u ip);
void model_cpuid(Bit32u leaf, Bit32u subleaf, cpuid_function_t *out);
bool model_msr(Bit32u index, Bit64u *value, bool write);
bool model_rdpmc(Bit32u index, Bit64u *value);
bool model_apic(unsigned int reg, Bit32u *value, bool write);
/* The CPU is about to raise #UD. */
bool model_undefined(void);
/* Where @component starts in a compacted area, if the one before it ends at @end. */
Bit32u model_compacted_offset(unsigned int component, Bit32u end);

#endif
