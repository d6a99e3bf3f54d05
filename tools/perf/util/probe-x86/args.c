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
#include <linux/kernel.h>
#include <linux/string.h>

#include "../debug.h"
#include "../probe-finder.h"
#include "../string2.h"
#include "args.h"
#include "convention.h"
#include "value.h"

/* How many bytes into an optimized function its probe may move */
#define MAX_STRAIGHT_CODE	64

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
	return location.piece->kind != PIECE_NONE;
}

static bool is_variable(Dwarf_Die *die, const char *name)
{
	return (dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter) &&
	       die_matches_qualified(die, name) && !dwarf_hasattr(die, DW_AT_declaration);
}

/* The innermost declaration hides the others, whether or not it has a location. */
static bool find_local(Dwarf_Die *scope, const char *name, u64 address, Dwarf_Die *found)
{
	bool known = false;
	Dwarf_Die child;

	die_for_each_child(scope, &child) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_GNU_formal_parameter_pack ||
		     (tag == DW_TAG_lexical_block && dwarf_haspc(&child, address) > 0)) &&
		    find_local(&child, name, address, found))
			return true;
		if (!known && is_variable(&child, name)) {
			*found = child;
			known = true;
		}
	}
	return known;
}

struct global_search {
	const char *name;
	Dwarf_Die found;
	unsigned int matches;
};

static int find_global(Dwarf_Die *die, void *data)
{
	struct global_search *search = data;
	int tag = dwarf_tag(die);

	if (is_variable(die, search->name) &&
	    (dwarf_hasattr(die, DW_AT_location) || dwarf_hasattr(die, DW_AT_const_value))) {
		search->found = *die;
		search->matches++;
	}
	return tag == DW_TAG_namespace || tag == DW_TAG_module ? DIE_FIND_CB_CONTINUE :
								 DIE_FIND_CB_SIBLING;
}

static bool has_member(Dwarf_Die *class, const char *name, int depth)
{
	Dwarf_Die child, base;

	die_for_each_child(class, &child) {
		if (dwarf_tag(&child) == DW_TAG_member && !strcmp(die_name(&child), name))
			return true;
		if (dwarf_tag(&child) == DW_TAG_inheritance && depth &&
		    die_peeled_type(&child, &base) && has_member(&base, name, depth - 1))
			return true;
	}
	return false;
}

/* Return how many variables have the name. */
static int find_variable(Dwarf_Die *scope, const char *name, struct probe_finder *pf,
			 Dwarf_Die *found)
{
	struct global_search search = { .name = name };
	Dwarf_Die origin;
	Dwarf_Attribute attr;

	if (find_local(scope, name, pf->addr, found))
		return 1;
	/* A copy of a function leaves out what it has no use for, and its static variables. */
	if (dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &attr), &origin) &&
	    find_local(&origin, name, pf->addr, found))
		return 1;

	/* In a method, a member hides a global. */
	if (find_local(scope, "this", pf->addr, &origin) && die_peeled_type(&origin, &origin) &&
	    die_peeled_type(&origin, &origin) && has_member(&origin, name, 8)) {
		pr_err("%s is a member; ask for this->%s.\n", name, name);
		return 0;
	}

	die_find_child(&pf->cu_die, find_global, &search, found);
	if (!search.matches)
		return !!die_find_variable_at(scope, name, pf->addr, found);
	*found = search.found;
	return search.matches;
}

static bool is_complete(struct value *value)
{
	struct scalars *scalars = &value->scalars;

	scalars__of_type(scalars, &value->type);
	for (const struct scalar *s = scalars->scalar; s < scalars->scalar + scalars->nr; s++) {
		for (unsigned int i = 0; s->size && i < (s->count ?: 1); i++) {
			if (value__fetch(value, s->offset + i * s->size, s->size, 0).reason)
				return false;
		}
	}
	return true;
}

/*
 * If a value is passed by its address, and that comes on the stack, GCC gives the whole
 * function the register that it loads the address into.
 */
static bool is_loaded_later(const struct location *location, Dwarf_Die *parameter,
			    struct probe_function *function)
{
	int in_registers = function->language == LANG_FORTRAN ? 6 : 4;
	Dwarf_Die child;

	if (location->exact || location->piece->kind != PIECE_MEMORY ||
	    strstr(location->piece->base, "%sp"))
		return false;

	die_for_each_child(&function->die, &child) {
		if (child.addr == parameter->addr)
			break;
		in_registers -= dwarf_tag(&child) == DW_TAG_formal_parameter;
	}
	return in_registers <= 0;
}

static void locate_parameter(struct value *value, Dwarf_Die *parameter,
			     struct probe_function *function)
{
	struct location *location = &value->location;

