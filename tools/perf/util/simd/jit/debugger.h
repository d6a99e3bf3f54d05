/* SPDX-License-Identifier: GPL-2.0 */
/* The list of generated code that LLVM keeps for debuggers. numba and Julia use it. */
#ifndef __PERF_SIMD_JIT_DEBUGGER_H
#define __PERF_SIMD_JIT_DEBUGGER_H

#include "code.h"
#include "memory.h"

/* The variable at which the list starts */
#define JIT_DESCRIPTOR	"__jit_debug_descriptor"

struct jit_debugger {
	/* The address of that variable in the process, or 0 */
	u64 descriptor;
	/* The entries that have been read, by a hash of their addresses */
	struct simd_table seen;
};

/* Add the functions that are new in the list to @index. */
void jit_debugger__read(struct jit_debugger *debugger, const struct jit_memory *memory,
			struct jit_index *index);
/* The rules to unwind the frame at @address of @code, or NULL. The caller frees them. */
Dwarf_Frame *jit_debugger__frame(const struct jit_code *code, const struct jit_memory *memory,
				 u64 address);

#endif /* __PERF_SIMD_JIT_DEBUGGER_H */
