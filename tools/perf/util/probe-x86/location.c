// SPDX-License-Identifier: GPL-2.0
/* From a variable's DWARF expression to pieces that a uprobe can fetch. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "../dwarf-aux.h"
#include "effects.h"
#include "location.h"
#include "scalars.h"

/* What an expression is evaluated for */
struct context {
	struct probe_function *function;
	u64 address;
	Dwarf_Attribute *attr;
};

void piece__set_register(struct piece *piece, unsigned int nr)
{
	static const char * const general[] = { "ax", "dx", "cx", "bx", "si", "di", "bp", "sp" };
	/* DWARF's numbers, from the psABI */
	static const struct {
		unsigned int from, count, first;
		const char *prefix;
	} classes[] = {
		{ 8, 8, 8, "r" }, { 17, 16, 0, "xmm" }, { 67, 16, 16, "xmm" },
		{ 118, 8, 0, "k" }, { 130, 16, 16, "r" },
	};

	piece->kind = PIECE_REGISTER;
	piece->dwarf_nr = nr;
	piece->extended = nr >= 16;
	if (nr < ARRAY_SIZE(general)) {
		scnprintf(piece->base, FETCH_LEN, "%%%s", general[nr]);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (nr - classes[i].from < classes[i].count) {
			scnprintf(piece->base, FETCH_LEN, "%%%s%u", classes[i].prefix,
				  classes[i].first + nr - classes[i].from);
			return;
		}
	}
	piece->kind = PIECE_NONE;
	piece->reason = REASON_X87_REGISTER;
}

bool piece__is_in(const struct piece *piece, u64 registers)
{
	return strchr(piece->base, '%') && piece->dwarf_nr < 64 && registers >> piece->dwarf_nr & 1;
}

bool piece__format_memory(const struct piece *piece, u64 offset, char text[FETCH_LEN])
{
	long long number = piece->number + offset;

	return (*piece->base ? snprintf(text, FETCH_LEN, "%+lld(%s)", number, piece->base) :
			       snprintf(text, FETCH_LEN, "@+%#llx", number)) < FETCH_LEN;
}

const struct piece *location__piece_at(const struct location *location, u64 offset)
{
	for (unsigned int i = 0; i < location->nr; i++) {
		const struct piece *piece = &location->piece[i];

		if (piece->size == WHOLE || offset - piece->start < piece->size)
			return piece;
	}
	return NULL;
}

void location__none(struct location *location, enum probe_reason reason)
{
	*location = (struct location) { .piece = { { .size = WHOLE, .reason = reason } }, .nr = 1 };
}

void location__memory(struct location *location, const char *base, s64 offset)
{
	struct piece piece = { .kind = PIECE_MEMORY, .size = WHOLE, .number = offset };

	strlcpy(piece.base, base, FETCH_LEN);
	*location = (struct location) { .piece = { piece }, .nr = 1 };
}

static bool dereference(struct piece *piece)
{
	char address[FETCH_LEN];

	if (!piece__format_memory(piece, 0, address))
		return false;
	strcpy(piece->base, address);
	piece->number = 0;
	return true;
}

/* A library's variable may have been copied into the program. The GOT knows where it is. */
static bool start_in_file(struct piece *piece, u64 address, struct probe_code *code)
{
	u64 entry = probe_code__got_entry(code, R_X86_64_GLOB_DAT, address);

	piece->kind = PIECE_MEMORY;
	piece->number = (entry ?: address) - code->text_bias;
	/* The linker gives 0 to a variable that it has dropped. */
	return address && (!entry || dereference(piece));
}

/* DWARF only declares a variable of a library's, or one from code without debug information. */
static void location__of_symbol(struct location *location, Dwarf_Die *variable,
				struct probe_code *code)
{
	const char *name = die_get_linkage_name(variable) ?: die_name(variable);
	struct code_relocation got = { .type = R_X86_64_GLOB_DAT, .name = name };
	GElf_Sym symbol;

