// SPDX-License-Identifier: GPL-2.0
/*
 * Decide whom to believe about a variable's location:
 *
 * 1. DWARF, if its location is valid at the probe's address;
 * 2. else, on entry and for results, a calling convention that is known to hold;
 * 3. else nobody, and the user is told why.
 */
#include <dwarf.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/log2.h>

#include "../probe-finder.h"
#include "convention.h"
#include "trust.h"

/* How many bytes into an optimized function its probe may move */
#define MAX_STRAIGHT_CODE	128

/* How many of the numbers in a value are at hand, and how many are not. */
struct tally {
	unsigned int found, missing;
};

static void add_to_tally(struct tally *tally, struct value *value)
{
	struct scalars *scalars = &value->scalars;
	struct route route;

	scalars__of_type(scalars, &value->type);
	for (const struct scalar *s = scalars->scalar; s < scalars->scalar + scalars->nr; s++) {
		for (unsigned int i = 0; s->size && i < (s->count ?: 1); i++) {
			if (value__route(value, s->offset + i * s->size, s->size, 0, &route) &&
			    value->location.piece->kind != PIECE_ADDRESS)
				tally->missing++;
			else
				tally->found++;
		}
	}
	/* An array of unknown size counts as one. */
	if (!scalars->size && value->location.piece->kind == PIECE_NONE)
		tally->missing++;
	else if (!scalars->size)
		tally->found++;
}

static bool is_whole_slot(const struct location *location)
{
	return location->piece->slot && location->piece->size == WHOLE &&
	       location->piece->kind != PIECE_NONE && !location->piece->route.nr_loads;
}

/* Rust's own convention uses the stack only once the six registers are taken. */
static bool is_extern_c(struct probe_function *function, u64 address)
{
	struct location location;
	struct scalars scalars;
	Dwarf_Die child, type;
	int most_taken = die_peeled_type(&function->die, &type) && die_type_size(&type) > 8;

	die_for_each_child(&function->die, &child) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter || !die_peeled_type(&child, &type))
			continue;

		scalars__of_type(&scalars, &type);
		location__of_variable(&location, &child, function, address);
		if (scalars.size > 8 && is_whole_slot(&location))
			return most_taken < 6;
		if (scalars.aggregate || scalars.size > 8 || scalars.scalar->count)
			most_taken += scalars.size > 32 ? 1 : 2;
		else
			most_taken += scalars.scalar->kind != 'f';
	}
	return false;
}

/* If the address of a value comes on the stack, LLVM may describe that slot as the value. */
static bool may_be_its_address(struct value *value, struct probe_function *function, u64 address)
{
	if (!function->by_llvm || !is_whole_slot(&value->location))
		return false;

	scalars__of_type(&value->scalars, &value->type);
	if (function->by_flang)
		return true;
	if (function->language == LANG_RUST)
		return value->scalars.size > 8 && !is_extern_c(function, address);
	return value->scalars.passing != PASS_BY_VALUE ||
	       (function->abi != ABI_NORMAL && (value->scalars.size > 8 ||
						!is_power_of_2(value->scalars.size)));
}

/* flang describes a VALUE argument and one by reference alike. Only the code tells them apart. */
static void resolve_slot(struct location *location, struct probe_function *function)
{
	struct piece *piece = location->piece;

	if (function->by_flang && probe_function__follows_slot(function, piece->slot)) {
		route__load(&piece->route, piece->number);
		piece->number = 0;
	} else {
		location__none(location, REASON_AMBIGUOUS);
	}
}

static void locate_on_entry(struct value *value, Dwarf_Die *parameter,
			    struct probe_function *function)
{
	struct location *location = &value->location;
	struct tally tally = { 0, 0 };

	/* Go's DWARF is often wrong about the pieces of a value, so it counts only as a check. */
	if (function->language == LANG_GO || is_promoted_float(function, parameter)) {
		if (is_go_result(function, parameter))
			location__none(location, REASON_NOT_STORED);
		else if (!location__of_parameter(location, function, parameter))
			location__none(location, REASON_OWN_ABI);
		return;
	}

	add_to_tally(&tally, value);
	/* LLVM's callers pass nothing for an argument, or a half of one, that is not used. */
	if (tally.missing &&
	    (!function->by_llvm || !function->optimized ||
	     (location->nr == 1 && location->piece->size == WHOLE &&
	      (location->piece->reason == REASON_NOT_STORED ||
	       location->piece->reason == REASON_AMBIGUOUS))))
		location__of_parameter(location, function, parameter);
}

static void locate(struct value *value, Dwarf_Die *variable, bool at_start,
		   struct probe_function *function, u64 address)
{
	bool parameter = dwarf_tag(variable) == DW_TAG_formal_parameter;
	struct location *location = &value->location;

