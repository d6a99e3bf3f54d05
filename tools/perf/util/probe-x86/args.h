/* SPDX-License-Identifier: GPL-2.0 */
/* The variables and results of a probe in an x86-64 program, for probe-finder.c. */
#ifndef __PERF_PROBE_X86_ARGS_H
#define __PERF_PROBE_X86_ARGS_H

#include "function.h"

struct perf_probe_arg;
struct probe_finder;
struct probe_trace_event;

/* Would a probe on @function count calls that the probe on another copy already counts? */
bool probe_x86__counts_twice(Dwarf_Die *function, struct perf_probe_event *pev);
bool probe_x86__can_fetch(Dwarf_Die *variable, struct probe_finder *pf);
/*
 * Append the fetch arguments for @arg to @tev, which has room for MAX_PROBE_ARGS.
 * Return 1, or 0 if @arg is no variable that is in scope, or an error.
 */
int probe_x86__add_arg(struct probe_trace_event *tev, struct perf_probe_arg *arg, Dwarf_Die *scope,
		       struct probe_function *function, struct probe_finder *pf);

#endif /* __PERF_PROBE_X86_ARGS_H */
