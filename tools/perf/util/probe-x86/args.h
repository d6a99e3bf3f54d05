/* SPDX-License-Identifier: GPL-2.0 */
/* The variables and results of a probe in an x86-64 program, for probe-finder.c. */
#ifndef __PERF_PROBE_X86_ARGS_H
#define __PERF_PROBE_X86_ARGS_H

#include "function.h"

struct perf_probe_arg;
struct probe_finder;
struct probe_trace_event;

/* Where to probe the start of @function so that DWARF finds its parameters. */
u64 probe_x86__first_address(Dwarf_Die *function, struct perf_probe_event *pev);
/* Is @address in the part that GCC has split off a function, which its first part calls? */
bool probe_x86__is_continuation(struct probe_code *code, u64 address);
bool probe_x86__can_fetch(Dwarf_Die *variable, struct probe_finder *pf);
/*
 * Append the fetch arguments for @arg to @tev, which has room for MAX_PROBE_ARGS.
 * Return 1, or 0 if @arg is no variable that is in scope, or an error.
 */
int probe_x86__add_arg(struct probe_trace_event *tev, struct perf_probe_arg *arg, Dwarf_Die *scope,
		       struct probe_function *function, struct probe_finder *pf);

#endif /* __PERF_PROBE_X86_ARGS_H */
