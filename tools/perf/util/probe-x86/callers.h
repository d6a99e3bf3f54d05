/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the code of a function and of its callers shows of its result. A compiler may drop the
 * result of a local function, and Rust may return it anywhere, without a word in DWARF.
 */
#ifndef __PERF_PROBE_X86_CALLERS_H
#define __PERF_PROBE_X86_CALLERS_H

#include <linux/bits.h>

#include "function.h"

#define RESULT_REGISTERS	(BIT(X86_AX) | BIT(X86_DX) | BIT(X86_XMM0) | BIT(X86_XMM0 + 1))

struct callers {
	/* The function then has callers that the compiler could not change. */
	bool address_is_taken;
	/* Those of RESULT_REGISTERS that some caller takes from the function */
	u64 registers;
	/*
	 * The function ends by copying a register to AX, as with the address of a result in memory.
	 */
	bool returns_address;
	/* It ends with a value in AX that it has not used itself. */
	bool fills_ax;
	/* The registers that the function may read and write. With a call in it, that is all. */
	u64 may_read, may_write;
};

struct callers probe_function__callers(const struct probe_function *function);

#endif /* __PERF_PROBE_X86_CALLERS_H */
