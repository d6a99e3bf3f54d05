/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a calling convention puts the arguments. On entry, DWARF often has a location
 * for an argument that the prologue has yet to fill.
 *
 * A convention is believed only if the function is known to keep it, and if it
 * agrees with each location that DWARF does give on entry.
 */
#ifndef __PERF_PROBE_X86_CONVENTION_H
#define __PERF_PROBE_X86_CONVENTION_H

#include "classes.h"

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
/* How the result is passed. Where its type does not tell, the arguments and the code may. */
struct classified probe_function__classify_result(struct probe_function *function);
/* Does DWARF have all parameters where the psABI puts them, as far as it has them at all? */
bool probe_function__agrees_with_psabi(struct probe_function *function);

/* Go describes its results as parameters, and with "defer" describes each of them twice. */
bool is_go_result(const struct probe_function *function, Dwarf_Die *parameter);
bool is_repeated_go_result(struct probe_function *function, Dwarf_Die *parameter);
/* A function without a prototype gets a float as a double. */
bool is_promoted_float(struct probe_function *function, Dwarf_Die *parameter);

#endif /* __PERF_PROBE_X86_CONVENTION_H */
