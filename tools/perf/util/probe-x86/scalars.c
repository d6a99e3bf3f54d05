// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../dwarf-aux.h"
#include "function.h"
#include "scalars.h"

/* The kernel's limit for an array */
#define MAX_ELEMENTS	64
#define MAX_TYPES_SEEN	4096

/* Where a part is within the value */
struct path {
	char name[SCALAR_NAME_LEN];
	u64 offset;
	unsigned int depth;
};

static void add_type(struct scalars *scalars, Dwarf_Die *type, struct path path);

static struct path descend(const struct path *outer, const char *name, u64 offset)
{
	struct path path = { .offset = outer->offset + offset, .depth = outer->depth + 1 };

	scnprintf(path.name, sizeof(path.name), "%s%s%s", outer->name, *name ? "_" : "", name);
	return path;
}

static struct scalar *add(struct scalars *scalars, struct path path, unsigned int size)
{
	struct scalar *scalar = &scalars->scalar[scalars->nr];

	if (scalars->nr < MAX_SCALARS - 1)
		scalars->nr++;
	else
		scalars->too_many = true;

	*scalar = (struct scalar) { .offset = path.offset, .size = size };
	strcpy(scalar->name, path.name);
	scalars->align = max(scalars->align, size);
	return scalar;
}

u64 die_type_size(Dwarf_Die *type)
{
	Dwarf_Word size;

	if (dwarf_hasattr(type, DW_AT_data_location) || dwarf_aggregate_size(type, &size))
		return 0;
	return size;
}

u64 die_member_offset(Dwarf_Die *member)
{
	Dwarf_Word offset;

	return die_get_data_member_location(member, &offset) ? 0 : offset;
}

static void set_float(struct scalar *scalar, Dwarf_Die *type)
{
	if (scalar->size == 4 || scalar->size == 8)
		scalar->kind = 'f';
	else if (scalar->size == 16 && !strstr(die_name(type), "128"))
		scalar->reason = REASON_LONG_DOUBLE;
	else
		scalar->reason = REASON_FLOAT_SIZE;
}

static bool is_signed(Dwarf_Die *type)
{
	Dwarf_Die base;

	if (dwarf_tag(type) == DW_TAG_enumeration_type && die_peeled_type(type, &base))
		type = &base;
	return die_is_signed_type(type);
}

static void add_number(struct scalars *scalars, Dwarf_Die *type, struct path path)
{
	u64 encoding = die_number(type, DW_AT_encoding);
	unsigned int size = die_type_size(type);
	struct scalar *scalar;

	if (encoding == DW_ATE_complex_float) {
		scalars->aggregate = true;
		set_float(add(scalars, descend(&path, "re", 0), size / 2), type);
		set_float(add(scalars, descend(&path, "im", size / 2), size / 2), type);
		return;
	}

	scalar = add(scalars, path, size);
	if (encoding == DW_ATE_float)
		set_float(scalar, type);
	else if (encoding == DW_ATE_decimal_float)
		scalar->reason = REASON_FLOAT_SIZE;
	else if (size == 1 || size == 2 || size == 4 || size == 8)
		scalar->kind = is_signed(type) ? 's' : 'x';
	else
		scalar->reason = REASON_NO_TYPE;
}

/* Fortran's strings have no zero at their end, and libtraceevent misreads the type "char". */
static void add_characters(struct scalars *scalars, Dwarf_Die *type, struct path path)
{
	u64 length = die_number(type, DW_AT_byte_size);
	struct scalar *scalar = add(scalars, path, 1);

	if (!length || length > MAX_ELEMENTS || dwarf_hasattr(type, DW_AT_string_length)) {
		*scalar = (struct scalar) { .reason = REASON_NO_TYPE };
		strcpy(scalar->name, path.name);
		return;
	}
	scalar->kind = 'u';
	scalar->count = length > 1 ? length : 0;
}

static void add_array(struct scalars *scalars, Dwarf_Die *type, struct path path)
{
	struct scalar *first = &scalars->scalar[scalars->nr];
	char index[SCALAR_NAME_LEN];
	Dwarf_Die element;
	u64 size, count;

	if (!die_peeled_type(type, &element))
		return;

	size = die_type_size(&element);
	count = size ? die_type_size(type) / size : 0;
	/* An array of unknown size is refused, but not the rest of a struct that ends with one. */
	if (!count && !path.depth)
		add(scalars, path, 0)->reason = REASON_DYNAMIC;

	scalars->has_array |= count > 1;
	if (dwarf_tag(&element) == DW_TAG_base_type && count && count <= MAX_ELEMENTS &&
	    die_number(&element, DW_AT_encoding) != DW_ATE_complex_float) {
		add_number(scalars, &element, path);
		first->count = count;
		first->vector = dwarf_hasattr(type, DW_AT_GNU_vector);
		if (first->vector)
			scalars->align = max_t(u64, scalars->align, size * count);
		return;
	}

	for (u64 i = 0; i < count && !scalars->too_many && !scalars->damaged; i++) {
		scnprintf(index, sizeof(index), "%llu", (unsigned long long)i);
		add_type(scalars, &element, descend(&path, index, i * size));
	}
}

