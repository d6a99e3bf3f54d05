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
#include "args.h"
#include "convention.h"
#include "effects.h"
#include "locate.h"

/* How many bytes into an optimized function its probe may move */
#define MAX_STRAIGHT_CODE	128

/* How many of the numbers in a value are at hand, and how many are not. */
struct tally {
	unsigned int found, missing;
};

static void add_to_tally(struct tally *tally, struct value *value)
{
	struct scalars *scalars = &value->scalars;

	scalars__of_type(scalars, &value->type);
	for (const struct scalar *s = scalars->scalar; s < scalars->scalar + scalars->nr; s++) {
		for (unsigned int i = 0; s->size && i < (s->count ?: 1); i++) {
			if (value__fetch(value, s->offset + i * s->size, s->size, 0).reason &&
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
	       *location->piece->base == '%';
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
	if (function->language == LANG_RUST)
		return value->scalars.size > 8 && !is_extern_c(function, address);
	return value->scalars.passing != PASS_BY_VALUE ||
	       (function->abi != ABI_NORMAL && (value->scalars.size > 8 ||
						!is_power_of_2(value->scalars.size)));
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
	if ((at_start && function->optimized) || address == function->entry ||
	    address - function->entry < function->body - function->entry)
		location__drop_unstored(location, variable, function, address);
	if (parameter && may_be_its_address(value, function, address))
		location__none(location, REASON_AMBIGUOUS);

	if (!parameter || !at_start)
		return;
	if (function->optimized && is_promoted_float(function, variable))
		location__none(location, REASON_NOT_STORED);
	if (address == function->entry)
		locate_on_entry(value, variable, function);
}

/* Has @piece been in @earlier too, in a register that @effects leave alone? */
static bool is_untouched(const struct piece *piece, const struct piece *earlier,
			 const struct effects *effects)
{
	if (!earlier || earlier->kind == PIECE_NONE)
		return true;
	if (piece__is_in(piece, BIT(DWARF_SP)) || piece->slot)
		return !earlier->slot || earlier->slot == piece->slot;
	return piece->kind == earlier->kind && piece->number == earlier->number &&
	       !strcmp(piece->base, earlier->base) && !piece__is_in(piece, effects->written);
}

void value__locate(struct value *value, Dwarf_Die *variable, bool at_start,
		   struct probe_function *function, u64 address)
{
	struct location *location = &value->location;
	struct value earlier = { .type = value->type };
	struct code_insn insn;
	u64 written = 0;

	locate(value, variable, at_start, function, address);
	if (!at_start || !function->optimized || dwarf_tag(variable) != DW_TAG_formal_parameter)
		return;

	/* The probe may have moved, and DWARF follows a parameter through its assignments. */
	probe_code__for_each_insn(function->code, insn, function->entry, address) {
		struct effects effects = code_insn__effects(&insn);

		locate(&earlier, variable, at_start, function, insn.address);
		for (struct piece *p = location->piece; p < location->piece + location->nr; p++) {
			const struct piece *was = location__piece_at(&earlier.location, p->start);

			if (p->kind != PIECE_NONE && !is_untouched(p, was, &effects))
				*p = (struct piece) { PIECE_NONE, p->start, p->size,
						      .reason = REASON_GONE };
		}
		written |= effects.written;
	}
	if (!function->by_llvm)
		return;

	/* If an assignment to a parameter takes no instruction, LLVM forgets the argument. */
	if (location__is_not_as_passed(location, function, variable, address, written))
		location__none(location, REASON_ASSIGNED);
	for (struct piece *p = location->piece; p < location->piece + location->nr; p++) {
		enum probe_reason why = p->kind == PIECE_CONSTANT ? REASON_CONSTANT :
					p->kind == PIECE_ADDRESS ? REASON_ASSIGNED : REASON_NONE;

		if (why)
			*p = (struct piece) { PIECE_NONE, p->start, p->size, .reason = why };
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

/* Each call runs the code up to the first jump once. It must not change what a probe may read. */
static bool probe_can_pass(const struct code_insn *insn, struct probe_function *function)
{
	struct effects effects = code_insn__effects(insn);

	if (insn->kind != INSN_OTHER || effects.store == STORES_ANYWHERE ||
	    probe_code__is_loop_head(function->code, function->entry, insn->next))
		return false;
	return effects.store == STORES_NOTHING ||
	       probe_function__is_own_frame(function, insn->address,
					    effects.store == STORES_AT_SP ? DWARF_SP : DWARF_BP,
					    effects.displacement);
}

u64 probe_x86__first_address(Dwarf_Die *die, struct perf_probe_event *pev)
{
	unsigned int most = 0;
	u64 best;
	struct probe_function function;
	struct code_insn insn;

	probe_function__init(&function, die, pev->x86);
	/* A body that starts with a loop would count its rounds as calls. */
	if (!function.optimized)
		return probe_code__is_loop_head(pev->x86, function.entry, function.body) ?
		       function.entry : function.body;
	if (function.language == LANG_GO)
		return function.entry;

	function.as_called = true;
	best = function.entry;
	probe_code__for_each_insn(pev->x86, insn, function.entry,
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
