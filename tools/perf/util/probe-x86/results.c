// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/log2.h>

#include "callers.h"
#include "convention.h"
#include "results.h"
#include "scalars.h"

#define SSE_RESULTS	(BIT(X86_XMM0) | BIT(X86_XMM0 + 1))

static const u8 psabi_results[] = { X86_AX, X86_DX };

/* The registers that have been taken from the slots of a result */
static u64 taken_registers(const struct slots *left)
{
	return (BIT(left->general - psabi_results) - 1) | (BIT(left->next_sse) - BIT(X86_XMM0));
}

/* Return the registers that @value takes, or 0. */
static u64 put_in_eightbytes(struct location *location, const struct classified *value)
{
	struct slots left = SLOTS(psabi_results, 2);

	if (value->passing != IN_REGISTERS || !slots__take_eightbytes(&left, location, value))
		return 0;
	return taken_registers(&left);
}

static bool is_same_in_ms_abi(const struct classified *value, Dwarf_Die *type)
{
	bool fits_a_register = value->size <= 8 && is_power_of_2(value->size);

	if (value->passing != IN_REGISTERS)
		return value->passing == BY_ADDRESS || !fits_a_register;
	return fits_a_register && (value->eightbyte[0] == CLASS_INTEGER ||
				   die_number(type, DW_AT_encoding) == DW_ATE_float);
}

/*
 * GCC does not mark ms_abi, and floats are passed alike in both conventions. So look for a result
 * in AX, or for its address in CX, in a function that takes nothing in DI or SI.
 */
static bool looks_like_ms_abi(struct probe_function *function, u64 registers)
{
	u64 used = probe_target__used_from(function->target, function->entry,
					   BIT(X86_DI) | BIT(X86_SI) | BIT(X86_CX));

	if (function->by_llvm || (used & ~BIT(X86_CX)))
		return false;
	return used || (!(registers & BIT(X86_AX)) && probe_function__callers(function).fills_ax);
}

/*
 * A hole in @value may be an unnamed bit-field, which would move its eightbyte from the last
 * vector register to the next general one. See which of those two the code shows to be in use.
 */
static bool settle_hole(struct classified *value, const struct callers *callers)
{
	struct location unused;
	u64 registers = put_in_eightbytes(&unused, value);
	u64 last_sse = registers & SSE_RESULTS ? BIT_ULL(__fls(registers)) : 0;
	u64 next_general = registers & BIT(X86_AX) ? BIT(X86_DX) : BIT(X86_AX);
	bool has_empty = value->size > 8 && !(value->eightbyte[0] && value->eightbyte[1]);

	if (!(callers->may_write & next_general) || (!has_empty && (callers->registers & last_sse)))
		return true;

	/* Of two eightbytes, either one could have the bit-field. */
	value->eightbyte[0] = CLASS_INTEGER;
	return value->size <= 8 && callers->registers == BIT(X86_AX);
}

static enum probe_reason locate_psabi_result(struct location *location, Dwarf_Die *type,
					     struct probe_function *function)
{
	struct classified value = probe_function__classify_result(function);
	struct callers callers;
	bool is_known, is_used;
	u64 registers;

	if (value.passing == IN_X87)
		return REASON_X87_REGISTER;
	if (value.has_hole) {
		callers = probe_function__callers(function);
		if (!settle_hole(&value, &callers))
			return REASON_TYPE_ABI;
	}

	registers = put_in_eightbytes(location, &value);
	if (value.passing == IN_MEMORY || value.passing == BY_ADDRESS)
		location__memory(location, route__of_register(X86_AX), 0);
	else if (!registers)
		return REASON_TYPE_ABI;

	is_known = function->language == LANG_FORTRAN || is_same_in_ms_abi(&value, type) ||
		   (function->abi == ABI_NORMAL && probe_function__agrees_with_psabi(function) &&
		    !looks_like_ms_abi(function, registers));
	if (is_known && !function->may_lack_result)
		return REASON_NONE;

