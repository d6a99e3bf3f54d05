/* SPDX-License-Identifier: GPL-2.0 */
/* The numbers that a value of some DWARF type is made of. */
#ifndef __PERF_PROBE_X86_SCALARS_H
#define __PERF_PROBE_X86_SCALARS_H

#include <stdbool.h>
#include <elfutils/libdw.h>
#include <linux/types.h>

#include "reason.h"

#define MAX_SCALARS	32
#define MAX_TYPE_DEPTH	24
#define SCALAR_NAME_LEN	64

struct scalar {
	/* The path to it, as "_pos_x", or "" for the value itself */
	char name[SCALAR_NAME_LEN];
	u64 offset;
	unsigned int size;
	/* The elements of an array or a vector, or 0 */
	unsigned int count;
	bool vector;
	/* Of a bitfield: its width, and its place from the lowest bit */
	u8 bits, shift;
	/* The letter of its fetch type, or 0 and the reason that it has none */
	char kind;
	enum probe_reason reason;
};

struct scalars {
	struct scalar scalar[MAX_SCALARS];
	unsigned int nr;
	u64 size;
	unsigned int align;
	/* It has members, or a real and an imaginary part. */
	bool aggregate;
	/* Somewhere in it is an array of more than one element. */
	bool has_array;
	/* C++ passes a class by its address if a copy would have to run code. The greatest wins. */
	enum passing {
		PASS_BY_VALUE,
		PASS_MAYBE_BY_ADDRESS,
		PASS_UNKNOWN,
		PASS_BY_ADDRESS
	} passing;
	bool too_many, damaged;
	unsigned int types_seen;
};

/* @type is without typedefs and qualifiers. */
void scalars__of_type(struct scalars *scalars, Dwarf_Die *type);
/* The same for a member, which may be a bitfield. The offsets count from its struct. */
void scalars__of_member(struct scalars *scalars, Dwarf_Die *member);
bool scalar__is_float(const struct scalar *scalar);
bool scalars__have_float(const struct scalars *scalars);

/* What a user calls @member of @holder. That is "" for one that only wraps its contents. */
const char *die_member_name(Dwarf_Die *holder, Dwarf_Die *member, char text[SCALAR_NAME_LEN]);
/* The size of a type, or 0 if that is not fixed. */
u64 die_type_size(Dwarf_Die *type);
u64 die_member_offset(Dwarf_Die *member);

#endif /* __PERF_PROBE_X86_SCALARS_H */
