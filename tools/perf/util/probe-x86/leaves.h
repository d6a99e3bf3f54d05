/* SPDX-License-Identifier: GPL-2.0 */
/* The numbers that a value of some DWARF type is made of. */
#ifndef __PERF_PROBE_X86_LEAVES_H
#define __PERF_PROBE_X86_LEAVES_H

#include <stdbool.h>
#include <elfutils/libdw.h>
#include <linux/types.h>

#define MAX_LEAVES	32
#define LEAF_NAME_LEN	64

struct leaf {
	/* The path to it, as "_pos_x", or "" for the value itself */
	char name[LEAF_NAME_LEN];
	u64 offset;
	unsigned int size;
	/* The elements of an array or a vector, or 0 */
	unsigned int count;
	bool vector;
	/* The letter of its fetch type, or 0 and the reason that it has none */
	char kind;
	const char *reason;
	/* For the psABI: it is a long double, or another float without a fetch type. */
	bool x87, other_float;
};

struct leaves {
	struct leaf leaf[MAX_LEAVES];
	unsigned int nr;
	u64 size;
	unsigned int align;
	/* It has members, or a real and an imaginary part. */
	bool aggregate;
	/* C++ may pass it by reference, and DWARF need not say so. */
	bool is_class;
	bool too_many;
};

/* @type is without typedefs and qualifiers. */
void leaves__of_type(struct leaves *leaves, Dwarf_Die *type);
bool leaves__have_float(const struct leaves *leaves);

#endif /* __PERF_PROBE_X86_LEAVES_H */
