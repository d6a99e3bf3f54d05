// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../debug.h"
#include "../dwarf-aux.h"
#include "../probe-event.h"
#include "follow.h"

#define MAX_DIMENSIONS	15
#define MAX_TYPES_SEEN	256

static void follow_reference(struct value *value)
{
	int tag = dwarf_tag(&value->type);

	/* To DWARF, a reference of Rust's is a pointer. */
	if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type ||
	    (tag == DW_TAG_pointer_type && *die_name(&value->type) == '&')) {
		value__dereference(value);
		value->by_members = true;
	}
}

struct dimension {
	bool lower_is_known;
	s64 lower;
	/* Its elements, and the bytes between two of them. Each is 0 if it is not a constant. */
	u64 count, stride;
};

static bool get_constant(Dwarf_Die *range, unsigned int name, s64 *constant)
{
	Dwarf_Attribute attr;
	Dwarf_Word number;

	if (!dwarf_attr_integrate(range, name, &attr))
		return true;
	if (dwarf_formudata(&attr, &number))
		return false;
	*constant = number;
	return true;
}

/* Return the number of dimensions of the array that @value is, whose elements have @size. */
static unsigned int get_shape(struct value *value, u64 size, struct dimension *shape)
{
	bool fortran = value->language == LANG_FORTRAN;
	bool packed = !dwarf_hasattr(&value->type, DW_AT_byte_stride);
	unsigned int nr = 0;
	Dwarf_Die range;

	die_for_each_child(&value->type, &range) {
		s64 lower = fortran, upper;

		if (dwarf_tag(&range) != DW_TAG_subrange_type || nr == MAX_DIMENSIONS)
			continue;

		shape[nr].lower_is_known = get_constant(&range, DW_AT_lower_bound, &lower);
		upper = lower + die_number(&range, DW_AT_count) - 1;
		get_constant(&range, DW_AT_upper_bound, &upper);
		shape[nr].lower = lower;
		shape[nr++].count = upper - lower + 1;
		packed &= !dwarf_hasattr(&range, DW_AT_byte_stride);
	}

	for (unsigned int i = 0; i < nr; i++) {
		struct dimension *dimension = &shape[fortran ? i : nr - 1 - i];

		dimension->stride = packed ? size : 0;
		size *= dimension->lower_is_known ? dimension->count : 0;
	}
	return nr;
}

/* Fortran's array of assumed shape is a descriptor, which has the address of its first element. */
static void follow_descriptor(struct value *value)
{
	Dwarf_Die array = value->type;
	Dwarf_Attribute attr;
	Dwarf_Op *op;
	size_t nr;

	if (!dwarf_attr(&array, DW_AT_data_location, &attr))
		return;

	if (!dwarf_getlocation(&attr, &op, &nr) && nr == 2 &&
	    op[0].atom == DW_OP_push_object_address && op[1].atom == DW_OP_deref)
		value__dereference(value);
	else
		location__none(&value->location, REASON_STRIDE);
	value->type = array;
}

/* In C, an array at the end of a struct is often longer than it says. */
static bool has_fixed_bounds(struct value *value)
{
	return dwarf_tag(&value->type) == DW_TAG_array_type &&
	       ((value->language != LANG_C && value->language != LANG_CXX) ||
		dwarf_hasattr(&value->type, DW_AT_GNU_vector));
}

static int follow_index(struct value *value, long index)
{
	struct dimension shape[MAX_DIMENSIONS] = { }, *next = &shape[value->indexed];
	unsigned int nr = 1;
	Dwarf_Die element;

	if (!die_peeled_type(&value->type, &element))
		return -EINVAL;

	if (dwarf_tag(&value->type) == DW_TAG_pointer_type) {
		value__dereference(value);
		*next = (struct dimension) { true, .stride = die_type_size(&element) };
	} else {
		nr = get_shape(value, die_type_size(&element), shape);
		if (!value->indexed)
			follow_descriptor(value);
	}

	index -= next->lower;
	if (!next->lower_is_known || (index && !next->stride)) {
		location__none(&value->location, REASON_STRIDE);
	} else if (has_fixed_bounds(value) &&
		   (index < 0 || (next->count && (u64)index >= next->count))) {
		pr_err("Semantic error: an index of %s is out of its bounds.\n", value->name);
		return -ERANGE;
	}

	value->offset += next->stride * index;
	if (++value->indexed >= nr) {
		value->indexed = 0;
		value->type = element;
	}
	return 0;
}

struct member {
	Dwarf_Die die;
	/* The offset of the struct that has the member, within the type that was searched */
	u64 offset;
	bool in_virtual_base;
	unsigned int types_seen;
};

/* Look in @type, and then in its base classes and the members that have no name for a user. */
static bool find_member(Dwarf_Die *type, const char *name, struct member *found)
{
	char text[SCALAR_NAME_LEN];
	Dwarf_Die child, inner;

	die_for_each_child(type, &found->die) {
		if (dwarf_tag(&found->die) == DW_TAG_member &&
		    !dwarf_hasattr(&found->die, DW_AT_declaration) &&
		    (die_name_starts_with(&found->die, name, strlen(name) + 1) ||
		     !strcmp(die_member_name(type, &found->die, text), name)))
			return true;
	}

	die_for_each_child(type, &child) {
		int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_inheritance && tag != DW_TAG_member) ||
		    *die_member_name(type, &child, text) || ++found->types_seen > MAX_TYPES_SEEN)
			continue;

		if (die_peeled_type(&child, &inner) && find_member(&inner, name, found)) {
			found->offset += die_member_offset(&child);
			found->in_virtual_base |= die_number(&child, DW_AT_virtuality);
			return true;
		}
	}
	return false;
}

