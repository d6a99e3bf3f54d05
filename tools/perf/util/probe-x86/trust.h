/* SPDX-License-Identifier: GPL-2.0 */
/* Where a variable can be trusted to be. */
#ifndef __PERF_PROBE_X86_TRUST_H
#define __PERF_PROBE_X86_TRUST_H

#include "value.h"

/*
 * Set the location of @value, which has its type. @at_start tells that the probe is on
 * the function itself, and not on a line or an inlined copy.
 */
void value__locate(struct value *value, Dwarf_Die *variable, bool at_start,
		   struct probe_function *function, u64 address);
/* Where to probe the start of @function, so that most of the wanted parameters can be found. */
u64 probe_x86__first_address(Dwarf_Die *function, struct perf_probe_event *pev);

#endif /* __PERF_PROBE_X86_TRUST_H */
