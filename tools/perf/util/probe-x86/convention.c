// SPDX-License-Identifier: GPL-2.0
/* The x86-64 psABI, and the register ABI that Go has had since 1.17. */
#include <dwarf.h>
#include <string.h>
#include <linux/kernel.h>

#include "../debug.h"
#include "../dwarf-aux.h"
#include "convention.h"
#include "scalars.h"

/* DWARF's numbers */
enum { AX, DX, CX, BX, SI, DI, R8 = 8, R9, R10, R11, XMM0 = 17 };

/* The registers that are left, and the bytes of stack that are taken. */
struct slots {
	const u8 *general;
	unsigned int nr_general, next_sse, nr_sse;
	u64 stack;
};

#define SLOTS(list, sse) ((struct slots) { list, ARRAY_SIZE(list), XMM0, sse, 0 })

static const u8 psabi_arguments[] = { DI, SI, DX, CX, R8, R9 };
static const u8 psabi_results[] = { AX, DX };
static const u8 go_registers[] = { AX, BX, CX, DI, SI, R8, R9, R10, R11 };

static bool take_register(struct location *location, struct slots *left, bool sse, u64 start,
			  u64 size)
{
	struct piece *piece = &location->piece[location->nr];

	if (sse ? !left->nr_sse-- : !left->nr_general--)
		return false;

	*piece = (struct piece) { .start = start, .size = size };
	piece__set_register(piece, sse ? left->next_sse++ : *left->general++);
	location->nr++;
	return true;
}

static void take_stack(struct location *location, struct slots *left, u64 size, unsigned int align)
{
	left->stack = roundup(left->stack, align ?: 1);
	/* Above the return address */
	location__memory(location, "%sp", 8 + left->stack);
	left->stack += size;
}

/* A greater class wins where two meet in an eightbyte. */
enum class { NO_CLASS, SSE_UPPER, SSE, INTEGER };

struct classified {
	enum { IN_REGISTERS, IN_MEMORY, IN_X87, BY_ADDRESS, UNKNOWN } passing;
	enum class eightbyte[2];
	u64 size;
	unsigned int align;
};

static struct classified classify(Dwarf_Die *die)
{
	struct classified result = { .passing = UNKNOWN };
	struct scalars scalars;
	Dwarf_Die type;

	if (!die_peeled_type(die, &type))
		return result;

	scalars__of_type(&scalars, &type);
	result.size = scalars.size;
	result.align = max(scalars.align, 8U);
	if (scalars.passing == PASS_BY_ADDRESS)
		return (struct classified) { BY_ADDRESS, { INTEGER }, 8, 8 };
	/* A wide vector is in a register only if the function was compiled with AVX. */
	for (const struct scalar *s = scalars.scalar; s < scalars.scalar + scalars.nr; s++) {
		if (scalars.size > 16 && s->vector && s->size * s->count == scalars.size)
			return result;
	}
	if (scalars.passing || scalars.damaged || !scalars.size)
		return result;

	result.passing = scalars.size > 16 ? IN_MEMORY : IN_REGISTERS;
	if (scalars.scalar->reason == REASON_LONG_DOUBLE && !scalars.has_array &&
	    (scalars.nr == 1 || dwarf_tag(&type) == DW_TAG_base_type))
		result.passing = IN_X87;

	for (unsigned int i = 0; i < scalars.nr && result.passing == IN_REGISTERS; i++) {
		const struct scalar *scalar = &scalars.scalar[i];
		u64 size = scalar->size * (scalar->count ?: 1);
		bool whole = size == 16 && (scalar->vector || scalar->reason == REASON_FLOAT_SIZE);

		if (!size || scalar->offset + size > 16 || (scalar->vector && size < 8))
			result.passing = UNKNOWN;
		else if (scalar->reason == REASON_LONG_DOUBLE || scalar->offset % scalar->size)
			result.passing = IN_MEMORY;

		for (u64 at = scalar->offset / 8; at < 2 && 8 * at < scalar->offset + size; at++) {
			enum class class = !scalar__is_float(scalar) ? INTEGER :
					   whole && at ? SSE_UPPER : SSE;

			result.eightbyte[at] = max(result.eightbyte[at], class);
		}
	}
	if (result.eightbyte[1] == SSE_UPPER && result.eightbyte[0] != SSE)
		result.eightbyte[1] = SSE;
	return result;
}

