// SPDX-License-Identifier: GPL-2.0
/* From the arguments of a probe as the user gave them, to those of the kernel. */
#include <dwarf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../debug.h"
#include "../probe-file.h"
#include "../probe-finder.h"
#include "../string2.h"
#include "args.h"
#include "convention.h"
#include "fetch.h"
#include "follow.h"
#include "lookup.h"
#include "results.h"
#include "trust.h"

bool probe_x86__counts_twice(Dwarf_Die *die, struct perf_probe_event *pev)
{
	/* What GCC splits off a function, and what Clang makes of a coroutine's later steps */
	static const char * const parts[] = {
		"*.part.*", "_Z*.resume", "_Z*.destroy", "_Z*.cleanup", NULL
	};
	const char *mangled = die_get_linkage_name(die) ?: "", *wanted = pev->point.function;
	struct probe_function function;
	struct x86_function symbol;
	Dwarf_Addr entry;
	Dwarf_Die child;

	if (!die_entrypc(die, &entry) && x86_image__function(&pev->x86->image, entry, &symbol) &&
	    strglobmatch_any(symbol.name, parts))
		return true;
	/* GCC's function for resuming a coroutine is artificial, and takes a frame_ptr. */
	die_for_each_child(die, &child) {
		if (die_compare_name(&child, "frame_ptr") && die_number(die, DW_AT_artificial))
			return true;
	}
	/* Go calls a generic function through a wrapper for each type. */
	if (dwarf_hasattr(die, DW_AT_trampoline) && strchr(die_name(die), '['))
		return !strchr(wanted, '[');
	if (*die_name(die) != '~' || strstarts(wanted, "_Z"))
		return false;

	/* The destructor that also frees the object calls another, and so does Clang's D1. */
	probe_function__init(&function, die, pev->x86);
	return strglobmatch(mangled, function.by_llvm ? "*D[01]Ev" : "*D0Ev");
}

bool probe_x86__can_fetch(Dwarf_Die *variable, struct probe_finder *pf)
{
	struct probe_function function = { .die = pf->sp_die, .target = pf->pev->x86 };
	struct location location;

	location__of_variable(&location, variable, &function, pf->addr);
	return location.piece->kind != PIECE_NONE && location.piece->kind != PIECE_ADDRESS;
}

static int add_variable(struct probe_trace_event *tev, struct value *value,
			struct perf_probe_arg *arg, Dwarf_Die *scope,
			struct probe_function *function, struct probe_finder *pf)
{
	struct lookup lookup;
	Dwarf_Die *variable = &lookup.variable;
	int err = lookup_variable(&lookup, arg, scope, pf);
	bool at_start = dwarf_tag(scope) == DW_TAG_subprogram &&
			(function->as_called || pf->addr == function->entry);

	if (err < 0)
		return err;
	if (!err || (arg->implied && is_go_result(function, variable)))
		return arg->implied;
	/* A field cannot be named after a tuple's member, as in t.0, so it becomes t_0. */
	if (!arg->name || isdigit(*arg->name))
		scnprintf(value->name, sizeof(value->name), "%s%s%s", arg->var,
			  arg->name ? "_" : "", arg->name ?: "");
	if (!die_peeled_type(variable, &value->type)) {
		value->scalars.damaged = true;
		return value__append(value, tev) ?: 1;
	}

	value__locate(value, variable, at_start, function, pf->addr);
	err = value__follow(value, lookup.field);
	if (at_start && pf->addr == function->entry && is_promoted_float(function, variable) &&
	    dwarf_tag(variable) == DW_TAG_formal_parameter)
		value->scalars.scalar->size = sizeof(double);
	if (!err)
		err = value__append(value, tev);
	return err ?: 1;
}

static bool is_listed_result(struct probe_function *function, Dwarf_Die *die)
{
	return is_go_result(function, die) && !is_repeated_go_result(function, die);
}

static int add_go_results(struct probe_trace_event *tev, struct value *value,
			  struct probe_function *function, struct perf_probe_arg_field *part)
{
	char name[SCALAR_NAME_LEN];
	unsigned int nr = 0, index = 0;
	Dwarf_Die result;
	int err = 0;

	strcpy(name, *value->name ? value->name : "retval");
	die_for_each_child(&function->die, &result)
		nr += is_listed_result(function, &result);
	if (!nr) {
		pr_warning("Cannot fetch $retval: DWARF describes no result of %s.\n",
			   die_name(&function->die));
		return value->implied ? 0 : -ENOTSUP;
	}
	if (nr > 1 && part) {
		pr_err("Cannot fetch a part of $retval: %s has several results.\n",
		       die_name(&function->die));
		return -ENOTSUP;
	}

