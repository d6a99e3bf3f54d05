/* SPDX-License-Identifier: GPL-2.0 */
/* Which variable a name means at a place in a function. */
#ifndef __PERF_PROBE_X86_LOOKUP_H
#define __PERF_PROBE_X86_LOOKUP_H

#include "../probe-event.h"
#include "function.h"

struct probe_finder;

struct lookup {
	Dwarf_Die variable;
	/* What is left of the argument's path */
	struct perf_probe_arg_field *field;
	/* The start of that path, if the variable is "this" and the name a member */
	struct perf_probe_arg_field path[2];
};

/* Return 1, or 0 if there is no such variable, or an error if there are several. */
int lookup_variable(struct lookup *lookup, struct perf_probe_arg *arg, Dwarf_Die *scope,
		    struct probe_finder *pf);

#endif /* __PERF_PROBE_X86_LOOKUP_H */