	if (probe_code__relocation(code, &got)) {
		location__memory(location, "", got.entry - code->text_bias);
		dereference(location->piece);
	} else if (!probe_code__global(code, name, &symbol)) {
		location__none(location, REASON_ELSEWHERE);
	} else if (GELF_ST_TYPE(symbol.st_info) == STT_TLS) {
		location__none(location, REASON_THREAD_LOCAL);
	} else if (symbol.st_shndx == SHN_UNDEF) {
		location__none(location, REASON_ELSEWHERE);
	} else {
		location__memory(location, "", symbol.st_value - code->text_bias);
	}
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
	Dwarf_Frame *frame;

	return dwarf_cfi_addrframe(function->code->cfi, address, &frame) &&
	       dwarf_cfi_addrframe(debug_frame, address, &frame) ? NULL : frame;
}

static bool start_at_cfa(struct piece *piece, const struct context *context)
{
	Dwarf_Frame *frame = frame_at(context->function, context->address);
	Dwarf_Op *op;
	size_t nr;
	bool known;

	if (!frame)
		return false;

	/* The CFA of a realigned stack is a longer expression. */
	known = !dwarf_frame_cfa(frame, &op, &nr) && nr == 1 && op->atom == DW_OP_bregx &&
		start_at_register(piece, op->number, op->number2);
	free(frame);
	return known;
}

