// SPDX-License-Identifier: GPL-2.0
/* The x86-64 psABI, and the register ABI that Go has had since 1.17. */
#include <dwarf.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/log2.h>

#include "../debug.h"
#include "../dwarf-aux.h"
#include "callers.h"
#include "convention.h"
#include "scalars.h"

/* The registers that are left, and the bytes of stack that are taken. */
struct slots {
	const u8 *general;
	unsigned int nr_general, next_sse, nr_sse;
	u64 stack;
};

#define SLOTS(list, sse) ((struct slots) { list, ARRAY_SIZE(list), DWARF_XMM0, sse, 0 })

static const u8 psabi_arguments[] = { DWARF_DI, DWARF_SI, DWARF_DX, DWARF_CX, 8, 9 };
static const u8 psabi_results[] = { DWARF_AX, DWARF_DX };
static const u8 go_registers[] = { DWARF_AX, DWARF_BX, DWARF_CX, DWARF_DI, DWARF_SI, 8, 9, 10, 11 };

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
	enum { IN_REGISTERS, IN_MEMORY, IN_X87, BY_ADDRESS, WIDE_VECTOR, UNKNOWN } passing;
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
			return (struct classified) { WIDE_VECTOR, .size = scalars.size };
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

static bool assign_psabi(struct location *location, struct probe_function *function,
			 Dwarf_Die *parameter, struct slots *left)
{
	struct classified value = classify(parameter);
	char address[FETCH_LEN];

	if (value.passing == WIDE_VECTOR) {
		location__of_variable(location, parameter, function, function->entry);
		if (location->piece->kind != PIECE_REGISTER)
			return false;
		location->nr = 0;
		return take_register(location, left, true, 0, value.size);
	}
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
	location__drop_unstored(&stored, parameter, function, function->entry);

	for (unsigned int i = 0; i < dwarf.nr; i++) {
		const struct piece *piece = &dwarf.piece[i];
		const char *sp = strstr(piece->base, "%sp");
		/* A slot of the caller's tells of the convention even before it is filled. */
		bool of_caller = !function->by_llvm && function->language != LANG_GO && sp &&
				 (sp == piece->base ? piece->number > 0 : *piece->base == '+');

		/* LLVM may give the slot of a value's address for that of the value. */
		if (function->by_llvm && piece->slot)
			continue;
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

/* ms_abi has XMM0 and XMM1 only for a first or a second parameter that is one float. */
static bool code_rules_out_ms_abi(struct probe_function *function)
{
	u32 used = probe_code__used_from(function->code, function->entry) >> DWARF_XMM0;
	Dwarf_Die child, type;
	u32 position = 1;

	die_for_each_child(&function->die, &child) {
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack ||
		    dwarf_tag(&child) == DW_TAG_unspecified_parameters)
			return false;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		/* The address of a result may move it by one. */
		if (!die_peeled_type(&child, &type) ||
		    die_number(&type, DW_AT_encoding) == DW_ATE_float)
			used &= ~(position | position << 1);
		position <<= 1;
	}
	return used;
}

/* Walk all the parameters. Return false if DWARF contradicts the convention for any of them. */
static bool assign_all(struct probe_function *function, Dwarf_Die *wanted, struct location *found)
{
	bool go = function->language == LANG_GO, in_results = false, confirmed = go, agrees = true;
	struct slots left = go ? SLOTS(go_registers, 15) : SLOTS(psabi_arguments, 8);
	struct location location;
	Dwarf_Die child;

	if (!go && die_peeled_type(&function->die, &child)) {
		struct classified result = classify(&function->die);

		if (result.passing == UNKNOWN || result.passing == WIDE_VECTOR)
			return true;
		/* The address of a result in memory is a hidden first argument. */
		if (result.passing == IN_MEMORY || result.passing == BY_ADDRESS)
			left.general++, left.nr_general--;
	}

	/* So is the dictionary that tells a generic function its types. */
	if (is_generic_go_function(function))
		left.general++, left.nr_general--;

	die_for_each_child(&function->die, &child) {
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			break;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
		    die_compare_name(&child, ".dict"))
			continue;

		if (is_go_result(function, &child) != in_results) {
			u64 stack = roundup(left.stack, 8);

			if (in_results)
				return false;
			in_results = true;
			left = SLOTS(go_registers, 15);
			left.stack = stack;
		}

		if (!(go ? assign_go(&location, &child, &left) :
			   assign_psabi(&location, function, &child, &left)))
			break;
		agrees &= in_results || agrees_with_dwarf(&location, function, &child, &confirmed);
		if (wanted && child.addr == wanted->addr)
			*found = location;
	}
	/* GCC does not mark ms_abi. If DWARF is silent on a parameter, the others must vouch. */
	return agrees && (!wanted || confirmed || function->by_llvm ||
			  dwarf_hasattr(wanted, DW_AT_location) || code_rules_out_ms_abi(function));
}