/* A value gets all its registers or none. */
static bool take_eightbytes(struct location *location, const struct classified *value,
			    struct slots *left)
{
	struct slots next = *left;

	*location = (struct location) { .nr = 0 };
	for (unsigned int i = 0; i < 2; i++) {
		if (value->eightbyte[i] == SSE_UPPER)
			location->piece->size = 16;
		else if (value->eightbyte[i] != NO_CLASS &&
			 !take_register(location, &next, value->eightbyte[i] == SSE, 8 * i, 8))
			return false;
	}
	*left = next;
	return true;
}

static bool assign_psabi(struct location *location, Dwarf_Die *parameter, struct slots *left)
{
	struct classified value = classify(parameter);
	char address[FETCH_LEN];

	if (value.passing == UNKNOWN)
		return false;
	if (value.passing == IN_MEMORY || value.passing == IN_X87 ||
	    !take_eightbytes(location, &value, left))
		take_stack(location, left, value.size, value.align);

	if (value.passing == BY_ADDRESS) {
		strcpy(address, location->piece->base);
		if (location->piece->kind == PIECE_MEMORY)
			piece__format_memory(location->piece, 0, address);
		location__memory(location, address, 0);
	}
	return true;
}

/* Each scalar gets a register of its own, or else the whole value goes on the stack. */
static bool assign_go(struct location *location, Dwarf_Die *parameter, struct slots *left)
{
	struct slots next = *left;
	struct scalars scalars;
	Dwarf_Die type;
	bool fits;

	if (!die_peeled_type(parameter, &type))
		return false;

	scalars__of_type(&scalars, &type);
	if (scalars.damaged || !scalars.size)
		return false;

	*location = (struct location) { .nr = 0 };
	fits = !scalars.has_array && !scalars.too_many;
	for (struct scalar *s = scalars.scalar; fits && s < scalars.scalar + scalars.nr; s++)
		fits = take_register(location, &next, s->kind == 'f', s->offset, s->size);

	if (fits)
		*left = next;
	else
		take_stack(location, left, scalars.size, scalars.align);
	return true;
}

bool is_go_result(const struct probe_function *function, Dwarf_Die *parameter)
{
	return function->language == LANG_GO && die_number(parameter, DW_AT_variable_parameter);
}

bool is_promoted_float(struct probe_function *function, Dwarf_Die *parameter)
{
	Dwarf_Die type;

	return function->language == LANG_C && !die_number(&function->die, DW_AT_prototyped) &&
	       die_peeled_type(parameter, &type) && die_type_size(&type) == 4 &&
	       die_number(&type, DW_AT_encoding) == DW_ATE_float;
}

/* Can the byte at @offset be in both pieces? */
static bool pieces_agree(const struct piece *dwarf, const struct piece *rule, u64 offset)
{
	/* DWARF may count padding to a piece, or give a constant. */
	if (!rule || dwarf->kind == PIECE_NONE || dwarf->kind == PIECE_CONSTANT)
		return true;
	return dwarf->kind == rule->kind && !strcmp(dwarf->base, rule->base) &&
	       (dwarf->kind == PIECE_REGISTER ||
		dwarf->number == (s64)(rule->number + offset - rule->start));
}

/* Go's pieces leave out padding, so only their registers can be compared, and not their offsets. */
static bool go_piece_agrees(const struct piece *dwarf, const struct location *rule)
{
	for (unsigned int i = 0; i < rule->nr; i++) {
		if (dwarf->kind == rule->piece[i].kind && !strcmp(dwarf->base, rule->piece[i].base))
			return dwarf->start || dwarf->number == rule->piece[i].number;
	}
	return false;
}

