/* SPDX-License-Identifier: GPL-2.0 */
/* A variable or a result, or the part of one that the user has named. */
#ifndef __PERF_PROBE_X86_VALUE_H
#define __PERF_PROBE_X86_VALUE_H

#include "location.h"
#include "scalars.h"

/* The bytes of a type, from an offset in a location on */
struct value {
	char name[SCALAR_NAME_LEN];
	enum probe_language language;
	struct location location;
	u64 offset;
	Dwarf_Die type;
	struct scalars scalars;
	/* How many dimensions of the array @type have been given an index */
	unsigned int indexed;
	/* The type that the user has asked for, or NULL */
	const char *cast;
	/* It comes from $params or $vars, and may be left out. */
	bool implied;
	/* Fetch each member, even if they are all integers. */
	bool by_members;
};

/*
 * Find the @route to @count elements of @size bytes, from @offset in @value. A @count of 0
 * means one number that is no array. Return why there is no such route, or REASON_NONE.
 */
enum probe_reason value__route(const struct value *value, u64 offset, unsigned int size,
			       unsigned int count, struct route *route);
/* @value is a pointer. Make it what it points to, and return false if that has no type. */
bool value__dereference(struct value *value);

#endif /* __PERF_PROBE_X86_VALUE_H */
