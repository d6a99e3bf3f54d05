/* SPDX-License-Identifier: GPL-2.0 */
/* How a function can be left other than by its return instructions: by an exception, or a jump. */
#ifndef __PERF_PROBE_X86_EXITS_H
#define __PERF_PROBE_X86_EXITS_H

#include "target.h"

/* Where an exception that passes through a file's functions can come from */
enum exception_source {
	/* A program in C has nobody to catch an exception, so none is thrown. */
	THROWN_NOWHERE,
	/*
	 * The file is libc. Nearly all of it can reach an indirect call, so only the functions
	 * in libc_throwers[] count as throwing.
	 */
	THROWN_BY_LIBC_CALLBACKS,
	/* A library in C or Fortran may be called by C++, and call that back. */
	THROWN_BY_CALLBACKS,
	THROWN_ANYWHERE,
};

enum exception_source probe_target__exception_source(struct probe_target *target);
bool probe_target__may_throw(struct probe_target *target, enum exception_source source,
			     const struct x86_function *function);
/* May the indirect @jump leave @function? */
bool probe_target__may_be_tail_call(struct probe_target *target,
				    const struct x86_function *function,
				    const struct x86_insn *jump);

#endif /* __PERF_PROBE_X86_EXITS_H */