/* @confirmed is set by a location that an ms_abi function would not have. */
static bool agrees_with_dwarf(const struct location *rule, struct probe_function *function,
			      Dwarf_Die *parameter, bool *confirmed)
{
	struct location dwarf, stored;

	location__of_variable(&dwarf, parameter, function, function->entry);
	stored = dwarf;
	location__drop_unstored(&stored, function);

	for (unsigned int i = 0; i < dwarf.nr; i++) {
		const struct piece *piece = &dwarf.piece[i];
		const char *sp = strstr(piece->base, "%sp");
		/* A slot of the caller's tells of the convention even before it is filled. */
		bool of_caller = !function->by_llvm && function->language != LANG_GO && sp &&
				 (sp == piece->base ? piece->number > 0 : *piece->base == '+');

		if ((stored.piece[i].kind != PIECE_NONE || of_caller) &&
		    !(function->language == LANG_GO ? go_piece_agrees(piece, rule) :
		      pieces_agree(piece, location__piece_at(rule, piece->start), piece->start))) {
			pr_debug("DWARF has %s where the calling convention does not.\n",
				 die_name(parameter));
			return false;
		}
		*confirmed |= stored.piece[i].kind != PIECE_NONE &&
			      (strstr(piece->base, "%di") || strstr(piece->base, "%si") ||
			       (i && strstr(piece->base, "%xmm")));
	}
	return true;
}

/* Walk all the parameters. Return false if DWARF contradicts the convention for any of them. */
static bool assign_all(struct probe_function *function, Dwarf_Die *wanted, struct location *found)
{
	bool go = function->language == LANG_GO, in_results = false, confirmed = go;
	struct slots left = go ? SLOTS(go_registers, 15) : SLOTS(psabi_arguments, 8);
	struct location location;
	Dwarf_Die child;

	if (!go && die_peeled_type(&function->die, &child)) {
		struct classified result = classify(&function->die);

		if (result.passing == UNKNOWN)
			return true;
		/* The address of a result in memory is a hidden first argument. */
		if (result.passing == IN_MEMORY || result.passing == BY_ADDRESS)
			left.general++, left.nr_general--;
	}

	die_for_each_child(&function->die, &child) {
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			break;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;

		if (is_go_result(function, &child) != in_results) {
			u64 stack = roundup(left.stack, 8);

			if (in_results)
				return false;
			in_results = true;
			left = SLOTS(go_registers, 15);
			left.stack = stack;
		}

		if (!(go ? assign_go : assign_psabi)(&location, &child, &left))
			break;
		if (!in_results && !agrees_with_dwarf(&location, function, &child, &confirmed))
			return false;
		if (wanted && child.addr == wanted->addr)
			*found = location;
	}
	/* GCC does not mark ms_abi. If DWARF is silent on a parameter, the others must vouch. */
	return !wanted || confirmed || function->by_llvm || dwarf_hasattr(wanted, DW_AT_location);
}

static bool has_c_arguments(const struct probe_function *function)
{
	return function->language == LANG_C || function->language == LANG_CXX;
}

bool location__of_parameter(struct location *location, struct probe_function *function,
			    Dwarf_Die *parameter)
{
	struct location found = { .nr = 0 };

	if (!function->keeps_convention ||
	    !(has_c_arguments(function) || function->language == LANG_GO) ||
	    !assign_all(function, parameter, &found) || !found.nr)
		return false;

	*location = found;
	return true;
}

static bool result_is_conventional(struct probe_function *function, Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	if (!function->keeps_convention)
		return false;
	/* Rust promises no convention, but a lone number has nowhere else to go. */
	if (function->language == LANG_RUST)
		return (tag == DW_TAG_base_type || tag == DW_TAG_pointer_type) &&
		       die_type_size(type) <= 8;
	if (function->language == LANG_FORTRAN)
		return !function->by_llvm && tag != DW_TAG_array_type && tag != DW_TAG_string_type;
	return has_c_arguments(function) && assign_all(function, NULL, NULL);
}

void location__of_result(struct location *location, struct probe_function *function)
{
	struct slots left = SLOTS(psabi_results, 2);
	struct classified value = classify(&function->die);
	Dwarf_Die type;

	if (!die_peeled_type(&function->die, &type))
		location__none(location, REASON_VOID);
	else if (!result_is_conventional(function, &type))
		location__none(location, REASON_OWN_ABI);
	else if (value.passing == IN_MEMORY || value.passing == BY_ADDRESS)
		location__memory(location, "%ax", 0);
	else if (value.passing == IN_X87)
		location__none(location, REASON_X87_REGISTER);
	else if (value.passing == UNKNOWN || !take_eightbytes(location, &value, &left))
		location__none(location, REASON_TYPE_ABI);
}
