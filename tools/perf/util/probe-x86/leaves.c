// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../dwarf-aux.h"
#include "leaves.h"

/* The kernel's limit for an array */
#define MAX_ELEMENTS	64

static void add_type(struct leaves *leaves, Dwarf_Die *type, const char *name, u64 offset);

static struct leaf *add_leaf(struct leaves *leaves, const char *name, const char *part, u64 offset,
			     unsigned int size)
{
	struct leaf *leaf = &leaves->leaf[min(leaves->nr, MAX_LEAVES - 1U)];

	if (leaves->nr < MAX_LEAVES)
		leaves->nr++;
	else
		leaves->too_many = true;

	*leaf = (struct leaf) { .offset = offset, .size = size };
	scnprintf(leaf->name, LEAF_NAME_LEN, "%s%s", name, part);
	leaves->align = max(leaves->align, size);
	return leaf;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attr;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attr), &number) ? 0 : number;
}

static u64 size_of(Dwarf_Die *type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(type, &size) ? 0 : size;
}

static void set_float(struct leaf *leaf, Dwarf_Die *type)
{
	const char *name = dwarf_diename(type) ?: "";

	if (leaf->size == 4 || leaf->size == 8) {
		leaf->kind = 'f';
	} else if (leaf->size == 16 && !strstr(name, "128")) {
		leaf->x87 = true;
		leaf->reason = "it is a long double, and x87 is not read";
	} else {
		leaf->other_float = true;
		leaf->reason = "there is no type for a float of its size";
	}
}

static void add_scalar(struct leaves *leaves, Dwarf_Die *type, const char *name, u64 offset)
{
	Dwarf_Word encoding = number_of(type, DW_AT_encoding);
	unsigned int size = size_of(type);
	struct leaf *leaf;

	if (encoding == DW_ATE_complex_float) {
		leaves->aggregate = true;
		set_float(add_leaf(leaves, name, "_re", offset, size / 2), type);
		set_float(add_leaf(leaves, name, "_im", offset + size / 2, size / 2), type);
		return;
	}

	leaf = add_leaf(leaves, name, "", offset, size);
	if (encoding == DW_ATE_float)
		set_float(leaf, type);
	else if (size == 1 || size == 2 || size == 4 || size == 8)
		leaf->kind = die_is_signed_type(type) ? 's' : 'x';
	else
		leaf->reason = "there is no type of its size";
}

static void add_array(struct leaves *leaves, Dwarf_Die *type, const char *name, u64 offset)
{
	unsigned int first = leaves->nr;
	char path[LEAF_NAME_LEN];
	u64 size, count;
	Dwarf_Die element;

	if (!die_get_real_type(type, &element) || !size_of(&element))
		return;

	size = size_of(&element);
	count = size_of(type) / size;
	if (dwarf_tag(&element) == DW_TAG_base_type && count && count <= MAX_ELEMENTS &&
	    number_of(&element, DW_AT_encoding) != DW_ATE_complex_float && first < MAX_LEAVES) {
		add_type(leaves, &element, name, offset);
		leaves->leaf[first].count = count;
		leaves->leaf[first].vector = dwarf_hasattr(type, DW_AT_GNU_vector);
		if (leaves->leaf[first].vector)
			leaves->align = max_t(u64, leaves->align, size * count);
		return;
	}

	for (u64 i = 0; i < count && !leaves->too_many; i++) {
		scnprintf(path, sizeof(path), "%s_%llu", name, (unsigned long long)i);
		add_type(leaves, &element, path, offset + i * size);
	}
}

static void add_members(struct leaves *leaves, Dwarf_Die *type, const char *name, u64 offset)
{
	char path[LEAF_NAME_LEN];
	Dwarf_Die member, inner;

	leaves->aggregate = true;
	for (int end = dwarf_child(type, &member); !end && !leaves->too_many;
	     end = dwarf_siblingof(&member, &member)) {
		int tag = dwarf_tag(&member);
		Dwarf_Word at;

		leaves->is_class |= tag == DW_TAG_subprogram || tag == DW_TAG_inheritance;
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&member, DW_AT_declaration) ||
		    !die_get_real_type(&member, &inner))
			continue;

		if (die_get_data_member_location(&member, &at))
			at = number_of(&member, DW_AT_data_bit_offset) / 8;
		scnprintf(path, sizeof(path), "%s%s%s", name, dwarf_diename(&member) ? "_" : "",
			  dwarf_diename(&member) ?: "");
		if (dwarf_bitsize(&member) > 0)
			add_leaf(leaves, path, "", offset + at, 1)->reason =
				"it is a bitfield; name it alone";
		else
			add_type(leaves, &inner, path, offset + at);
	}
}

static void add_type(struct leaves *leaves, Dwarf_Die *type, const char *name, u64 offset)
{
	leaves->align = max_t(u64, leaves->align, number_of(type, DW_AT_alignment));

	switch (dwarf_tag(type)) {
	case DW_TAG_array_type:
		return add_array(leaves, type, name, offset);
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return add_members(leaves, type, name, offset);
	default:
		return add_scalar(leaves, type, name, offset);
	}
}

void leaves__of_type(struct leaves *leaves, Dwarf_Die *type)
{
	memset(leaves, 0, sizeof(*leaves));
	leaves->size = size_of(type);
	add_type(leaves, type, "", 0);
}

bool leaves__have_float(const struct leaves *leaves)
{
	for (const struct leaf *leaf = leaves->leaf; leaf < leaves->leaf + leaves->nr; leaf++) {
		if (leaf->kind == 'f' || leaf->x87 || leaf->other_float || leaf->vector)
			return true;
	}
	return false;
}