bool die_find_named_member(Dwarf_Die *class, const char *name, Dwarf_Die *found)
{
	struct member member = { .offset = 0 };

	if (!find_member(class, name, &member))
		return false;
	*found = member.die;
	return true;
}

/* Make @value its member @name. For a bitfield, the offset stays that of the holder. */
static bool enter_member(struct value *value, const char *name, Dwarf_Die *bitfield)
{
	struct member member = { .offset = 0 };

	if (!find_member(&value->type, name, &member) ||
	    !die_peeled_type(&member.die, &value->type))
		return false;

	if (member.in_virtual_base)
		location__none(&value->location, REASON_VIRTUAL_BASE);
	value->offset += member.offset;
	if (dwarf_hasattr(&member.die, DW_AT_bit_size))
		*bitfield = member.die;
	else
		value->offset += die_member_offset(&member.die);
	return true;
}

/* Let v[1] of a container, or of a pointer to an array, mean what it does in the source. */
static void enter_container(struct value *value)
{
	static const struct {
		enum probe_language language;
		const char *type, *elements;
	} known[] = {
		{ LANG_CXX, "array<", "" },
		{ LANG_CXX, "vector<", "begin" },
		{ LANG_CXX, "span<", "_M_ptr" },
		{ LANG_CXX, "valarray<", "_M_data" },
		{ LANG_RUST, "&", "data_ptr" },
		{ LANG_RUST, "alloc::boxed::Box<[", "data_ptr" },
		{ LANG_GO, "[]", "array" },
	};
	Dwarf_Die inner;

	if ((value->language == LANG_GO || value->language == LANG_RUST) &&
	    dwarf_tag(&value->type) == DW_TAG_pointer_type &&
	    die_peeled_type(&value->type, &inner) && dwarf_tag(&inner) == DW_TAG_array_type)
		value__dereference(value);

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (known[i].language == value->language &&
		    strstarts(die_name(&value->type), known[i].type) &&
		    enter_member(value, known[i].elements, &inner))
			return;
	}
}

static int follow_member(struct value *value, struct perf_probe_arg_field *field,
			 Dwarf_Die *bitfield)
{
	bool pointer = dwarf_tag(&value->type) == DW_TAG_pointer_type;

	/* Only C and C++ tell -> from a dot. The other languages use a dot for both. */
	if (pointer != field->ref && (value->language == LANG_C || value->language == LANG_CXX)) {
		pr_err("Semantic error: %s must be referred by '%s'\n", field->name,
		       pointer ? "->" : ".");
		return -EINVAL;
	}
	if (pointer && !value__dereference(value))
		return -EINVAL;
	return enter_member(value, field->name, bitfield) ? 0 : -ENOENT;
}

/* Select the real or imaginary part of a complex number. DWARF has no members for those. */
static int keep_part(struct value *value, struct perf_probe_arg_field *field)
{
	struct scalars *scalars = &value->scalars;

	scalars__of_type(scalars, &value->type);
	for (unsigned int i = 0; scalars->nr == 2 && !field->next && i < 2; i++) {
		if (*scalars->scalar[i].name && !strcmp(scalars->scalar[i].name + 1, field->name)) {
			struct scalar part = scalars->scalar[i];

			*part.name = '\0';
			*scalars = (struct scalars) { { part }, .nr = 1, .size = part.size };
			return 0;
		}
	}
	pr_err("Semantic error: %s has no member %s.\n", dwarf_diename(&value->type) ?: "the type",
	       field->name);
	return -EINVAL;
}

/* The user has indexed only some dimensions of an array. In C, what is left is an array too. */
static void get_scalars_of_row(struct value *value)
{
	struct scalar *row = value->scalars.scalar;
	struct dimension shape[MAX_DIMENSIONS];
	Dwarf_Die element;

	die_peeled_type(&value->type, &element);
	get_shape(value, 1, shape);
	scalars__of_type(&value->scalars, &element);
	row->count = min_t(u64, shape[value->indexed - 1].stride, UINT_MAX);
	value->by_members = true;
	if (value->language == LANG_FORTRAN || value->scalars.aggregate || row->count - 1 >= 64) {
		*row = (struct scalar) { .reason = REASON_SPLIT };
		value->scalars.nr = 1;
	}
}

int value__follow(struct value *value, struct perf_probe_arg_field *field)
{
	Dwarf_Die bitfield = { .addr = NULL };
	int err = 0;

	for (follow_reference(value); field; field = field->next, follow_reference(value)) {
		if (field->name[0] != '[') {
			err = value->indexed ? -ENOENT : follow_member(value, field, &bitfield);
		} else {
			enter_container(value);
			if (dwarf_tag(&value->type) != DW_TAG_pointer_type &&
			    dwarf_tag(&value->type) != DW_TAG_array_type) {
				pr_err("Semantic error: %s is not a pointer nor array.\n",
				       value->name);
				return -EINVAL;
			}
			err = follow_index(value, field->index);
		}
		if (err)
			return err == -ENOENT ? keep_part(value, field) : err;
	}

	if (bitfield.addr)
		scalars__of_member(&value->scalars, &bitfield);
	else if (value->indexed)
		get_scalars_of_row(value);
	else
		scalars__of_type(&value->scalars, &value->type);
	return 0;
}