static void add_bitfield(struct scalars *scalars, Dwarf_Die *member, Dwarf_Die *type,
			 struct path path)
{
	u64 bits = die_number(member, DW_AT_bit_size), size = die_type_size(type) ?: 1;
	u64 first = die_number(member, DW_AT_data_bit_offset);
	struct scalar *scalar;

	/* Before DWARF 5, a bitfield's place counts from the highest bit. */
	if (dwarf_hasattr(member, DW_AT_bit_offset))
		first = 8 * (die_number(member, DW_AT_byte_size) ?: size) - bits -
			(s64)dwarf_bitoffset(member);

	path.offset += first / (8 * size) * size;
	scalar = add(scalars, path, size);
	scalar->bits = bits;
	scalar->shift = first % (8 * size);
	if (is_signed(type))
		scalar->reason = REASON_SIGNED_BITS;
	else if (size > 8 || scalar->shift + bits > 8 * size)
		scalar->reason = REASON_SPLIT;
	else
		scalar->kind = 'b';
}

static void add_member(struct scalars *scalars, Dwarf_Die *member, const char *name,
		       const struct path *outer)
{
	struct path path = descend(outer, name, die_member_offset(member));
	Dwarf_Die type;

	if (!die_peeled_type(member, &type))
		scalars->damaged = true;
	else if (dwarf_hasattr(member, DW_AT_bit_size))
		add_bitfield(scalars, member, &type, path);
	else
		add_type(scalars, &type, path);
}

const char *die_member_name(Dwarf_Die *holder, Dwarf_Die *member, char text[SCALAR_NAME_LEN])
{
	/* Of libstdc++ and libc++. An element of a tuple has its number in its holder's name. */
	static const struct {
		const char *holder, *member, *name;
	} known[] = {
		{ "complex<", "_M_value", "" },
		{ "complex<", "__re_", "re" },
		{ "complex<", "__im_", "im" },
		{ "array<", "_M_elems", "" },
		{ "array<", "__elems_", "" },
		{ "_Vector_base<", "_M_impl", "" },
		{ "_Vector_impl", "_M_start", "begin" },
		{ "_Vector_impl", "_M_finish", "end" },
		{ "_Vector_impl", "_M_end_of_storage", "end_of_storage" },
		{ "vector<", "__begin_", "begin" },
		{ "vector<", "__end_", "end" },
		{ "tuple<", "__base_", "" },
		{ "_Head_base<", "_M_head_impl", NULL },
		{ "__tuple_leaf<", "__value_", NULL },
	};
	const char *name = dwarf_tag(member) == DW_TAG_member ? dwarf_diename(member) : NULL;

	if (!name)
		return "";

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (strcmp(name, known[i].member) || !strstarts(die_name(holder), known[i].holder))
			continue;
		scnprintf(text, SCALAR_NAME_LEN, "%d",
			  atoi(die_name(holder) + strlen(known[i].holder)));
		return known[i].name ?: text;
	}
	/* Rust's tuples */
	return strstarts(name, "__") && name[2] && !name[2 + strspn(name + 2, "0123456789")] ?
	       name + 2 : name;
}

/* Is @method the destructor of @class, or a constructor that copies or moves it? */
static bool is_special_method(Dwarf_Die *class, Dwarf_Die *method, bool *doubtful)
{
	const char *name = die_name(method), *own = die_name(class);
	size_t len = strcspn(own, "<");
	Dwarf_Die parameter, type;
	unsigned int nr = 0;

	if (*name == '~')
		return true;
	if (strlen(name) != len || strncmp(name, own, len))
		return false;

	die_for_each_child(method, &parameter) {
		if (dwarf_tag(&parameter) != DW_TAG_formal_parameter ||
		    die_number(&parameter, DW_AT_artificial) || nr++)
			continue;
		if (!die_peeled_type(&parameter, &type) ||
		    dwarf_tag(&type) == DW_TAG_pointer_type ||
		    !die_peeled_type(&type, &type) || strcmp(die_name(&type), own))
			return false;
	}
	/* Further parameters may have defaults, and another class may have the same name. */
	*doubtful = nr > 1 || (nr && type.addr != class->addr);
	return nr;
}

/*
 * Since C++20, a template's special member may have a "requires" clause. GCC lists such a
 * member without that clause, whether or not it holds for this instance of the template.
 */
