/* SPDX-License-Identifier: GPL-2.0 */
/* From a variable to the member or element of it that the user has named. */
#ifndef __PERF_PROBE_X86_FOLLOW_H
#define __PERF_PROBE_X86_FOLLOW_H

#include "value.h"

struct perf_probe_arg_field;

/* Follow references, and then ->, . and [] along @field. Fill in value->scalars. */
int value__follow(struct value *value, struct perf_probe_arg_field *field);
/* Find a member by the name that a user gives it, also in base classes. */
bool die_find_named_member(Dwarf_Die *class, const char *name, Dwarf_Die *found);

#endif /* __PERF_PROBE_X86_FOLLOW_H */
