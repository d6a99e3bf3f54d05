// SPDX-License-Identifier: GPL-2.0
/* From a variable's DWARF expression to pieces that a uprobe can fetch. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "../dwarf-aux.h"
#include "../x86/linkage.h"
#include "../x86/symbols.h"
#include "../x86/unwind.h"
#include "location.h"
#include "scalars.h"

/* What an expression is evaluated for */
struct context {
	struct probe_function *function;
	u64 address;
	Dwarf_Attribute *attr;
};

void piece__drop(struct piece *piece, enum probe_reason reason)
{
	*piece = (struct piece) { PIECE_NONE, piece->start, piece->size, .reason = reason };
}

void piece__set_register(struct piece *piece, unsigned int dwarf_nr)
{
	piece->kind = PIECE_REGISTER;
	piece->route = route__of_register(dwarf_nr);
	if (piece->route.start == ROUTE_NOWHERE)
		piece__drop(piece, REASON_X87_REGISTER);
}

const struct piece *location__piece_at(const struct location *location, u64 offset)
{
	location__for_each_piece(location, piece) {
		if (piece->size == WHOLE || offset - piece->start < piece->size)
			return piece;
	}
	return NULL;
}

void location__none(struct location *location, enum probe_reason reason)
{
	*location = (struct location) { .piece = { { .size = WHOLE, .reason = reason } }, .nr = 1 };
}

void location__memory(struct location *location, struct route base, s64 offset)
{
	struct piece piece = {
		.kind = PIECE_MEMORY, .size = WHOLE, .route = base, .number = offset
	};

	*location = (struct location) { .piece = { piece }, .nr = 1 };
}

static bool dereference(struct piece *piece)
{
	s64 offset = piece->number;

	piece->number = 0;
	return route__load(&piece->route, offset);
}

static void set_in_file(struct piece *piece, u64 address, const struct probe_target *target)
{
	piece->kind = PIECE_MEMORY;
	piece->route = (struct route) { .start = ROUTE_FILE };
	piece->number = address - target->text_bias;
}

/* A library's variable may have been copied into the program. Its slot in the GOT knows where. */
static bool start_in_file(struct piece *piece, u64 address, struct probe_target *target)
{
	/* The linker gives the address 0 to a variable that it has dropped. */
	if (!address)
		return false;

	x86_image__for_each_slot(&target->image, slot) {
		if (!slot->is_for_plt && slot->target == address) {
			set_in_file(piece, slot->address, target);
			return dereference(piece);
		}
	}
	set_in_file(piece, address, target);
	return true;
}

/* DWARF only declares a variable of a library's, or one from code without debug information. */
static void location__of_symbol(struct location *location, Dwarf_Die *variable,
				struct probe_target *target)
{
	const char *name = die_get_linkage_name(variable) ?: die_name(variable);
	const struct x86_symbol *symbol = x86_image__global(&target->image, name);

	location__none(location, REASON_NONE);
	x86_image__for_each_slot(&target->image, slot) {
		if (!slot->is_for_plt && !strcmp(slot->name, name)) {
			set_in_file(location->piece, slot->address, target);
			dereference(location->piece);
			return;
		}
	}

	if (symbol && symbol->type == STT_TLS)
		location__none(location, REASON_THREAD_LOCAL);
	else if (symbol && symbol->is_defined)
		set_in_file(location->piece, symbol->address, target);
	else
		location__none(location, REASON_ELSEWHERE);
}

static bool start_at_register(struct piece *piece, unsigned int nr, s64 offset)
{
	piece__set_register(piece, nr);
	piece->number = offset;
	if (piece->kind == PIECE_NONE)
		return false;
	piece->kind = PIECE_MEMORY;
	return true;
}

static Dwarf_Frame *frame_at(const struct probe_function *function, u64 address)
{
	Dwarf_CFI *debug_frame = dwarf_getcfi(dwarf_cu_getdwarf(function->die.cu));
	Dwarf_Frame *frame = x86_image__frame(&function->target->image, address);

	if (!frame && dwarf_cfi_addrframe(debug_frame, address, &frame))
		return NULL;
	return frame;
}