static bool may_be_constrained(Dwarf_Die *class, Dwarf_Die *method)
{
	Dwarf_Die unit, scopes[MAX_OUTER_SCOPES];
	const char *producer = NULL;
	Dwarf_Attribute attr;

	if (dwarf_diecu(method, &unit, NULL, NULL))
		producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attr));
	if (producer && (strstr(producer, "C++1") || strstr(producer, "C++98")) &&
	    !strstr(producer, "-fconcepts"))
		return false;
	if (strchr(die_name(class), '<'))
		return true;

	for (int i = die_get_outer_scopes(class, scopes) - 1; i >= 0; i--) {
		if (strchr(die_name(&scopes[i]), '<'))
			return true;
	}
	return false;
}

/* Clang says how a class is passed. With GCC, that follows from the methods. */
static enum passing passing_by_method(Dwarf_Die *class, Dwarf_Die *method)
{
	bool doubtful = false;

	if (die_number(class, DW_AT_calling_convention))
		return PASS_BY_VALUE;
	if (die_number(method, DW_AT_virtuality))
		return PASS_BY_ADDRESS;
	if (!is_special_method(class, method, &doubtful) || die_number(method, DW_AT_artificial) ||
	    die_number(method, DW_AT_defaulted) == DW_DEFAULTED_in_class)
		return PASS_BY_VALUE;

	if (doubtful || die_number(method, DW_AT_deleted))
		return PASS_UNKNOWN;
	return may_be_constrained(class, method) ? PASS_MAYBE_BY_ADDRESS : PASS_BY_ADDRESS;
}

static void add_members(struct scalars *scalars, Dwarf_Die *type, struct path path)
{
	Dwarf_Die member, base, tail = { .addr = NULL };
	char name[SCALAR_NAME_LEN];

	scalars->aggregate = true;
	if (die_number(type, DW_AT_calling_convention) == DW_CC_pass_by_reference)
		scalars->passing = PASS_BY_ADDRESS;
	else if (dwarf_hasattr(type, DW_AT_declaration) && scalars->passing < PASS_UNKNOWN)
		scalars->passing = PASS_UNKNOWN;

	die_for_each_child(type, &member) {
		int tag = dwarf_tag(&member);

		if (tag == DW_TAG_subprogram) {
			if (scalars->passing != PASS_BY_ADDRESS)
				scalars->passing =
					max(scalars->passing, passing_by_method(type, &member));
		} else if (tag == DW_TAG_variant_part) {
			add(scalars, path, 0)->reason = REASON_VARIANTS;
		} else if (tag == DW_TAG_inheritance && die_number(&member, DW_AT_virtuality)) {
			add(scalars, path, 0)->reason = REASON_VIRTUAL_BASE;
			scalars->passing = PASS_BY_ADDRESS;
		} else if (tag == DW_TAG_inheritance && !tail.addr &&
			   die_peeled_type(&member, &base) &&
			   strstarts(die_name(&base), "_Tuple_impl<")) {
			/* libstdc++ has the rest of a tuple before its first element. */
			tail = member;
		} else if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
			   !dwarf_hasattr(&member, DW_AT_declaration)) {
			add_member(scalars, &member, die_member_name(type, &member, name), &path);
		}
	}
	if (tail.addr)
		add_member(scalars, &tail, "", &path);
}

static void add_type(struct scalars *scalars, Dwarf_Die *type, struct path path)
{
	scalars->damaged |= path.depth > MAX_TYPE_DEPTH;
	if (scalars->damaged || ++scalars->types_seen > MAX_TYPES_SEEN) {
		scalars->too_many = true;
		return;
	}

	scalars->align = max_t(u64, scalars->align, die_number(type, DW_AT_alignment));
	switch (dwarf_tag(type)) {
	case DW_TAG_array_type:
		return add_array(scalars, type, path);
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return add_members(scalars, type, path);
	case DW_TAG_string_type:
		return add_characters(scalars, type, path);
	default:
		return add_number(scalars, type, path);
	}
}

void scalars__of_type(struct scalars *scalars, Dwarf_Die *type)
{
	memset(scalars, 0, sizeof(*scalars));
	scalars->size = die_type_size(type);
	add_type(scalars, type, (struct path) { .depth = 0 });
}

void scalars__of_member(struct scalars *scalars, Dwarf_Die *member)
{
	memset(scalars, 0, sizeof(*scalars));
	add_member(scalars, member, "", &(struct path) { .depth = 0 });
}

bool scalar__is_float(const struct scalar *scalar)
{
	return scalar->kind == 'f' || scalar->vector || scalar->reason == REASON_LONG_DOUBLE ||
	       scalar->reason == REASON_FLOAT_SIZE;
}

bool scalars__have_float(const struct scalars *scalars)
{
	for (unsigned int i = 0; i < scalars->nr; i++) {
		if (scalar__is_float(&scalars->scalar[i]))
			return true;
	}
	return false;
}
