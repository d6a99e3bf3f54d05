/* SPDX-License-Identifier: GPL-2.0 */
/* How the kernel gets a word for a probe: it starts somewhere, and then follows pointers. */
#ifndef __PERF_PROBE_X86_ROUTE_H
#define __PERF_PROBE_X86_ROUTE_H

#include "../x86/insn.h"

/* The kernel's limit on the steps of one argument is a little higher. */
#define ROUTE_MAX_LOADS	12
#define ROUTE_TEXT_LEN	320
#define ROUTE_NO_LANE	(-1)

struct route {
	enum {
		ROUTE_NOWHERE,
		ROUTE_REGISTER,
		/* AX, by the name that every kernel has for it in a return probe */
		ROUTE_RETVAL,
		/* Where the start of the probed file is mapped. At least one load must follow. */
		ROUTE_FILE,
		ROUTE_CONSTANT,
	} start;
	/* Of a register: DWARF's number, the lane, and how many of its bytes are needed */
	unsigned int dwarf_nr;
	int lane;
	unsigned int bytes;
	u64 constant;
	/* Each load adds its offset to the word so far, and reads the memory there. */
	s64 offsets[ROUTE_MAX_LOADS];
	unsigned int nr_loads;
};

/* The route is ROUTE_NOWHERE for a register that no probe can read, such as one of x87. */
struct route route__of_register(unsigned int dwarf_nr);
/* Add a load. Return false if the route has too many. */
bool route__load(struct route *route, s64 offset);
bool route__equal(const struct route *a, const struct route *b);
bool route__is_vector(const struct route *route);
/* Does it take more than struct pt_regs, and so a kernel that can fetch lanes? */
bool route__needs_lanes(const struct route *route);
/* The name of the register that it starts with, without the % */
const char *route__register_name(const struct route *route, char text[ROUTE_TEXT_LEN]);
/* As the kernel takes it */
const char *route__format(const struct route *route, char text[ROUTE_TEXT_LEN]);

/* Does it start with one of @registers, which has a bit for each of DWARF's numbers? */
static inline bool route__starts_in(const struct route *route, u64 registers)
{
	return route->start == ROUTE_REGISTER && route->dwarf_nr < 64 &&
	       (registers >> route->dwarf_nr & 1);
}

#endif /* __PERF_PROBE_X86_ROUTE_H */
