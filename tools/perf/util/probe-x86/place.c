// SPDX-License-Identifier: GPL-2.0
/* From a variable's location in DWARF to its place. */
#include <dwarf.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../probe-finder.h"
#include "place.h"

#define COMPUTED	"it is not stored here, but computed from other values"
#define GONE		"it has been optimized out here"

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
	piece->reason = "it is in an x87 register, and those are not read";
}

void place__none(struct place *place, const char *reason)
{
	*place = (struct place) { .piece = { { .size = ~0U, .reason = reason } }, .nr = 1 };
}

void place__memory(struct place *place, const char *base, s64 offset)
{
	struct piece piece = { .kind = PIECE_MEMORY, .size = ~0U, .number = offset };

	strlcpy(piece.base, base, FETCH_LEN);
	*place = (struct place) { .piece = { piece }, .nr = 1 };
}

/* The operation that an expression starts with. */
static bool start_piece(struct piece *piece, const Dwarf_Op *op, Dwarf_Attribute *attr)
{
	bool offset = op->atom == DW_OP_bregx ||
		      (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31);
	Dwarf_Block block;

	if (offset) {
		piece__set_register(piece, op->atom == DW_OP_bregx ? op->number :
				    op->atom - DW_OP_breg0 + 0U);
		piece->number = op->atom == DW_OP_bregx ? op->number2 : op->number;
		piece->kind = piece->kind == PIECE_NONE ? PIECE_NONE : PIECE_MEMORY;
	} else if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31) {
		piece__set_register(piece, op->atom - DW_OP_reg0);
	} else if (op->atom == DW_OP_regx) {
		piece__set_register(piece, op->number);
	} else if (op->atom == DW_OP_implicit_value && attr &&
		   !dwarf_getlocation_implicit_value(attr, op, &block) &&
		   block.length <= sizeof(u64)) {
		piece->kind = PIECE_CONSTANT;
		memcpy(&piece->number, block.data, block.length);
	} else {
		return false;
	}
	return true;
}

static bool start_at_frame(struct piece *piece, s64 offset, struct probe_finder *pf)
{
	const Dwarf_Op *base = pf->fb_ops;
	Dwarf_Attribute attr;
	Dwarf_Op *given;
	size_t nr;

	if (!base || !dwarf_attr(&pf->sp_die, DW_AT_frame_base, &attr) ||
	    dwarf_getlocation_addr(&attr, pf->addr, &given, &nr, 1) <= 0 || nr != 1)
		return false;

	/* The CFA of a realigned stack is a longer expression, of which pf has no length. */
	if ((given->atom == DW_OP_call_frame_cfa && base->atom != DW_OP_bregx) ||
	    !start_piece(piece, base, NULL))
		return false;

	piece->kind = piece->kind == PIECE_NONE ? PIECE_NONE : PIECE_MEMORY;
	piece->number += offset;
	return true;
}

/* An expression that ends in DW_OP_stack_value, if it only names a register or a constant. */
static bool set_value(struct piece *piece, const Dwarf_Op *op, Dwarf_Attribute *attr)
{
	if (op->atom == DW_OP_regval_type || op->atom == DW_OP_GNU_regval_type) {
		piece__set_register(piece, op->number);
		return true;
	}
	if (start_piece(piece, op, attr)) {
		piece->kind = piece->kind == PIECE_MEMORY ? PIECE_REGISTER : piece->kind;
		return piece->kind != PIECE_REGISTER || !piece->number;
	}

	piece->kind = PIECE_CONSTANT;
	piece->number = op->atom >= DW_OP_lit0 ? op->atom - DW_OP_lit0 + 0ULL : op->number;
	return (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) ||
	       (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts);
}

static bool set_piece(struct piece *piece, const Dwarf_Op *op, size_t nr, Dwarf_Attribute *attr,
		      struct probe_finder *pf)
{
	char address[FETCH_LEN];

	if (nr && op[nr - 1].atom == DW_OP_GNU_uninit)
		nr = 0;
	if (!nr) {
		piece->reason = GONE;
		return true;
	}
	if (op[nr - 1].atom == DW_OP_stack_value)
		return nr == 2 && set_value(piece, op, attr);

	if (op->atom == DW_OP_fbreg ? !start_at_frame(piece, op->number, pf) :
				      !start_piece(piece, op, attr))
		return false;

	while (op++, --nr) {
		if (piece->kind != PIECE_MEMORY)
			return false;

		if (op->atom == DW_OP_plus_uconst) {
			piece->number += op->number;
		} else if (op->atom == DW_OP_deref && strlen(piece->base) < FETCH_LEN / 2) {
			scnprintf(address, FETCH_LEN, "%+lld(%s)", (long long)piece->number,
				  piece->base);
			strcpy(piece->base, address);
			piece->number = 0;
		} else {
			return false;
		}
	}
	return true;
}

static void place__of_constant(struct place *place, Dwarf_Attribute *attr)
{
	Dwarf_Sword number;
	Dwarf_Block block;

	place__none(place, COMPUTED);
	if (dwarf_formblock(attr, &block)) {
		place->plain = true;
		if (!dwarf_formsdata(attr, &number))
			place->piece[0] = (struct piece) { PIECE_CONSTANT, 0, 8, .number = number };
		return;
	}

	for (size_t i = 0; i < MAX_PIECES && 8 * i < block.length; i++) {
		place->piece[i] =
			(struct piece) { .kind = PIECE_CONSTANT, .start = 8 * i, .size = 8 };
		memcpy(&place->piece[i].number, block.data + 8 * i,
		       min_t(size_t, 8, block.length - 8 * i));
		place->nr = i + 1;
	}
}

void place__of_variable(struct place *place, Dwarf_Die *variable, struct probe_finder *pf)
{
	Dwarf_Attribute attr;
	size_t nr, first = 0;
	u64 start = 0;
	Dwarf_Op *op;

	if (dwarf_attr(variable, DW_AT_const_value, &attr))
		return place__of_constant(place, &attr);
	if (!dwarf_attr(variable, DW_AT_location, &attr) ||
	    dwarf_getlocation_addr(&attr, pf->addr, &op, &nr, 1) <= 0 || !nr)
		return place__none(place, GONE);

	*place = (struct place) { .plain = nr == 1 && op->atom != DW_OP_implicit_value };
	for (size_t i = 0; first < nr && place->nr < MAX_PIECES; i++) {
		struct piece *piece = &place->piece[place->nr];

		if (i < nr && op[i].atom != DW_OP_piece)
			continue;

		if (!set_piece(piece, op + first, i - first, &attr, pf)) {
			*piece = (struct piece) { .reason = COMPUTED };
			/* perf's own code knows how to name a static variable. */
			if (op[first].atom == DW_OP_addr || op[first].atom == DW_OP_addrx)
				piece->reason = "it is a static variable";
		}
		piece->start = start;
		piece->size = i < nr ? op[i].number : ~0U;
		start += piece->size;
		place->nr++;
		first = i + 1;
	}
}
