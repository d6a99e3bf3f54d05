// SPDX-License-Identifier: GPL-2.0
/*
 * The places that the x86-64 psABI gives to arguments and results. DWARF has
 * none for a result, and for an argument often one that the prologue fills.
 */
#include <dwarf.h>
#include <string.h>
#include <linux/kernel.h>

#include "../dwarf-aux.h"
#include "leaves.h"
#include "place.h"

/* DWARF's numbers */
enum { AX, DX, CX, BX, SI, DI, R8 = 8, R9, XMM0 = 17 };

#define NR_SSE_ARGUMENTS	8

/* A greater class wins where two meet in an eightbyte. */
enum class { NO_CLASS, SSE_UPPER, SSE, INTEGER };
enum passing { IN_REGISTERS, IN_MEMORY, IN_X87, UNKNOWN };

struct classified {
	enum passing passing;
	enum class eightbyte[2];
	u64 size;
	unsigned int align;
};

static struct classified classify(Dwarf_Die *die)
{
	struct classified result = { .passing = UNKNOWN };
	struct leaves leaves;
	Dwarf_Die type;

	if (!die_get_real_type(die, &type))
		return result;

	leaves__of_type(&leaves, &type);
	result.size = leaves.size;
	result.align = leaves.align;
	/* A wide vector is in a register only if the function was compiled with AVX. */
	if (leaves.is_class || !leaves.size ||
	    (leaves.size > 16 && leaves.nr == 1 && leaves.leaf->vector))
		return result;

	result.passing = leaves.size > 16 ? IN_MEMORY : IN_REGISTERS;
	if (leaves.leaf->x87 && (leaves.nr == 1 || dwarf_tag(&type) == DW_TAG_base_type))
		result.passing = IN_X87;

	for (unsigned int i = 0; i < leaves.nr && result.passing == IN_REGISTERS; i++) {
		const struct leaf *leaf = &leaves.leaf[i];
		u64 size = leaf->size * (leaf->count ?: 1);
		bool sse = leaf->kind == 'f' || leaf->other_float || leaf->vector;
		bool whole = size == 16 && (leaf->vector || leaf->other_float);

		if (!size || leaf->offset + size > 16 || (leaf->vector && size < 8))
			result.passing = UNKNOWN;
		else if (leaf->x87 || leaf->offset % leaf->size)
			result.passing = IN_MEMORY;

		for (u64 at = leaf->offset / 8; at < 2 && 8 * at < leaf->offset + size; at++) {
			enum class class = !sse ? INTEGER : whole && at ? SSE_UPPER : SSE;

			result.eightbyte[at] = max(result.eightbyte[at], class);
		}
	}
	if (result.eightbyte[1] == SSE_UPPER && result.eightbyte[0] != SSE)
		result.eightbyte[1] = SSE;
	return result;
}

/* The registers that are left. */
struct registers {
	const u8 *general;
	unsigned int nr_general, next_sse, nr_sse;
};

/* A value gets all its registers or none. */
static bool assign(struct place *place, const struct classified *value, struct registers *left)
{
	struct registers next = *left;

	*place = (struct place) { .nr = 0 };
	for (unsigned int i = 0; i < 2; i++) {
		struct piece *piece = &place->piece[place->nr];

		if (value->eightbyte[i] == SSE_UPPER) {
			piece[-1].size = 16;
		} else if (value->eightbyte[i] != NO_CLASS) {
			if (value->eightbyte[i] == SSE ? !next.nr_sse-- : !next.nr_general--)
				return false;

			*piece = (struct piece) { .start = 8 * i, .size = 8 };
			piece__set_register(piece, value->eightbyte[i] == SSE ? next.next_sse++ :
									       *next.general++);
			place->nr++;
		}
	}
	*left = next;
	return true;
}

/* A compiler is free to change how a static function, or a clone, is called. */
static bool follows_psabi(Dwarf_Die *function)
{
	Dwarf_Attribute attr;
	Dwarf_Word convention;

	if (!dwarf_formudata(dwarf_attr_integrate(function, DW_AT_calling_convention, &attr),
			     &convention) && convention != DW_CC_normal)
		return false;

	return dwarf_hasattr_integrate(function, DW_AT_external) &&
	       !dwarf_hasattr(function, DW_AT_abstract_origin);
}

bool place__of_parameter(struct place *place, Dwarf_Die *function, const char *name)
{
	static const u8 general[] = { DI, SI, DX, CX, R8, R9 };
	struct registers left = { general, ARRAY_SIZE(general), XMM0, NR_SSE_ARGUMENTS };
	struct place found;
	Dwarf_Die child;
	u64 stack = 0;

	if (!follows_psabi(function))
		return false;

	if (dwarf_hasattr_integrate(function, DW_AT_type)) {
		enum passing result = classify(function).passing;

		if (result == UNKNOWN)
			return false;
		/* The address of a result in memory is a hidden first argument. */
		left.general += result == IN_MEMORY;
		left.nr_general -= result == IN_MEMORY;
	}

	for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child)) {
		struct classified value;

		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;

		value = classify(&child);
		if (value.passing == UNKNOWN)
			return false;
		if (value.passing != IN_REGISTERS || !assign(&found, &value, &left)) {
			stack = roundup(stack, max(value.align, 8U));
			/* Above the return address */
			place__memory(&found, "%sp", 8 + stack);
			stack += value.size;
		}
		if (die_compare_name(&child, name)) {
			*place = found;
			return true;
		}
	}
	return false;
}

void place__of_result(struct place *place, Dwarf_Die *function)
{
	static const u8 general[] = { AX, DX };
	struct registers left = { general, ARRAY_SIZE(general), XMM0, 2 };
	struct classified value = classify(function);

	if (value.passing == IN_MEMORY)
		place__memory(place, "%ax", 0);
	else if (value.passing == IN_X87)
		place__none(place, "it is in an x87 register, and those are not read");
	else if (value.passing == UNKNOWN || !assign(place, &value, &left))
		place__none(place, "DWARF does not tell how its type is returned; name the register, as in %ymm0:f32[8]");
}
