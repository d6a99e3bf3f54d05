// SPDX-License-Identifier: GPL-2.0
/*
 * Find a variable, and decide whom to believe about its location:
 *
 * 1. DWARF, if its location is valid at the probe's address;
 * 2. else, on entry and for results, a calling convention that is known to hold;
 * 3. else nobody, and the user is told why.
 */
#include <dwarf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>

#include "../debug.h"
#include "../probe-file.h"
#include "../probe-finder.h"
#include "../string2.h"
#include "args.h"
#include "convention.h"
#include "lookup.h"
#include "value.h"

/* How many bytes into an optimized function its probe may move */
#define MAX_STRAIGHT_CODE	128

bool probe_x86__is_continuation(struct probe_code *code, u64 address)
{
	struct code_function function;

	return probe_code__function(code, address, &function) && strstr(function.name, ".part.");
}

bool probe_x86__can_fetch(Dwarf_Die *variable, struct probe_finder *pf)
{
	struct probe_function function = { .die = pf->sp_die, .code = pf->pev->x86 };
	struct location location;

	location__of_variable(&location, variable, &function, pf->addr);
	return location.piece->kind != PIECE_NONE && location.piece->kind != PIECE_ADDRESS;
}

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

/* @at_start: the probe is on the function, and not on a line. Return true on its very entry. */
static bool locate(struct value *value, Dwarf_Die *variable, bool at_start,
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
		return false;
	if (function->optimized && is_promoted_float(function, variable))
		location__none(location, REASON_NOT_STORED);
	if (address == function->entry)
		locate_on_entry(value, variable, function);
	return address == function->entry;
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
			locate(&value, &child, /*at_start=*/true, function, address);
			add_to_tally(&tally, &value);
		}
	}
	return tally;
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

	/* Each call runs the code up to the first jump once. Take the place that has most. */
	best = function.entry;
	probe_code__for_each_insn(pev->x86, insn, function.entry,
				  function.entry + MAX_STRAIGHT_CODE) {
		struct tally tally;

		if (insn.address != function.entry &&
		    probe_code__is_loop_head(pev->x86, function.entry, insn.address))
			break;

		tally = tally_parameters(&function, insn.address, pev);
		if (tally.found > most) {
			most = tally.found;
			best = insn.address;
		}
		if (!tally.missing || insn.kind != INSN_OTHER)
			break;
	}
	return best;
}

static bool is_at_start(Dwarf_Die *scope, struct probe_function *function, struct probe_finder *pf)
{
	const struct perf_probe_point *point = &pf->pev->point;

	return dwarf_tag(scope) == DW_TAG_subprogram &&
	       (pf->addr == function->entry || (point->function && !point->line &&
						!point->lazy_line && !point->offset));
}

static int add_variable(struct probe_trace_event *tev, struct value *value,
			struct perf_probe_arg *arg, Dwarf_Die *scope,
			struct probe_function *function, struct probe_finder *pf)
{
	struct perf_probe_arg_field member = { .next = arg->field, .name = arg->var, .ref = true };
	struct lookup lookup;
	Dwarf_Die *variable = &lookup.variable;
	int err = lookup_variable(&lookup, arg, scope, pf);
	bool on_entry;

	if (err <= 0 || (arg->implied && is_go_result(function, variable)))
		return err < 0 ? err : arg->implied;
	/* The last part of t.0 is no name for a field. */
	if (!arg->name || isdigit(*arg->name))
		scnprintf(value->name, sizeof(value->name), "%s%s%s", arg->var, arg->name ? "_" : "",
			  arg->name ?: "");
	if (!die_peeled_type(variable, &value->type)) {
		value->scalars.damaged = true;
		return value__append(value, tev) ?: 1;
	}

	on_entry = locate(value, variable, is_at_start(scope, function, pf), function, pf->addr);
	err = value__follow(value, lookup.is_member ? &member : lookup.field);
	if (on_entry && is_promoted_float(function, variable))
		value->scalars.scalar->size = sizeof(double);
	return err ?: value__append(value, tev) ?: 1;
}