bool probe_function__is_own_frame(struct probe_function *function, u64 address,
				  unsigned int dwarf_nr, s64 offset)
{
	struct piece cfa = { };

	if (!start_at_cfa(&cfa, &(struct context) { function, address, NULL }))
		return false;
	return dwarf_nr == cfa.dwarf_nr ? offset < cfa.number : dwarf_nr == DWARF_SP;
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
		return start_in_file(piece, op->number, context->function->code);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return !dwarf_getlocation_attr(context->attr, op, &attr) &&
		       !dwarf_formaddr(&attr, &address) &&
		       start_in_file(piece, address, context->function->code);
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
	struct piece cfa = { };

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
	if (piece->kind == PIECE_MEMORY && start_at_cfa(&cfa, context) &&
	    !strcmp(piece->base, cfa.base) && piece->number >= cfa.number)
		piece->slot = 1 + piece->number - cfa.number;

	while (op++, --nr) {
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

/* Is @insn "mov distance(%rsp), %register", or the same from %rbp? */
static bool loads_from_frame(const struct code_insn *insn, unsigned int dwarf_nr,
			     struct piece *slot)
{
	const u8 *at = insn->bytes;
	unsigned int mod = at[2] >> 6, reg = at[2] >> 3 & 7, base = at[2] & 7;

	if ((at[0] & 0xfb) != 0x48 || at[1] != 0x8b || (mod != 1 && mod != 2) ||
	    dwarf_nr_of_encoding(reg + (at[0] & 4 ? 8 : 0)) != dwarf_nr ||
	    (base != 5 && (base != 4 || at[3] != 0x24)))
		return false;

	at += base == 4 ? 4 : 3;
	return start_at_register(slot, dwarf_nr_of_encoding(base),
				 mod == 1 ? (s8)*at : (s32)get_unaligned_le32(at));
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
 * For a value that is passed by its address, GCC may give the whole function a register
 * that has this address for only a part of it, and may have loaded it from the stack.
 */
static void check_register(struct piece *piece, Dwarf_Die *parameter, const struct context *context)
{
	const u32 for_arguments = BIT(DWARF_DI) | BIT(DWARF_SI) | BIT(DWARF_DX) | BIT(DWARF_CX) |
				  BIT(8) | BIT(9);
	struct probe_function *function = context->function;
	bool for_argument = for_arguments & BIT(piece->dwarf_nr), overwritten = false;
	struct piece slot = { }, cfa = { };
	struct code_function whole;
	struct code_insn insn;
	unsigned int loads = 0;
	s64 offset = 0;

	if (!probe_code__function(function->code, function->entry, &whole))
		return;

	probe_code__for_each_insn(function->code, insn, whole.start, whole.end) {
		if (insn.address < context->address)
			overwritten |= insn.kind == INSN_CALL ||
				       code_insn__effects(&insn).written & BIT(piece->dwarf_nr);
		if (loads_from_frame(&insn, piece->dwarf_nr, &slot) &&
		    start_at_cfa(&cfa, &(struct context) { function, insn.address, NULL }) &&
		    slot.dwarf_nr == cfa.dwarf_nr && slot.number >= cfa.number) {
			offset = slot.number - cfa.number;
			loads++;
		}
	}

	if (!loads || comes_in_register(parameter, function)) {
		if (!for_argument || !overwritten)
			return;
	} else if (loads == 1 && !for_argument && start_at_cfa(piece, context)) {
		piece->slot = 1 + offset;
		piece->number += offset;
		dereference(piece);
		return;
	}
	*piece = (struct piece) { .size = WHOLE, .reason = REASON_GONE };
}

/* An assignment to a parameter may need no code. GCC then has the argument for an empty range. */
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
			return location__of_constant(location, &attr);
		if (dwarf_hasattr(variable, DW_AT_declaration) &&
		    die_number(variable, DW_AT_external))
			return location__of_symbol(location, variable, function->code);
		return location__none(location, REASON_GONE);
	}
	/* Go has kept the form of DWARF 3, which libdw refuses. A short one has the same bytes. */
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

	if (function->optimized && !function->by_llvm && !location->exact && nr == 1 &&
	    dwarf_tag(variable) == DW_TAG_formal_parameter && !op->number &&
	    op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg15 && op->atom != DW_OP_breg7)
		check_register(location->piece, variable, &context);
}

/* LLVM counts from where SP and BP point once the frame is made, which it may put off. */
static bool frame_is_made(const struct probe_function *function, u64 address)
{
	Dwarf_Frame *frame = frame_at(function, address);
	Dwarf_Addr start = 0, end = 0;

	if (frame)
		dwarf_frame_info(frame, &start, &end, NULL);
	free(frame);
	/* The rule of the entry has ended, or it never does. */
	return frame && (start > function->entry ? address >= function->body :
			 dwarf_haspc((Dwarf_Die *)&function->die, end) <= 0);
}

static bool is_stored(const struct piece *piece, bool exact, u64 size,
		      const struct probe_function *function, u64 address)
{
	/* An ms_abi function may keep its first four arguments in the caller's frame. */
	const u64 home_slots = 4 * 8;
	const char *reg = strchr(piece->base, '%');
	bool in_frame = reg && (strstarts(reg, "%sp") || strstarts(reg, "%bp"));

	if (!reg || (exact && !function->by_llvm))
		return true;

	if (function->by_llvm) {
		/* Its one location for a whole function holds from the end of the prologue on. */
		if (in_frame ? !frame_is_made(function, address) :
			       !exact && address < function->body)
			return false;
		if (exact || in_frame)
			return exact || piece->slot;
	} else if (in_frame) {
		return piece->slot > home_slots ||
		       (piece->slot && (function->language == LANG_FORTRAN ||
					(function->language != LANG_GO && size > 8 &&
					 reg == piece->base)));
	}
	/* No convention passes an argument in a register that the callee must save. */
	return !(strstarts(reg, "%bx") || (strstarts(reg, "%r1") && reg[3] >= '2'));
}

void location__drop_unstored(struct location *location, Dwarf_Die *variable,
			     const struct probe_function *function, u64 address)
{
	Dwarf_Die type;
	u64 size = die_peeled_type(variable, &type) ? die_type_size(&type) : 0;

	for (struct piece *piece = location->piece; piece < location->piece + location->nr;
	     piece++) {
		if (piece->kind != PIECE_NONE &&
		    !is_stored(piece, location->exact, size, function, address)) {
			piece->kind = PIECE_NONE;
			piece->reason = REASON_NOT_STORED;
		}
	}
}