/* The CFA is where the caller's frame starts, just above the return address. */
static bool find_cfa(const struct probe_function *function, u64 address, enum x86_reg *reg,
		     s64 *offset)
{
	Dwarf_Frame *frame = frame_at(function, address);
	bool is_known = frame && x86_frame__cfa(frame, reg, offset);

	free(frame);
	return is_known;
}

static bool start_at_cfa(struct piece *piece, const struct context *context)
{
	enum x86_reg reg;
	s64 offset;

	return find_cfa(context->function, context->address, &reg, &offset) &&
	       start_at_register(piece, reg, offset);
}

/* The slot of the caller's frame at @offset from the register @base, or 0 if that is none. */
static u64 slot_at(const struct probe_function *function, u64 address, unsigned int base,
		   s64 offset)
{
	enum x86_reg reg;
	s64 cfa;

	if (!find_cfa(function, address, &reg, &cfa) || reg != base || offset < cfa)
		return 0;
	return 1 + offset - cfa;
}

bool probe_function__is_own_frame(const struct probe_function *function,
				  const struct x86_insn *insn)
{
	const struct x86_memory *memory = &insn->memory;
	enum x86_reg reg;
	s64 cfa;

	if (memory->index != X86_NO_REG || !find_cfa(function, insn->address, &reg, &cfa))
		return false;
	return memory->base == reg ? memory->displacement < cfa : memory->base == X86_SP;
}

/* The slot of the caller's frame that @insn loads into a general register, or 0. */
static u64 loaded_slot(const struct probe_function *function, const struct x86_insn *insn)
{
	if (insn->op != X86_OP_MOVE || insn->operands[0].kind != X86_IN_GPR ||
	    insn->operands[0].size != 8 || !insn->has_memory || insn->memory.index != X86_NO_REG)
		return 0;
	return slot_at(function, insn->address, insn->memory.base, insn->memory.displacement);
}

bool probe_function__follows_slot(const struct probe_function *function, u64 slot)
{
	struct x86_image *image = &function->target->image;
	struct x86_function whole;
	struct x86_insn insn;
	u64 holders = 0;

	if (!x86_image__function(image, function->entry, &whole))
		return false;

	x86_image__for_each_insn(image, &insn, whole.start, whole.end) {
		if ((insn.memory.is_read || insn.memory.is_written) &&
		    insn.memory.index == X86_NO_REG && (holders & BIT_ULL(insn.memory.base)))
			return true;

		holders &= ~insn.writes;
		if (insn.flow != X86_FLOW_NEXT && insn.flow != X86_FLOW_BRANCH)
			holders = 0;
		if (loaded_slot(function, &insn) == slot)
			holders |= insn.writes;
	}
	return false;
}

static bool start_piece(struct piece *piece, const Dwarf_Op *op, const struct context *context);

static bool start_at_frame(struct piece *piece, s64 offset, const struct context *context)
{
	Dwarf_Attribute attr;
	Dwarf_Op *base;
	size_t nr;

	if (!dwarf_attr(&context->function->die, DW_AT_frame_base, &attr) ||
	    dwarf_getlocation_addr(&attr, context->address, &base, &nr, 1) <= 0 || nr != 1 ||
	    base->atom == DW_OP_fbreg || !start_piece(piece, base, context) ||
	    piece->kind == PIECE_NONE)
		return false;

	piece->kind = PIECE_MEMORY;
	piece->number += offset;
	return true;
}