static int add_go_results(struct probe_trace_event *tev, struct value *value,
			  struct probe_function *function)
{
	char name[SCALAR_NAME_LEN];
	unsigned int nr = 0, index = 0;
	Dwarf_Die result;
	int err = 0;

	strcpy(name, *value->name ? value->name : "retval");
	die_for_each_child(&function->die, &result)
		nr += is_go_result(function, &result);
	if (!nr)
		pr_warning("Cannot fetch $retval: DWARF describes no result of %s.\n",
			   die_name(&function->die));

	die_for_each_child(&function->die, &result) {
		if (err || !is_go_result(function, &result) ||
		    !die_peeled_type(&result, &value->type))
			continue;

		/* An unnamed result is ~r0 or the like. */
		if (nr == 1)
			strcpy(value->name, name);
		else if (is_c_varname(die_name(&result)) && strcmp(die_name(&result), "_"))
			strlcpy(value->name, die_name(&result), sizeof(value->name));
		else
			scnprintf(value->name, sizeof(value->name), "%s_%u", name, index);
		index++;

		if (!location__of_parameter(&value->location, function, &result))
			location__none(&value->location, REASON_OWN_ABI);
		scalars__of_type(&value->scalars, &value->type);
		err = value__append(value, tev);
	}
	return err ?: nr || value->implied ? 1 : -ENOTSUP;
}

static int add_result(struct probe_trace_event *tev, struct value *value,
		      struct probe_function *function)
{
	struct scalars *scalars = &value->scalars;
	struct piece *piece = value->location.piece;

	if (function->language == LANG_GO)
		return add_go_results(tev, value, function);

	if (die_peeled_type(&function->die, &value->type))
		scalars__of_type(scalars, &value->type);
	else
		*scalars = (struct scalars) { .scalar = { { .reason = REASON_VOID } }, .nr = 1 };
	/* With a type of the user's, and in assembly, it is the integer register as ever. */
	if (function->language == LANG_OTHER || (value->cast && !scalars__have_float(scalars)))
		return 0;

	location__of_result(&value->location, function);
	if (!scalars__have_float(scalars) && scalars->size <= 8 && piece->kind == PIECE_REGISTER) {
		strcpy(piece->base, "$retval");
		/* Such a struct has always been shown as one word. Its members follow. */
		if (scalars->aggregate) {
			struct value word = *value;
			int err;

			word.cast = scalars->size > 4 ? "x64" : scalars->size > 2 ? "x32" :
				    scalars->size > 1 ? "x16" : "x8";
			err = value__append(&word, tev);
			if (err || !register_lanes_are_supported() ||
			    (*value->name && !*scalars->scalar->name))
				return err ?: 1;
			strcpy(piece->base, "%ax");
			value->implied = true;
		}
	}
	if ((scalars->aggregate || value->location.nr > 1) && !*value->name)
		strcpy(value->name, "retval");
	value->by_members = true;
	return value__append(value, tev) ?: 1;
}

int probe_x86__add_arg(struct probe_trace_event *tev, struct perf_probe_arg *arg, Dwarf_Die *scope,
		       struct probe_function *function, struct probe_finder *pf)
{
	const struct perf_probe_point *point = &pf->pev->point;
	struct value value = {
		.language = die_language(scope), .cast = arg->type, .implied = arg->implied,
	};

	strlcpy(value.name, arg->name ?: "", sizeof(value.name));
	if (point->retprobe && !strcmp(arg->var, "$retval")) {
		/* A pattern may match functions that return nothing. */
		value.implied = point->function && strisglob(point->function);
		return add_result(tev, &value, function);
	}
	if (!is_c_varname(arg->var))
		return arg->implied;
	return add_variable(tev, &value, arg, scope, function, pf);
}
