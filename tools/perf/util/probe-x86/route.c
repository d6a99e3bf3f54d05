// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>

#include "route.h"

/* DWARF's numbers, from the psABI, but for the first eight general registers */
static const struct register_class {
	unsigned int dwarf_nr, count, first;
	const char *prefix;
	bool is_vector;
} classes[] = {
	{ 8, 8, 8, "r", false },
	{ 17, 16, 0, "mm", true },
	{ 67, 16, 16, "mm", true },
	{ 118, 8, 0, "k", false },
	{ 130, 16, 16, "r", false },
};

static const struct register_class *class_of(unsigned int dwarf_nr)
{
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (dwarf_nr - classes[i].dwarf_nr < classes[i].count)
			return &classes[i];
	}
	return NULL;
}

struct route route__of_register(unsigned int dwarf_nr)
{
	if (dwarf_nr >= X86_R8 && !class_of(dwarf_nr))
		return (struct route) { .start = ROUTE_NOWHERE };
	return (struct route) { ROUTE_REGISTER, dwarf_nr, .lane = ROUTE_NO_LANE };
}

bool route__load(struct route *route, s64 offset)
{
	if (route->nr_loads == ROUTE_MAX_LOADS)
		return false;

	route->offsets[route->nr_loads++] = offset;
	return true;
}

bool route__equal(const struct route *a, const struct route *b)
{
	return a->start == b->start && a->dwarf_nr == b->dwarf_nr && a->lane == b->lane &&
	       a->constant == b->constant && a->nr_loads == b->nr_loads &&
	       !memcmp(a->offsets, b->offsets, a->nr_loads * sizeof(*a->offsets));
}

bool route__is_vector(const struct route *route)
{
	return route->start == ROUTE_REGISTER && route->dwarf_nr >= X86_R8 &&
	       class_of(route->dwarf_nr)->is_vector;
}

bool route__needs_lanes(const struct route *route)
{
	return route->start == ROUTE_REGISTER &&
	       (route->dwarf_nr >= X86_NR_GPRS || route->lane != ROUTE_NO_LANE);
}

const char *route__register_name(const struct route *route, char text[ROUTE_TEXT_LEN])
{
	static const char * const general[] = { "ax", "dx", "cx", "bx", "si", "di", "bp", "sp" };
	const struct register_class *class = class_of(route->dwarf_nr);
	const char *width = "";

	if (!class)
		return general[route->dwarf_nr];

	/* DWARF has one number for a vector register, whatever its width. */
	if (class->is_vector && route->bytes > 32)
		width = "z";
	else if (class->is_vector)
		width = route->bytes > 16 ? "y" : "x";
	scnprintf(text, ROUTE_TEXT_LEN, "%s%s%u", width, class->prefix,
		  class->first + route->dwarf_nr - class->dwarf_nr);
	return text;
}

static int format_start(const struct route *route, char *text, size_t size)
{
	char name[ROUTE_TEXT_LEN];

	switch (route->start) {
	case ROUTE_REGISTER:
		if (route->lane == ROUTE_NO_LANE)
			return scnprintf(text, size, "%%%s", route__register_name(route, name));
		return scnprintf(text, size, "%%%s.%d", route__register_name(route, name),
				 route->lane);
	case ROUTE_RETVAL:
		return scnprintf(text, size, "$retval");
	case ROUTE_FILE:
		return scnprintf(text, size, "@+%#llx", (unsigned long long)route->offsets[0]);
	case ROUTE_CONSTANT:
		return scnprintf(text, size, "\\0x%llx", (unsigned long long)route->constant);
	case ROUTE_NOWHERE:
	default:
		return 0;
	}
}

const char *route__format(const struct route *route, char text[ROUTE_TEXT_LEN])
{
	/* The kernel's notation for a place in the file includes the first load. */
	unsigned int first = route->start == ROUTE_FILE;
	int length = 0;

	for (unsigned int i = route->nr_loads; i > first; i--) {
		length += scnprintf(text + length, ROUTE_TEXT_LEN - length, "%+lld(",
				    (long long)route->offsets[i - 1]);
	}
	length += format_start(route, text + length, ROUTE_TEXT_LEN - length);
	for (unsigned int i = route->nr_loads; i > first; i--)
		length += scnprintf(text + length, ROUTE_TEXT_LEN - length, ")");
	return text;
}