static bool has_c_arguments(const struct probe_function *function)
{
	return function->language == LANG_C || function->language == LANG_CXX;
}

bool location__of_parameter(struct location *location, struct probe_function *function,
			    Dwarf_Die *parameter)
{
	struct location found = { .nr = 0 };

	if (function->abi != ABI_NORMAL || function->may_lack_arguments ||
	    !(has_c_arguments(function) || function->language == LANG_GO) ||
	    !assign_all(function, parameter, &found) || !found.nr)
		return false;

	*location = found;
	return true;
}

/* The registers for arguments that @location uses, as bits in the order in which they are taken */
static unsigned int argument_registers(const struct location *location, bool sse, u64 written)
{
	unsigned int nr = sse ? 8 : ARRAY_SIZE(psabi_arguments), used = 0;

	for (const struct piece *p = location->piece; p < location->piece + location->nr; p++) {
		for (unsigned int i = 0; p->kind != PIECE_NONE && i < nr; i++) {
			unsigned int dwarf_nr = sse ? DWARF_XMM0 + i : psabi_arguments[i];

			if (piece__is_in(p, BIT(dwarf_nr) & ~written))
				used |= BIT(i);
		}
	}
	return used;
}

static bool is_one_number(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_base_type && die_type_size(type) <= 8;
}

/* LLVM may drop or split a function's arguments, but keeps their order and skips no register. */
static bool is_out_of_order(unsigned int own, bool sse, struct probe_function *function,
			    Dwarf_Die *parameter, u64 address, u64 written)
{
	struct location location;
	Dwarf_Die child, type;
	bool is_later = false;
	/* The address of a result may come first, and so does what a Rust closure has captured. */
	bool may_skip = (die_peeled_type(&function->die, &type) && !is_one_number(&type)) ||
			*die_name(&function->die) == '{';
	int nr_earlier = 0;

	die_for_each_child(&function->die, &child) {
		unsigned int other;

		if (child.addr == parameter->addr) {
			if (!may_skip && ffs(own) - 1 > nr_earlier)
				return true;
			is_later = true;
			continue;
		}
		may_skip |= dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;

		location__of_variable(&location, &child, function, address);
		other = argument_registers(&location, sse, written);
		if (other && (is_later ? ffs(other) <= fls(own) : fls(other) >= ffs(own)))
			return true;
		may_skip |= !die_peeled_type(&child, &type) || !is_one_number(&type);
		nr_earlier++;
	}
	return false;
}

bool location__is_not_as_passed(const struct location *location, struct probe_function *function,
				Dwarf_Die *parameter, u64 address, u64 written)
{
	struct location rule = { .nr = 0 };

	if (function->abi != ABI_NORMAL)
		return false;
	if (!function->may_lack_arguments && has_c_arguments(function))
		assign_all(function, parameter, &rule);

	for (int sse = 0; !rule.nr && sse < 2; sse++) {
		unsigned int own = argument_registers(location, sse, written);

		if (own && is_out_of_order(own, sse, function, parameter, address, written))
			return true;
	}
	for (const struct piece *p = location->piece; rule.nr && p < location->piece + location->nr;
	     p++) {
		if (!p->slot && !piece__is_in(p, written | BIT(DWARF_SP)) &&
		    !pieces_agree(p, location__piece_at(&rule, p->start), p->start))
			return true;
	}
	return false;
}

static u32 registers_of(const struct slots *left)
{
	return (BIT(left->general - psabi_results) - 1) |
	       (BIT(left->next_sse) - BIT(DWARF_XMM0));
}

/* Return the registers that it takes, or 0. */
static u32 result_in_eightbytes(struct location *location, const struct classified *value)
{
	struct slots left = SLOTS(psabi_results, 2);

	return value->passing == IN_REGISTERS && take_eightbytes(location, value, &left) ?
	       registers_of(&left) : 0;
}

