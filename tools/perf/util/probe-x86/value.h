/* SPDX-License-Identifier: GPL-2.0 */
/* What the user has named, and the fetch arguments that it becomes. */
#ifndef __PERF_PROBE_X86_VALUE_H
#define __PERF_PROBE_X86_VALUE_H

#include "location.h"
#include "scalars.h"

struct perf_probe_arg_field;
struct probe_trace_event;

/* The bytes of a type, from an offset in a location on. */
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
	/* Fetch each member even if they are all integers. */
	bool by_members;
};

/* Follow references, and then ->, . and [] along @field. Fill in value->scalars. */
int value__follow(struct value *value, struct perf_probe_arg_field *field);
/* Find a member by the name that a user gives it, also in base classes. */
bool die_find_named_member(Dwarf_Die *class, const char *name, Dwarf_Die *found);
/*
 * Append an argument for each scalar. One that cannot be fetched gets a message,
 * and an argument without a value, as another site of the probe may have it.
 */
int value__append(struct value *value, struct probe_trace_event *tev);

struct fetch {
	char text[FETCH_LEN];
	bool needs_lanes;
	/* Why there is none */
	enum probe_reason reason;
};

/* Fetch @count elements of @size, or with 0 one, from @offset in @value. */
struct fetch value__fetch(const struct value *value, u64 offset, unsigned int size,
			  unsigned int count);
/* Make @value what the pointer that it is points to. */
bool value__dereference(struct value *value);

#endif /* __PERF_PROBE_X86_VALUE_H */