/* The operation that an expression starts with. */
static bool start_piece(struct piece *piece, const Dwarf_Op *op, const struct context *context)
{
	Dwarf_Attribute attr;
	Dwarf_Addr address;
	Dwarf_Block block;

	switch (op->atom) {
	case DW_OP_reg0 ... DW_OP_reg31:
		piece__set_register(piece, op->atom - DW_OP_reg0);
		return true;
	case DW_OP_regx:
		piece__set_register(piece, op->number);
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		return start_at_register(piece, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return start_at_register(piece, op->number, op->number2);
	case DW_OP_fbreg:
		return start_at_frame(piece, op->number, context);
	case DW_OP_call_frame_cfa:
		return start_at_cfa(piece, context);
	case DW_OP_addr:
		return start_in_file(piece, op->number, context->function->target);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return !dwarf_getlocation_attr(context->attr, op, &attr) &&
		       !dwarf_formaddr(&attr, &address) &&
		       start_in_file(piece, address, context->function->target);
	case DW_OP_implicit_value:
		if (dwarf_getlocation_implicit_value(context->attr, op, &block) ||
		    block.length > sizeof(u64))
			return false;
		piece->kind = PIECE_CONSTANT;
		memcpy(&piece->number, block.data, block.length);
		return true;
	default:
		return false;
	}
}

/* An expression that ends in DW_OP_stack_value, if it only names a register or a constant. */
static bool set_value(struct piece *piece, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		piece__set_register(piece, op->number);
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		piece__set_register(piece, op->atom - DW_OP_breg0);
		return !op->number;
	case DW_OP_lit0 ... DW_OP_lit31:
		*piece = (struct piece) { PIECE_CONSTANT, .number = op->atom - DW_OP_lit0 };
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*piece = (struct piece) { PIECE_CONSTANT, .number = op->number };
		return true;
	default:
		return false;
	}
}

static enum probe_reason set_piece(struct piece *piece, const Dwarf_Op *op, size_t nr,
				   const struct context *context)
{
	switch (nr ? op[nr - 1].atom : DW_OP_GNU_uninit) {
	case DW_OP_GNU_uninit:
		return REASON_GONE;
	case DW_OP_GNU_push_tls_address:
	case DW_OP_form_tls_address:
		return REASON_THREAD_LOCAL;
	case DW_OP_stack_value:
		if (nr == 2 && set_value(piece, op))
			return piece->reason;
		*piece = (struct piece) { };
		if (nr < 2 || set_piece(piece, op, nr - 1, context) || piece->kind != PIECE_MEMORY)
			return REASON_COMPUTED;
		piece->kind = PIECE_ADDRESS;
		return REASON_NONE;
	default:
		break;
	}

	if (!start_piece(piece, op, context))
		return REASON_COMPUTED;
	if (piece->kind == PIECE_MEMORY && piece->route.start == ROUTE_REGISTER) {
		piece->slot = slot_at(context->function, context->address, piece->route.dwarf_nr,
				      piece->number);
	}

	for (op++; --nr; op++) {
		if (piece->kind == PIECE_MEMORY && op->atom == DW_OP_plus_uconst)
			piece->number += op->number;
		else if (piece->kind != PIECE_MEMORY || op->atom != DW_OP_deref ||
			 !dereference(piece))
			return REASON_COMPUTED;
	}
	return piece->reason;
}

static void location__of_constant(struct location *location, Dwarf_Attribute *attr)
{
	Dwarf_Word number;
	Dwarf_Block block;

	location__none(location, REASON_COMPUTED);
	if (dwarf_formblock(attr, &block)) {
		/* A negative number always has a signed form, or all its bytes. */
		if (!dwarf_formudata(attr, &number))
			location->piece[0] =
				(struct piece) { PIECE_CONSTANT, 0, 8, .number = number };
		return;
	}

	for (size_t i = 0; i < MAX_PIECES && 8 * i < block.length; i++) {
		location->piece[i] = (struct piece) { PIECE_CONSTANT, .start = 8 * i, .size = 8 };
		memcpy(&location->piece[i].number, block.data + 8 * i,
		       min_t(size_t, 8, block.length - 8 * i));
		location->nr = i + 1;
	}
}

/* Are there so few parameters before @parameter that any convention has a register for it? */
static bool comes_in_register(Dwarf_Die *parameter, struct probe_function *function)
{
	int left = function->language == LANG_FORTRAN ? 6 : 4;
	Dwarf_Die child;

	/* The address of the result may take one. */
	left -= die_peeled_type(&function->die, &child) && dwarf_tag(&child) != DW_TAG_base_type;
	die_for_each_child(&function->die, &child) {
		if (child.addr == parameter->addr)
			break;
		left -= dwarf_tag(&child) == DW_TAG_formal_parameter;
	}
	return left > 0;
}

/*
 * For a value that is passed by its address, DWARF may name one register for the whole
 * function, although that has the address in only a part of it. The function may have
 * loaded the register from the stack, and may overwrite it later.
 */