	location__of_variable(location, variable, function, address);
	if ((at_start && (function->optimized || function->by_flang)) ||
	    address == function->entry ||
	    address - function->entry < function->body - function->entry)
		location__drop_unstored(location, variable, function, address);
	if (parameter && may_be_its_address(value, function, address))
		resolve_slot(location, function);

	if (!parameter || !at_start)
		return;
	if (function->optimized && is_promoted_float(function, variable))
		location__none(location, REASON_NOT_STORED);
	if (address == function->entry)
		locate_on_entry(value, variable, function);
}

/* Was @piece in the same place @earlier, and has no instruction @written that place since? */
static bool is_untouched(const struct piece *piece, const struct piece *earlier, u64 written)
{
	if (!earlier || earlier->kind == PIECE_NONE)
		return true;
	if (route__starts_in(&piece->route, BIT(X86_SP)) || piece->slot)
		return !earlier->slot || earlier->slot == piece->slot;
	return piece->kind == earlier->kind && piece->number == earlier->number &&
	       route__equal(&piece->route, &earlier->route) &&
	       !route__starts_in(&piece->route, written);
}

void value__locate(struct value *value, Dwarf_Die *variable, bool at_start,
		   struct probe_function *function, u64 address)
{
	struct location *location = &value->location;
	struct value earlier = { .type = value->type };
	struct x86_insn insn;
	u64 written = 0;

	locate(value, variable, at_start, function, address);
	if (!at_start || !function->optimized || dwarf_tag(variable) != DW_TAG_formal_parameter)
		return;

	/*
	 * The probe may have moved past an assignment to the parameter, which DWARF then follows.
	 */
	x86_image__for_each_insn(&function->target->image, &insn, function->entry, address) {
		locate(&earlier, variable, at_start, function, insn.address);
		location__for_each_piece(location, piece) {
			const struct piece *was =
				location__piece_at(&earlier.location, piece->start);

			if (piece->kind != PIECE_NONE && !is_untouched(piece, was, insn.writes))
				piece__drop(piece, REASON_GONE);
		}
		written |= insn.writes;
	}
	if (!function->by_llvm)
		return;

	/* If an assignment to a parameter takes no instruction, LLVM forgets the argument. */
	if (location__is_not_as_passed(location, function, variable, address, written))
		location__none(location, REASON_ASSIGNED);
	location__for_each_piece(location, piece) {
		if (piece->kind == PIECE_CONSTANT)
			piece__drop(piece, REASON_CONSTANT);
		else if (piece->kind == PIECE_ADDRESS)
			piece__drop(piece, REASON_ASSIGNED);
	}
}

static bool is_wanted(Dwarf_Die *parameter, const struct perf_probe_event *pev)
{
	for (int i = 0; dwarf_tag(parameter) == DW_TAG_formal_parameter && i < pev->nargs; i++) {
		const char *name = pev->args[i].var;

		if (die_matches_qualified(parameter, name) || !strcmp(name, PROBE_ARG_PARAMS) ||
		    die_compare_name(parameter, "this"))
			return true;
	}
	return false;
}

static struct tally tally_parameters(struct probe_function *function, u64 address,
				     const struct perf_probe_event *pev)
{
	struct value value = { .offset = 0 };
	struct tally tally = { 0, 0 };
	Dwarf_Die child;

	die_for_each_child(&function->die, &child) {
		if (is_wanted(&child, pev) && die_peeled_type(&child, &value.type)) {
			value__locate(&value, &child, /*at_start=*/true, function, address);
			add_to_tally(&tally, &value);
		}
	}
	return tally;
}

/* A probe may move past an instruction that each call runs once, and that changes no argument. */
static bool probe_can_pass(const struct x86_insn *insn, struct probe_function *function)
{
	if (insn->flow != X86_FLOW_NEXT ||
	    probe_target__is_loop_head(function->target, function->entry, x86_insn__end(insn)))
		return false;
	return !insn->memory.is_written || probe_function__is_own_frame(function, insn);
}

u64 probe_x86__first_address(Dwarf_Die *die, struct perf_probe_event *pev)
{
	unsigned int most = 0;
	u64 best;
	struct probe_function function;
	struct x86_insn insn;

	probe_function__init(&function, die, pev->x86);
	if (!function.optimized && !function.by_flang) {
		/* If the body starts with a loop, a probe there would count its rounds as calls. */
		if (probe_target__is_loop_head(pev->x86, function.entry, function.body))
			return function.entry;
		return function.body;
	}
	if (function.language == LANG_GO)
		return function.entry;

	function.as_called = true;
	best = function.entry;
	x86_image__for_each_insn(&pev->x86->image, &insn, function.entry,
				 function.entry + MAX_STRAIGHT_CODE) {
		struct tally tally = tally_parameters(&function, insn.address, pev);

		if (tally.found > most) {
			most = tally.found;
			best = insn.address;
		}
		if (!tally.missing || !probe_can_pass(&insn, &function))
			break;
	}
	return best;
}