	/* Go's DWARF is often wrong about the pieces of a value, so it counts only as a check. */
	if (function->language == LANG_GO || is_promoted_float(function, parameter)) {
		if (is_go_result(function, parameter))
			location__none(location, REASON_NOT_STORED);
		else if (!location__of_parameter(location, function, parameter))
			location__none(location, REASON_OWN_ABI);
		return;
	}

	if (is_loaded_later(location, parameter, function))
		location__none(location, REASON_NOT_STORED);
	if (is_complete(value))
		return;
	/* LLVM's callers pass nothing for an argument, or a half of one, that is not used. */
	if (!function->by_llvm || !function->optimized ||
	    (location->nr == 1 && location->piece->size == WHOLE &&
	     location->piece->reason == REASON_NOT_STORED))
		location__of_parameter(location, function, parameter);
}

/* Return true if @variable is a parameter on entry. */
static bool locate(struct value *value, Dwarf_Die *variable, Dwarf_Die *scope,
		   struct probe_function *function, u64 address)
{
	bool on_entry = address == function->entry && dwarf_tag(scope) == DW_TAG_subprogram &&
			dwarf_tag(variable) == DW_TAG_formal_parameter;

	location__of_variable(&value->location, variable, function, address);
	if (address == function->entry ||
	    address - function->entry < function->body - function->entry)
		location__drop_unstored(&value->location, function);
	if (on_entry)
		locate_parameter(value, variable, function);
	return on_entry;
}

static bool is_wanted(Dwarf_Die *parameter, const struct perf_probe_event *pev)
{
	for (int i = 0; dwarf_tag(parameter) == DW_TAG_formal_parameter && i < pev->nargs; i++) {
		const char *name = pev->args[i].var;

		if (die_compare_name(parameter, name) || !strcmp(name, PROBE_ARG_PARAMS))
			return true;
	}
	return false;
}

static bool has_parameters_at(struct probe_function *function, u64 address,
			      const struct perf_probe_event *pev)
{
	struct value value = { .offset = 0 };
	Dwarf_Die child;

	die_for_each_child(&function->die, &child) {
		if (!is_wanted(&child, pev) || !die_peeled_type(&child, &value.type))
			continue;

		locate(&value, &child, &function->die, function, address);
		/* In optimized code, only a list tells from where on a slot is filled. */
		if (address != function->entry && !value.location.exact &&
		    (!function->by_llvm || strstr(value.location.piece->base, "%sp") ||
		     (value.location.piece->kind == PIECE_MEMORY &&
		      strstr(value.location.piece->base, "%bp"))))
			return false;
		if (!is_complete(&value))
			return false;
	}
	return true;
}

u64 probe_x86__first_address(Dwarf_Die *die, struct perf_probe_event *pev)
{
	struct probe_function function;
	struct code_insn insn;

	probe_function__init(&function, die, pev->x86);
	/* A body that starts with a loop would count its rounds as calls. */
	if (!function.optimized)
		return probe_code__is_loop_head(pev->x86, function.entry, function.body) ?
		       function.entry : function.body;
	if (function.language == LANG_GO)
		return function.entry;

	/* Each call runs the code up to the first jump once. */
	probe_code__for_each_insn(pev->x86, insn, function.entry,
				  function.entry + MAX_STRAIGHT_CODE) {
		if (insn.address != function.entry &&
		    probe_code__is_loop_head(pev->x86, function.entry, insn.address))
			break;
		if (has_parameters_at(&function, insn.address, pev))
			return insn.address;
		if (insn.kind != INSN_OTHER)
			break;
	}
	return function.entry;
}

static int add_variable(struct probe_trace_event *tev, struct value *value,
			struct perf_probe_arg *arg, Dwarf_Die *scope,
			struct probe_function *function, struct probe_finder *pf)
{
	Dwarf_Die variable;
	int matches = find_variable(scope, arg->var, pf, &variable), err;
	bool on_entry;

	if (matches > 1) {
		pr_err("Several variables are named %s; add its namespace or module, as in a::%s.\n",
		       arg->var, arg->var);
		return -EINVAL;
	}
	if (!matches || (arg->implied && is_go_result(function, &variable)))
		return arg->implied;
	if (!arg->name)
		strlcpy(value->name, arg->var, sizeof(value->name));
	if (!die_peeled_type(&variable, &value->type)) {
		value->scalars.damaged = true;
		return value__append(value, tev) ?: 1;
	}

	on_entry = locate(value, &variable, scope, function, pf->addr);
	err = value__follow(value, arg->field);
	if (on_entry && is_promoted_float(function, &variable))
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
		/* Such a struct has always been shown as one word. */
		if (scalars->aggregate)
			value->cast = scalars->size > 4 ? "x64" : scalars->size > 2 ? "x32" :
				      scalars->size > 1 ? "x16" : "x8";
	} else if (scalars->aggregate && !*value->name) {
		strcpy(value->name, "retval");
	}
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