static void check_register(struct piece *piece, Dwarf_Die *parameter, const struct context *context)
{
	const u64 for_arguments = BIT(X86_DI) | BIT(X86_SI) | BIT(X86_DX) | BIT(X86_CX) |
				  BIT(X86_R8) | BIT(X86_R9);
	struct probe_function *function = context->function;
	bool for_argument = route__starts_in(&piece->route, for_arguments), is_overwritten = false;
	u64 reg = BIT(piece->route.dwarf_nr), slot = 0;
	struct x86_function whole;
	unsigned int loads = 0;
	struct x86_insn insn;

	if (!x86_image__function(&function->target->image, function->entry, &whole))
		return;

	x86_image__for_each_insn(&function->target->image, &insn, whole.start, whole.end) {
		if (insn.address < context->address)
			is_overwritten |= insn.flow == X86_FLOW_CALL || (insn.writes & reg);
		if ((insn.writes & reg) && loaded_slot(function, &insn)) {
			slot = loaded_slot(function, &insn);
			loads++;
		}
	}

	if (!loads || comes_in_register(parameter, function)) {
		if (!for_argument || !is_overwritten)
			return;
	} else if (loads == 1 && !for_argument && start_at_cfa(piece, context)) {
		piece->slot = slot;
		piece->number += slot - 1;
		dereference(piece);
		return;
	}
	piece__drop(piece, REASON_GONE);
}

/*
 * Get the location expression at the probe's address. If a parameter is assigned to without any
 * code, GCC describes the value that was passed in an empty range. libdw's search by address
 * skips that, so look at the first range directly.
 */
static bool get_expression(const struct context *context, Dwarf_Die *variable, Dwarf_Op **op,
			   size_t *nr)
{
	Dwarf_Addr base, start, end;

	if (context->function->as_called && dwarf_tag(variable) == DW_TAG_formal_parameter &&
	    dwarf_getlocations(context->attr, 0, &base, &start, &end, op, nr) > 0 &&
	    start == context->address)
		return true;
	return dwarf_getlocation_addr(context->attr, context->address, op, nr, 1) > 0;
}

void location__of_variable(struct location *location, Dwarf_Die *variable,
			   struct probe_function *function, u64 address)
{
	Dwarf_Attribute attr;
	struct context context = { function, address, &attr };
	size_t nr, first = 0;
	Dwarf_Block block;
	u64 start = 0;
	Dwarf_Op *op;

	if (!dwarf_attr(variable, DW_AT_location, &attr)) {
		if (dwarf_attr_integrate(variable, DW_AT_const_value, &attr))
			location__of_constant(location, &attr);
		else if (dwarf_hasattr(variable, DW_AT_declaration) &&
			 die_number(variable, DW_AT_external))
			location__of_symbol(location, variable, function->target);
		else
			location__none(location, REASON_GONE);
		return;
	}
	/*
	 * Go still uses DWARF 3's DW_FORM_block1, which libdw refuses. Read it as
	 * DW_FORM_exprloc, which has the same bytes for a length under 128.
	 */
	if (attr.form == DW_FORM_block1 && *attr.valp < 0x80)
		attr.form = DW_FORM_exprloc;
	if (!get_expression(&context, variable, &op, &nr) || !nr)
		return location__none(location, REASON_GONE);

	*location = (struct location) { .exact = dwarf_formblock(&attr, &block) };
	for (size_t i = 0; first < nr && location->nr < MAX_PIECES; i++) {
		struct piece *piece = &location->piece[location->nr];
		enum probe_reason reason;

		if (i < nr && op[i].atom == DW_OP_bit_piece)
			return location__none(location, REASON_SPLIT);
		if (i < nr && op[i].atom != DW_OP_piece)
			continue;

		reason = set_piece(piece, op + first, i - first, &context);
		if (reason)
			*piece = (struct piece) { .reason = reason };
		piece->start = start;
		piece->size = i < nr ? op[i].number : WHOLE;
		start += piece->size;
		location->nr++;
		first = i + 1;
	}

