/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a calling convention puts arguments and results. DWARF has no location for
 * a result, and for an argument often one that the prologue has yet to fill.
 *
 * A convention is believed only if the function is known to keep it, and if it
 * agrees with each location that DWARF does give on entry.
 */
#ifndef __PERF_PROBE_X86_CONVENTION_H
#define __PERF_PROBE_X86_CONVENTION_H

#include "location.h"

/*
 * Where @parameter is on entry, or for a result of Go's, at a return instruction.
 * Return false, and leave @location alone, if that is not known.
 */
bool location__of_parameter(struct location *location, struct probe_function *function,
			    Dwarf_Die *parameter);
/*
 * Is @location, which DWARF gives @parameter at @address, one where no caller can have put
 * it? The registers that the function has @written since its entry do not count.
 */
bool location__is_not_as_passed(const struct location *location, struct probe_function *function,
				Dwarf_Die *parameter, u64 address, u64 written);
/* For all languages but Go, whose results are parameters. */
void location__of_result(struct location *location, struct probe_function *function);

bool is_go_result(const struct probe_function *function, Dwarf_Die *parameter);
/* A function without a prototype gets a float as a double. */
bool is_promoted_float(struct probe_function *function, Dwarf_Die *parameter);

#endif /* __PERF_PROBE_X86_CONVENTION_H */
