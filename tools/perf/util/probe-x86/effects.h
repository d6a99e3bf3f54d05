/* SPDX-License-Identifier: GPL-2.0 */
/* What an instruction does to registers and memory. */
#ifndef __PERF_PROBE_X86_EFFECTS_H
#define __PERF_PROBE_X86_EFFECTS_H

#include "code.h"

struct effects {
	/* The general registers and XMM0-15, by DWARF's numbers. What is used has a value. */
	u64 read, used, written;
	bool copies_to_ax;
	enum { STORES_NOTHING, STORES_AT_SP, STORES_AT_BP, STORES_ANYWHERE } store;
	s64 displacement;
};

#define UNKNOWN_EFFECTS \
	((struct effects) { .read = ~0ULL, .written = ~0ULL, .store = STORES_ANYWHERE })

#ifdef HAVE_LIBZYDIS_SUPPORT
struct effects code_insn__effects(const struct code_insn *insn);
#else
static inline struct effects code_insn__effects(const struct code_insn *insn __maybe_unused)
{
	return UNKNOWN_EFFECTS;
}
#endif

#endif /* __PERF_PROBE_X86_EFFECTS_H */