static bool result_is_same_in_ms_abi(const struct classified *value, Dwarf_Die *type)
{
	bool fits_a_register = value->size <= 8 && is_power_of_2(value->size);

	if (value->passing != IN_REGISTERS)
		return value->passing == BY_ADDRESS || !fits_a_register;
	return fits_a_register &&
	       (value->eightbyte[0] == INTEGER || die_number(type, DW_AT_encoding) == DW_ATE_float);
}

static enum probe_reason locate_psabi_result(struct location *location, Dwarf_Die *type,
					     struct probe_function *function)
{
	struct classified value = classify(&function->die);
	u32 registers = result_in_eightbytes(location, &value);
	struct callers callers;
	bool known, used;

	if (value.passing == IN_X87)
		return REASON_X87_REGISTER;
	if (value.passing == IN_MEMORY || value.passing == BY_ADDRESS)
		location__memory(location, "%ax", 0);
	else if (!registers)
		return REASON_TYPE_ABI;

	known = function->language == LANG_FORTRAN || result_is_same_in_ms_abi(&value, type) ||
		(function->abi == ABI_NORMAL && assign_all(function, NULL, NULL));
	if (known && !function->may_lack_result)
		return REASON_NONE;

	callers = probe_function__callers(function);
	used = registers && (callers.registers & registers) == registers;
	/* ms_abi returns all else through AX. */
	if (!known && (!used || registers == BIT(DWARF_AX)))
		return REASON_OWN_ABI;
	return used || callers.address_is_taken || (!registers && callers.returns_address) ?
	       REASON_NONE : REASON_UNUSED;
}

/*
 * Rust promises no convention. A lone number has nowhere else to go, nor has a large
 * value. A small one is returned as C would, as a pair of numbers, or as one or two
 * words, and only the registers that its callers use can tell which.
 */
static enum probe_reason locate_rust_result(struct location *location, Dwarf_Die *type,
					    struct probe_function *function)
{
	struct classified value = classify(&function->die);
	struct callers callers = probe_function__callers(function);
	bool is_there = !function->may_lack_result || callers.address_is_taken;
	struct slots left = SLOTS(psabi_results, 2);
	u32 registers = result_in_eightbytes(location, &value);
	struct scalars scalars;
	struct scalar *s = scalars.scalar;

	scalars__of_type(&scalars, type);
	if (scalars.nr == 1 && !scalars.aggregate && !s->count && s->kind)
		return is_there || callers.registers & registers ? REASON_NONE : REASON_UNUSED;

	for (unsigned int i = 0; i < scalars.nr; i++) {
		if (!s[i].kind)
			return REASON_OWN_ABI;
	}
	/* What has a greater alignment may be a vector. */
	if (value.passing == IN_MEMORY && scalars.size > 16 && scalars.align <= 8) {
		location__memory(location, "%ax", 0);
		return is_there || callers.returns_address ? REASON_NONE : REASON_OWN_ABI;
	}
	if (!registers)
		return REASON_OWN_ABI;

	if (scalars.nr == 2 && !s[0].count && !s[1].count) {
		struct scalar *low = &s[s[1].offset < s[0].offset], *high = &s[low == s];

		location->nr = 0;
		take_register(location, &left, low->kind == 'f', low->offset, low->size);
		take_register(location, &left, high->kind == 'f', high->offset, high->size);
		if (low->offset != high->offset && callers.registers == registers_of(&left))
			return REASON_NONE;
		/* One register may be what is left of a pair. */
		if (scalars.size <= 8)
			return REASON_OWN_ABI;
	} else if (callers.registers == registers) {
		return REASON_NONE;
	}

	value.eightbyte[0] = INTEGER;
	value.eightbyte[1] = scalars.size > 8 ? INTEGER : NO_CLASS;
	return callers.registers == result_in_eightbytes(location, &value) ? REASON_NONE :
	       REASON_OWN_ABI;
}

void location__of_result(struct location *location, struct probe_function *function)
{
	enum probe_reason reason = REASON_OWN_ABI;
	Dwarf_Die type;

	if (!die_peeled_type(&function->die, &type))
		reason = REASON_VOID;
	else if (function->abi == ABI_UNKNOWN)
		reason = REASON_OWN_ABI;
	else if (function->language == LANG_RUST && function->abi == ABI_NORMAL)
		reason = locate_rust_result(location, &type, function);
	else if (has_c_arguments(function) ||
		 (function->language == LANG_FORTRAN && !function->by_llvm &&
		  dwarf_tag(&type) != DW_TAG_array_type && dwarf_tag(&type) != DW_TAG_string_type))
		reason = locate_psabi_result(location, &type, function);

	if (reason)
		location__none(location, reason);
}