	die_for_each_child(&function->die, &result) {
		if (err || !is_listed_result(function, &result) ||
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
		err = value__follow(value, part);
		if (!err)
			err = value__append(value, tev);
	}
	return err;
}

/* The generic code shows a small struct of integers as one word. Keep that, before its members. */
static int add_result_word(struct probe_trace_event *tev, const struct value *value)
{
	static const char * const types[] = { "x8", "x16", "x32", "x64" };
	struct value word = *value;

	word.location.piece->route.start = ROUTE_RETVAL;
	word.cast = types[fls(value->scalars.size - 1)];
	return value__append(&word, tev);
}

static int add_whole_result(struct probe_trace_event *tev, struct value *value,
			    struct probe_function *function)
{
	struct scalars *scalars = &value->scalars;
	struct piece *piece = value->location.piece;
	int err;

	if (!scalars__have_float(scalars) && scalars->size <= 8 && piece->kind == PIECE_REGISTER) {
		if (!scalars->aggregate) {
			piece->route.start = ROUTE_RETVAL;
		} else if (probe_function__is_c_or_cxx(function)) {
			err = add_result_word(tev, value);
			if (err || !register_lanes_are_supported() ||
			    (*value->name && !*scalars->scalar->name))
				return err;
			value->implied = true;
		}
	}
	if ((scalars->aggregate || value->location.nr > 1) && !*value->name)
		strcpy(value->name, "retval");
	value->by_members = true;
	return value__append(value, tev);
}

/* @part is the path to a member or an element of the result, or NULL. */
static int add_result(struct probe_trace_event *tev, struct value *value,
		      struct probe_function *function, struct perf_probe_arg_field *part)
{
	struct scalars *scalars = &value->scalars;
	bool has_type;
	int err;

	if (function->language == LANG_GO)
		return add_go_results(tev, value, function, part) ?: 1;

	has_type = die_peeled_type(&function->die, &value->type);
	if (has_type)
		scalars__of_type(scalars, &value->type);
	else
		*scalars = (struct scalars) { .scalar = { { .reason = REASON_VOID } }, .nr = 1 };
	/* In assembly, and with a type that the user gives, $retval is simply the register AX. */
	if (!part && (function->language == LANG_OTHER ||
		      (value->cast && !scalars__have_float(scalars))))
		return 0;

	location__of_result(&value->location, function);
	if (!part || !has_type)
		return add_whole_result(tev, value, function) ?: 1;

	value->by_members = true;
	err = value__follow(value, part);
	if (!err)
		err = value__append(value, tev);
	return err ?: 1;
}

/* perf's parser takes "$retval.x" for a word of the kernel's, so parse it again as a variable. */
static int add_part_of_result(struct probe_trace_event *tev, struct value *value,
			      struct probe_function *function, const char *word)
{
	struct perf_probe_arg arg = { .name = NULL };
	char *text = strdup(word + 1);
	int err = text ? parse_perf_probe_arg(text, &arg) : -ENOMEM;

	if (!err && !arg.field) {
		pr_err("Semantic error: %s is no part of $retval.\n", word);
		err = -EINVAL;
	}
	if (!err && !*value->name && isdigit(*arg.name))
		scnprintf(value->name, sizeof(value->name), "retval_%s", arg.name);
	else if (!err && !*value->name)
		strlcpy(value->name, arg.name, sizeof(value->name));
	if (!err)
		err = add_result(tev, value, function, arg.field);

	clear_perf_probe_arg(&arg);
	free(text);
	return err;
}

int probe_x86__add_arg(struct probe_trace_event *tev, struct perf_probe_arg *arg, Dwarf_Die *scope,
		       struct probe_function *function, struct probe_finder *pf)
{
	const struct perf_probe_point *point = &pf->pev->point;
	struct value value = {
		.language = die_language(scope), .cast = arg->type, .implied = arg->implied,
	};

	function->as_called = point->function && !point->line && !point->lazy_line &&
			      !point->offset;
	strlcpy(value.name, arg->name ?: "", sizeof(value.name));
	if (point->retprobe && strstarts(arg->var, "$retval")) {
		/* A pattern may match functions that return nothing. */
		value.implied = point->function && strisglob(point->function);
		if (strcmp(arg->var, "$retval"))
			return add_part_of_result(tev, &value, function, arg->var);
		return add_result(tev, &value, function, /*part=*/NULL);
	}
	if (!is_c_varname(arg->var))
		return arg->implied;
	return add_variable(tev, &value, arg, scope, function, pf);
}
