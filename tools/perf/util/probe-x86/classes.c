// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "classes.h"
#include "scalars.h"

static bool has_wide_vector(const struct scalars *scalars)
{
	for (const struct scalar *s = scalars->scalar; s < scalars->scalar + scalars->nr; s++) {
		if (scalars->size > 16 && s->vector && s->size * s->count == scalars->size)
			return true;
	}
	return false;
}

static void classify_eightbytes(struct classified *value, const struct scalars *scalars,
				bool by_gcc)
{
	u32 uncovered = GENMASK(scalars->size - 1, 0);

	for (unsigned int i = 0; i < scalars->nr && value->passing == IN_REGISTERS; i++) {
		const struct scalar *scalar = &scalars->scalar[i];
		u64 size = scalar->size * (scalar->count ?: 1);
		bool is_whole = size == 16 &&
				(scalar->vector || scalar->reason == REASON_FLOAT_SIZE);

		if (!size || scalar->offset + size > 16 || (scalar->vector && size < 8)) {
			value->passing = PASSING_UNKNOWN;
			return;
		}
		if (scalar->reason == REASON_LONG_DOUBLE || scalar->offset % scalar->size)
			value->passing = IN_MEMORY;

		uncovered &= ~GENMASK(scalar->offset + size - 1, scalar->offset);
		for (u64 at = scalar->offset / 8; 8 * at < scalar->offset + size; at++) {
			enum abi_class class = CLASS_INTEGER;

			if (scalar__is_float(scalar))
				class = is_whole && at ? CLASS_SSE_UPPER : CLASS_SSE;
			value->eightbyte[at] = max(value->eightbyte[at], class);
		}
	}

	if (value->eightbyte[1] == CLASS_SSE_UPPER && value->eightbyte[0] != CLASS_SSE)
		value->eightbyte[1] = CLASS_SSE;
	for (int at = 0; by_gcc && value->passing == IN_REGISTERS && at < 2; at++) {
		if (value->eightbyte[at] != CLASS_INTEGER && (uncovered >> 8 * at & 0xff))
			value->has_hole = true;
	}
}

struct classified classify(Dwarf_Die *die, const struct probe_function *function)
{
	struct classified value = { .passing = PASSING_UNKNOWN };
	struct scalars scalars;
	Dwarf_Die type;

	if (!die_peeled_type(die, &type))
		return value;

	scalars__of_type(&scalars, &type);
	if (scalars.passing == PASS_BY_ADDRESS)
		return CLASSIFIED_BY_ADDRESS;

	value.size = scalars.size;
	value.align = max(scalars.align, 8U);
	value.may_be_by_address = scalars.passing == PASS_MAYBE_BY_ADDRESS;
	/* A wide vector is in a register only if the function was compiled with AVX. */
	if (has_wide_vector(&scalars))
		value.passing = WIDE_VECTOR;
	else if (scalars.passing == PASS_UNKNOWN || scalars.damaged || !scalars.size)
		value.passing = PASSING_UNKNOWN;
	else if (scalars.scalar->reason == REASON_LONG_DOUBLE && !scalars.has_array &&
		 (scalars.nr == 1 || dwarf_tag(&type) == DW_TAG_base_type))
		value.passing = IN_X87;
	else
		value.passing = scalars.size > 16 ? IN_MEMORY : IN_REGISTERS;

	if (value.passing == IN_REGISTERS) {
		classify_eightbytes(&value, &scalars,
				    !function->by_llvm && probe_function__is_c_or_cxx(function));
	}
	return value;
}

bool slots__take_register(struct slots *left, struct location *location, bool sse, u64 start,
			  u64 size)
{
	struct piece *piece = &location->piece[location->nr];
	unsigned int *count = sse ? &left->nr_sse : &left->nr_general;

	if (!*count)
		return false;

	--*count;
	*piece = (struct piece) { .start = start, .size = size };
	piece__set_register(piece, sse ? left->next_sse++ : *left->general++);
	location->nr++;
	return true;
}

bool slots__take_eightbytes(struct slots *left, struct location *location,
			    const struct classified *value)
{
	struct slots next = *left;

	*location = (struct location) { .nr = 0 };
	for (unsigned int i = 0; i < 2; i++) {
		enum abi_class class = value->eightbyte[i];

		if (class == CLASS_SSE_UPPER)
			location->piece->size = 16;
		else if (class != CLASS_NONE &&
			 !slots__take_register(&next, location, class == CLASS_SSE, 8 * i, 8))
			return false;
	}
	*left = next;
	return true;
}

void slots__take_stack(struct slots *left, struct location *location, u64 size, unsigned int align)
{
	left->stack = roundup(left->stack, align ?: 1);
	/* The arguments are above the return address. */
	location__memory(location, route__of_register(X86_SP), 8 + left->stack);
	left->stack += size;
}