	callers = probe_function__callers(function);
	is_used = registers && (callers.registers & registers) == registers;
	/*
	 * If the convention is uncertain, callers must be seen to use all the psABI's result
	 * registers. AX alone proves nothing, as ms_abi returns this value or its address in AX
	 * too.
	 */
	if (!is_known && (!is_used || registers == BIT(X86_AX)))
		return REASON_OWN_ABI;
	if (is_used || callers.address_is_taken || (!registers && callers.returns_address))
		return REASON_NONE;
	return REASON_UNUSED;
}

/* Put a pair of numbers into a register each, and return those registers. */
static u64 put_in_pair(struct location *location, const struct scalar pair[2])
{
	const struct scalar *low = &pair[pair[1].offset < pair[0].offset],
			    *high = &pair[low == pair];
	struct slots left = SLOTS(psabi_results, 2);

	location->nr = 0;
	slots__take_register(&left, location, low->kind == 'f', low->offset, low->size);
	slots__take_register(&left, location, high->kind == 'f', high->offset, high->size);
	return taken_registers(&left);
}

/*
 * Rust promises no convention. A lone number has nowhere else to go, nor has a large
 * value. A small one is returned as C would, as a pair of numbers, or as one or two
 * words. Only the registers that its callers use can tell which.
 */
static enum probe_reason locate_rust_result(struct location *location, Dwarf_Die *type,
					    struct probe_function *function)
{
	struct classified value = classify(&function->die, function);
	struct callers callers = probe_function__callers(function);
	bool is_there = !function->may_lack_result || callers.address_is_taken;
	u64 registers = put_in_eightbytes(location, &value);
	struct scalars scalars;
	struct scalar *s = scalars.scalar;

	scalars__of_type(&scalars, type);
	if (scalars.nr == 1 && !scalars.aggregate && !s->count && s->kind)
		return is_there || callers.registers & registers ? REASON_NONE : REASON_UNUSED;

	for (unsigned int i = 0; i < scalars.nr; i++) {
		if (!s[i].kind)
			return REASON_OWN_ABI;
	}
	/* A value with a greater alignment may be a vector. */
	if (value.passing == IN_MEMORY && scalars.size > 16 && scalars.align <= 8) {
		location__memory(location, route__of_register(X86_AX), 0);
		return is_there || callers.returns_address ? REASON_NONE : REASON_OWN_ABI;
	}
	if (!registers)
		return REASON_OWN_ABI;

	if (scalars.nr == 2 && !s[0].count && !s[1].count) {
		if (callers.registers == put_in_pair(location, s) && s[0].offset != s[1].offset)
			return REASON_NONE;
		/* One register in use may be half of a pair, or the whole value as one word. */
		if (scalars.size <= 8)
			return REASON_OWN_ABI;
	} else if (callers.registers == registers) {
		return REASON_NONE;
	}

	value.eightbyte[0] = CLASS_INTEGER;
	value.eightbyte[1] = scalars.size > 8 ? CLASS_INTEGER : CLASS_NONE;
	return callers.registers == put_in_eightbytes(location, &value) ? REASON_NONE :
									  REASON_OWN_ABI;
}

static bool returns_by_psabi(const struct probe_function *function, Dwarf_Die *type)
{
	if (function->language != LANG_FORTRAN)
		return probe_function__is_c_or_cxx(function);
	return !function->by_llvm && dwarf_tag(type) != DW_TAG_array_type &&
	       dwarf_tag(type) != DW_TAG_string_type;
}

void location__of_result(struct location *location, struct probe_function *function)
{
	enum probe_reason reason = REASON_OWN_ABI;
	Dwarf_Die type;

	if (!die_peeled_type(&function->die, &type))
		reason = REASON_VOID;
	else if (function->language == LANG_RUST && function->abi == ABI_NORMAL)
		reason = locate_rust_result(location, &type, function);
	else if (function->abi != ABI_UNKNOWN && returns_by_psabi(function, &type))
		reason = locate_psabi_result(location, &type, function);

	if (reason)
		location__none(location, reason);
}
