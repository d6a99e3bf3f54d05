/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of an x86-64 uprobe that are floats, vectors or structs, or are in pieces. */
#ifndef __PERF_PROBE_X86_ARGS_H
#define __PERF_PROBE_X86_ARGS_H

#include <stdbool.h>
#include <elfutils/libdw.h>

struct perf_probe_arg;
struct probe_finder;
struct probe_trace_event;

bool probe_x86__applies(struct probe_finder *pf);
bool probe_x86__can_fetch(Dwarf_Die *variable, struct probe_finder *pf);
/*
 * Append the fetch arguments for @arg to @tev, which has room for MAX_PROBE_ARGS.
 * An implied one, from $params or $vars, may yield none but a message. Return 1,
 * 0 to leave it to the general code, or an error.
 */
int probe_x86__add_arg(struct probe_trace_event *tev, struct perf_probe_arg *arg, Dwarf_Die *scope,
		       struct probe_finder *pf);

#endif /* __PERF_PROBE_X86_ARGS_H */
