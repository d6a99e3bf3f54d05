/* SPDX-License-Identifier: GPL-2.0 */
/* Which units of a large program the search for a function can pass over. */
#ifndef __PERF_PROBE_X86_UNITS_H
#define __PERF_PROBE_X86_UNITS_H

#include "target.h"

#define MAX_COPIES	64

/* The functions with a symbol that a probe may mean. With none, it may be in any unit. */
struct function_copies {
	u64 address[MAX_COPIES];
	int nr;
};

void function_copies__init(struct function_copies *copies, const struct perf_probe_event *pev);
bool function_copies__may_be_in(const struct function_copies *copies, Dwarf_Die *unit);

#endif /* __PERF_PROBE_X86_UNITS_H */
