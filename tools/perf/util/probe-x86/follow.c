// SPDX-License-Identifier: GPL-2.0
/* From a variable to the member or element of it that the user has named. */
#include <dwarf.h>
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "../debug.h"
#include "../dwarf-aux.h"
#include "../probe-event.h"
#include "value.h"

#define MAX_DIMENSIONS	15

bool value__dereference(struct value *value)
{
	struct fetch pointer = value__fetch(value, 0, 8, 0);

	if (pointer.reason)
		location__none(&value->location, pointer.reason);
	else
		location__memory(&value->location, pointer.text, 0);
	value->location.piece->extended = pointer.needs_lanes;
	value->offset = 0;
	return die_peeled_type(&value->type, &value->type);
}

static void follow_reference(struct value *value)
{
	int tag = dwarf_tag(&value->type);

	if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type) {
		value__dereference(value);
		value->by_members = true;
	}
}

struct shape {
	unsigned int nr;
	s64 lower[MAX_DIMENSIONS];
	/* 0 where it is not a constant */
	u64 count[MAX_DIMENSIONS];
};

static bool get_bound(Dwarf_Die *range, unsigned int name, s64 *bound)
{
	Dwarf_Attribute attr;
	Dwarf_Word number;

	if (!dwarf_attr_integrate(range, name, &attr))
		return true;
	if (dwarf_formudata(&attr, &number))
		return false;
	*bound = number;
	return true;
}

static bool get_shape(struct value *value, struct shape *shape)
{
	Dwarf_Die range;

	shape->nr = 0;
	die_for_each_child(&value->type, &range) {
		s64 lower = value->language == LANG_FORTRAN, upper;

		if (dwarf_tag(&range) != DW_TAG_subrange_type)
			continue;
		if (shape->nr == MAX_DIMENSIONS || dwarf_hasattr(&range, DW_AT_byte_stride) ||
		    !get_bound(&range, DW_AT_lower_bound, &lower))
			return false;

		upper = lower + die_number(&range, DW_AT_count) - 1;
		get_bound(&range, DW_AT_upper_bound, &upper);
		shape->lower[shape->nr] = lower;
		shape->count[shape->nr++] = upper - lower + 1;
	}
	return value->indexed < shape->nr && !dwarf_hasattr(&value->type, DW_AT_data_location);
}

/* The elements between two neighbours in the dimension that is next to be indexed. */
static u64 stride_of(const struct value *value, const struct shape *shape)
{
	u64 stride = 1;

	for (unsigned int i = 0; i < shape->nr; i++) {
		if (value->language == LANG_FORTRAN ? i < value->indexed : i > value->indexed)
			stride *= shape->count[i];
	}
	return stride;
}

static int follow_index(struct value *value, long index)
{
	struct shape shape = { .nr = 1 };
	Dwarf_Die element;
	u64 stride = 0;

	if (!die_peeled_type(&value->type, &element))
		return -EINVAL;

	if (dwarf_tag(&value->type) == DW_TAG_pointer_type) {
		value__dereference(value);
		stride = die_type_size(&element);
	} else if (get_shape(value, &shape)) {
		stride = die_type_size(&element) * stride_of(value, &shape);
		index -= shape.lower[value->indexed];
		/* C's last member of a struct is often longer than it says. */
		if (value->language != LANG_C && value->language != LANG_CXX &&
		    (index < 0 || (shape.count[value->indexed] &&
				   (u64)index >= shape.count[value->indexed]))) {
			pr_err("Semantic error: an index of %s is out of its bounds.\n",
			       value->name);
			return -ERANGE;
		}
	}
	if (!stride && index)
		location__none(&value->location, REASON_DYNAMIC);
	if (!stride && dwarf_tag(&value->type) == DW_TAG_array_type && value->language != LANG_C)
		location__none(&value->location, REASON_DYNAMIC);

	value->offset += stride * index;
	if (++value->indexed >= shape.nr) {
		value->indexed = 0;
		value->type = element;
	}
	return 0;
}

/* Look in @type, its unnamed members and its base classes. @offset gets that of the holder. */
static bool find_member(Dwarf_Die *type, const char *name, Dwarf_Die *found, u64 *offset,
			unsigned int *budget)
{
	Dwarf_Die member, inner;

	die_for_each_child(type, found) {
		if (dwarf_tag(found) == DW_TAG_member && die_compare_name(found, name) &&
		    !dwarf_hasattr(found, DW_AT_declaration))
			return true;
	}

	die_for_each_child(type, &member) {
		if ((dwarf_tag(&member) == DW_TAG_inheritance ?
		     die_number(&member, DW_AT_virtuality) :
		     dwarf_tag(&member) != DW_TAG_member || dwarf_diename(&member)) || !*budget)
			continue;

		--*budget;
		if (die_peeled_type(&member, &inner) &&
		    find_member(&inner, name, found, offset, budget)) {
			*offset += die_member_offset(&member);
			return true;
		}
	}
	return false;
}

static int follow_member(struct value *value, struct perf_probe_arg_field *field,
			 Dwarf_Die *member)
{
	bool pointer = dwarf_tag(&value->type) == DW_TAG_pointer_type;
	unsigned int budget = 256;

	/* The other languages have a dot for both. */
	if (pointer != field->ref && (value->language == LANG_C || value->language == LANG_CXX)) {
		pr_err("Semantic error: %s must be referred by '%s'\n", field->name,
		       pointer ? "->" : ".");
		return -EINVAL;
	}
	if ((pointer && !value__dereference(value)) ||
	    !find_member(&value->type, field->name, member, &value->offset, &budget)) {
		pr_err("Semantic error: %s has no member %s.\n",
		       dwarf_diename(&value->type) ?: "the type", field->name);
		return -EINVAL;
	}
	return 0;
}

/* Some dimensions of an array have an index. In C, the rest is an array again. */
static void get_scalars_of_row(struct value *value)
{
	struct scalar *row = value->scalars.scalar;
	struct shape shape;
	Dwarf_Die element;

	get_shape(value, &shape);
	die_peeled_type(&value->type, &element);
	scalars__of_type(&value->scalars, &element);
	row->count = shape.count[value->indexed] * stride_of(value, &shape);
	value->by_members = true;
	if (value->language == LANG_FORTRAN || value->scalars.aggregate || row->count - 1 >= 64) {
		*row = (struct scalar) { .reason = REASON_SPLIT };
		value->scalars.nr = 1;
	}
}

int value__follow(struct value *value, struct perf_probe_arg_field *field)
{
	Dwarf_Die member;
	int err;

	for (follow_reference(value); field; field = field->next, follow_reference(value)) {
		int tag = dwarf_tag(&value->type);

		if (field->name[0] == '[') {
			if (tag != DW_TAG_pointer_type && tag != DW_TAG_array_type) {
				pr_err("Semantic error: %s is not a pointer nor array.\n",
				       value->name);
				return -EINVAL;
			}
			err = follow_index(value, field->index);
			if (err)
				return err;
			continue;
		}

		err = follow_member(value, field, &member);
		if (err)
			return err;
		if (dwarf_hasattr(&member, DW_AT_bit_size) && !field->next) {
			scalars__of_member(&value->scalars, &member);
			return 0;
		}
		value->offset += die_member_offset(&member);
		if (!die_peeled_type(&member, &value->type))
			return -EINVAL;
	}

	if (value->indexed)
		get_scalars_of_row(value);
	else
		scalars__of_type(&value->scalars, &value->type);
	return 0;
}
