/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the code that calls a function shows of its result. A compiler may drop the
 * result of a local function, and Rust may return it anywhere, without a word in DWARF.
 */
#ifndef __PERF_PROBE_X86_CALLERS_H
#define __PERF_PROBE_X86_CALLERS_H

#include "function.h"

struct callers {
	/* Then there are callers that the compiler could not change. */
	bool address_is_taken;
	/* Those of AX, DX, XMM0 and XMM1 that some caller takes from it, by DWARF's numbers */
	u32 registers;
	/* It ends by copying a register to AX, as with the address of a result in memory. */
	bool returns_address;
};

struct callers probe_function__callers(const struct probe_function *function);
/* Those of the same four registers that the code from @address on uses before it writes them. */
u32 probe_code__used_from(struct probe_code *code, u64 address);

#endif /* __PERF_PROBE_X86_CALLERS_H */
