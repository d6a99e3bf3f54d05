/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PROBE_X86_EXITS_H
#define __PERF_PROBE_X86_EXITS_H

#include "code.h"

/* Where an exception that passes a file's functions can come from */
enum exception_source {
	/* A program in C has nobody to catch one. */
	THROWN_NOWHERE,
	/* Nearly all of libc can reach a call through a pointer, so there the names decide. */
	THROWN_BY_LIBC_CALLBACKS,
	/* A library in C or Fortran may be called by C++, and call it back. */
	THROWN_BY_CALLBACKS,
	THROWN_ANYWHERE,
};

enum exception_source probe_code__exception_source(struct probe_code *code, const char *path);
bool probe_code__may_throw(struct probe_code *code, enum exception_source source,
			   const struct code_function *function);
/* Is the return address known not to be at the top of the stack? */
bool probe_code__has_frame(struct probe_code *code, u64 address);
/* May the indirect @jump leave @function? */
bool probe_code__may_be_tail_call(struct probe_code *code, const struct code_function *function,
				  const struct code_insn *jump);

#endif /* __PERF_PROBE_X86_EXITS_H */