	if ((function->by_flang || (function->optimized && !function->by_llvm)) &&
	    !location->exact && nr == 1 &&
	    dwarf_tag(variable) == DW_TAG_formal_parameter && !op->number &&
	    op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg15 && op->atom != DW_OP_breg7)
		check_register(location->piece, variable, &context);
}

/*
 * Has the function set up its stack frame by @address? LLVM's offsets from SP and BP hold only
 * from then on, and LLVM may delay the set-up.
 */
static bool frame_is_made(const struct probe_function *function, u64 address)
{
	Dwarf_Frame *frame = frame_at(function, address);
	Dwarf_Addr start = 0, end = 0;

	if (frame)
		dwarf_frame_info(frame, &start, &end, NULL);
	free(frame);
	if (!frame)
		return false;

	/*
	 * No frame is set up yet if the entry's unwind rule still holds at @address. Return
	 * true then only if that rule holds to the function's end, so that none is ever set up.
	 */
	if (start <= function->entry)
		return dwarf_haspc((Dwarf_Die *)&function->die, end) <= 0;
	return address >= function->body;
}

/*
 * Has the code before @address stored all of @piece? flang stores its VALUE arguments after the
 * end of the prologue, so that end proves nothing.
 */
static bool has_been_written(const struct piece *piece, u64 size,
			     const struct probe_function *function, u64 address)
{
	s64 start = piece->number;
	u64 missing;
	struct x86_insn insn;

	if (piece->route.nr_loads) {
		start = piece->route.offsets[0];
		size = sizeof(u64);
	}
	size = min(size, piece->size);
	if (!size || size > 64)
		return false;
	missing = GENMASK_ULL(size - 1, 0);

	x86_image__for_each_insn(&function->target->image, &insn, function->entry, address) {
		const struct x86_memory *memory = &insn.memory;

		if (!memory->is_written || !route__starts_in(&piece->route, BIT_ULL(memory->base)))
			continue;
		for (s64 at = memory->displacement; at < memory->displacement + memory->size;
		     at++) {
			if (at >= start && at - start < 64)
				missing &= ~BIT_ULL(at - start);
		}
	}
	return !missing;
}

static bool is_stored_by_llvm(const struct piece *piece, bool exact, u64 size,
			      const struct probe_function *function, u64 address)
{
	if (!frame_is_made(function, address))
		return false;
	if (function->by_flang && !function->optimized && !piece->slot)
		return has_been_written(piece, size, function, address);
	return exact || piece->slot;
}

static bool is_stored_by_gcc(const struct piece *piece, u64 size,
			     const struct probe_function *function)
{
	/* An ms_abi function may keep its first four arguments in the caller's frame. */
	const u64 home_slots = 4 * 8;

	if (!piece->slot || piece->slot > home_slots || function->language == LANG_FORTRAN)
		return piece->slot;
	return function->language != LANG_GO && size > 8 && !piece->route.nr_loads;
}

static bool is_stored(const struct piece *piece, bool exact, u64 size,
		      const struct probe_function *function, u64 address)
{
	if (piece->route.start != ROUTE_REGISTER || (exact && !function->by_llvm))
		return true;

	if (route__starts_in(&piece->route, BIT(X86_SP) | BIT(X86_BP))) {
		if (function->by_llvm)
			return is_stored_by_llvm(piece, exact, size, function, address);
		return is_stored_by_gcc(piece, size, function);
	}
	/*
	 * If LLVM has one location for a whole function, that holds from the end of the prologue
	 * on.
	 */
	if (function->by_llvm && (exact || address < function->body))
		return exact;
	/* No convention passes an argument in a register that the callee must save. */
	return !route__starts_in(&piece->route, X86_CALLEE_SAVED);
}

void location__drop_unstored(struct location *location, Dwarf_Die *variable,
			     const struct probe_function *function, u64 address)
{
	Dwarf_Die type;
	u64 size = die_peeled_type(variable, &type) ? die_type_size(&type) : 0;

	location__for_each_piece(location, piece) {
		if (piece->kind != PIECE_NONE &&
		    !is_stored(piece, location->exact, size, function, address)) {
			piece->kind = PIECE_NONE;
			piece->reason = REASON_NOT_STORED;
		}
	}
}
