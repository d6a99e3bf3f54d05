// SPDX-License-Identifier: GPL-2.0
/*
 * libdw finds the rules of a frame, and this file applies them. libdwfl could do both,
 * but only for one process at a time and without keeping the rules. A tracer unwinds
 * the same few places many thousand times, in many processes.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "unwind.h"

Dwarf_Frame *x86_image__frame(const struct x86_image *image, u64 address)
{
	Dwarf_Frame *frame;

	/* Go, and C without unwind tables, have .debug_frame instead of .eh_frame. */
	if (!dwarf_cfi_addrframe(image->cfi, address, &frame) ||
	    !dwarf_cfi_addrframe(dwarf_getcfi(image->dwarf), address, &frame))
		return frame;
	return NULL;
}

bool x86_frame__cfa(Dwarf_Frame *frame, enum x86_reg *reg, s64 *offset)
{
	Dwarf_Op *op;
	size_t nr;

	/* The CFA of a realigned stack is a longer expression. */
	if (dwarf_frame_cfa(frame, &op, &nr) || nr != 1 || op->atom != DW_OP_bregx ||
	    op->number >= X86_NR_GPRS)
		return false;

	*reg = op->number;
	*offset = op->number2;
	return true;
}

bool x86_image__has_own_frame(const struct x86_image *image, u64 address)
{
	Dwarf_Frame *frame = x86_image__frame(image, address);
	enum x86_reg reg;
	bool has_frame;
	s64 offset;

	if (!frame)
		return false;

	has_frame = !x86_frame__cfa(frame, &reg, &offset) || reg != X86_SP || offset != 8;
	free(frame);
	return has_frame;
}

struct context {
	const struct x86_regs *regs;
	struct x86_stack *stack;
	u64 cfa;
};

static bool get_register(const struct context *context, u64 nr, s64 offset, u64 *value)
{
	if (nr > X86_IP || !(context->regs->known & BIT(nr)))
		return false;

	*value = context->regs->values[nr] + offset;
	return true;
}

/* Compilers, and the C library's signal frames, use no more than an address and a load. */
static bool apply(const struct context *context, const Dwarf_Op *op, u64 *value)
{
	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		*value = context->cfa;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		return get_register(context, op->atom - DW_OP_breg0, op->number, value);
	case DW_OP_bregx:
		return get_register(context, op->number, op->number2, value);
	case DW_OP_regx:
		return get_register(context, op->number, 0, value);
	case DW_OP_plus_uconst:
		*value += op->number;
		return true;
	case DW_OP_deref:
		return context->stack->read(context->stack, *value, value);
	case DW_OP_stack_value:
		return true;
	default:
		return false;
	}
}

static bool evaluate(const struct context *context, const Dwarf_Op *ops, size_t nr, u64 *value)
{
	*value = 0;
	for (size_t i = 0; i < nr; i++) {
		if (!apply(context, &ops[i], value))
			return false;
	}
	return nr;
}

static bool restore(const struct context *context, Dwarf_Frame *frame, int reg, u64 *value)
{
	Dwarf_Op room[3], *ops;
	size_t nr;

	if (dwarf_frame_register(frame, reg, room, &ops, &nr))
		return false;
	/* Without a rule, only the registers that a callee must preserve are the caller's. */
	if (!nr)
		return (X86_CALLEE_SAVED & BIT(reg)) && get_register(context, reg, 0, value);

	if (!evaluate(context, ops, nr, value))
		return false;
	if (ops[nr - 1].atom == DW_OP_stack_value || ops[nr - 1].atom == DW_OP_regx)
		return true;
	return context->stack->read(context->stack, *value, value);
}

bool x86_frame__unwind(Dwarf_Frame *frame, struct x86_regs *regs, struct x86_stack *stack)
{
	struct context context = { regs, stack, 0 };
	struct x86_regs caller = { .known = 0 };
	bool is_signal;
	Dwarf_Op *ops;
	size_t nr;
	u64 cfa;

	if (!frame || dwarf_frame_info(frame, NULL, NULL, &is_signal) != X86_IP ||
	    dwarf_frame_cfa(frame, &ops, &nr) || !evaluate(&context, ops, nr, &cfa))
		return false;

	context.cfa = cfa;
	for (int reg = 0; reg <= X86_IP; reg++) {
		if (restore(&context, frame, reg, &caller.values[reg]))
			caller.known |= BIT(reg);
	}
	if (!(caller.known & BIT(X86_IP)) || !caller.values[X86_IP])
		return false;

	/* A return address may be the start of another line, or even of another function. */
	if (!is_signal) {
		caller.values[X86_IP]--;
		caller.values[X86_SP] = cfa;
		caller.known |= BIT(X86_SP);
	}
	*regs = caller;
	return true;
}
