// SPDX-License-Identifier: GPL-2.0
/* A local variable hides a member of "this", and that a global. Inner scopes hide outer ones. */
#include <dwarf.h>
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "../debug.h"
#include "../probe-finder.h"
#include "lookup.h"
#include "value.h"

static bool is_variable(Dwarf_Die *die, const char *name)
{
	return (dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter) &&
	       die_matches_qualified(die, name);
}

/* The innermost declaration hides the others, whether or not it has a location. */
static bool find_in_block(Dwarf_Die *block, const char *name, u64 address, Dwarf_Die *found)
{
	bool known = false;
	Dwarf_Die child;

	die_for_each_child(block, &child) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_GNU_formal_parameter_pack || tag == DW_TAG_common_block ||
		     (tag == DW_TAG_lexical_block && dwarf_haspc(&child, address) > 0)) &&
		    find_in_block(&child, name, address, found))
			return true;
		if (!known && is_variable(&child, name) &&
		    !dwarf_hasattr(&child, DW_AT_declaration)) {
			*found = child;
			known = true;
		}
	}
	return known;
}

static bool find_local(Dwarf_Die *scope, const char *name, u64 address, Dwarf_Die *found)
{
	Dwarf_Attribute attr;
	Dwarf_Die origin;

	/* A copy of a function leaves out what it has no use for, and its static variables. */
	return find_in_block(scope, name, address, found) ||
	       (dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &attr), &origin) &&
		find_in_block(&origin, name, address, found));
}

/* How well a global fits. One in a scope around the function adds that scope's depth. */
enum { NO_FIT, OTHER_FILES_OWN, OTHER_SCOPE, OUTER_SCOPE };

struct search {
	const char *name;
	struct probe_finder *pf;
	Dwarf_Die scopes[MAX_OUTER_SCOPES];
	int depth;
	/* The best so far */
	Dwarf_Die found;
	int fit;
	bool ambiguous;
};

static int common_scopes(Dwarf_Die *a, Dwarf_Die *b, int most)
{
	int nr = 0;

	while (nr < most && die_compare_name(&a[nr], dwarf_diename(&b[nr])))
		nr++;
	return nr;
}

static int fit_of(struct search *search, Dwarf_Die *variable)
{
	Dwarf_Die scopes[MAX_OUTER_SCOPES];
	int depth = die_get_outer_scopes(variable, scopes);

	/* A unit of Rust's is any part of a crate. */
	if (variable->cu != search->pf->cu_die.cu && !die_number(variable, DW_AT_external) &&
	    die_language(variable) != LANG_RUST)
		return OTHER_FILES_OWN;

	for (const char *at = search->name; (at = strstr(at, "::")); at += 2)
		depth--;
	return depth >= 0 && common_scopes(scopes, search->scopes, min(depth, search->depth)) == depth ?
	       OUTER_SCOPE + depth : OTHER_SCOPE;
}

static bool has_place(Dwarf_Die *variable)
{
	return dwarf_hasattr(variable, DW_AT_location) ||
	       dwarf_hasattr_integrate(variable, DW_AT_const_value);
}

/* Each unit that uses a global may describe it. */
static bool is_same_global(Dwarf_Die *a, Dwarf_Die *b)
{
	Dwarf_Die of_a[MAX_OUTER_SCOPES], of_b[MAX_OUTER_SCOPES];
	int depth = die_get_outer_scopes(a, of_a);

	return (a->cu == b->cu || die_number(a, DW_AT_external) || !has_place(a) || !has_place(b)) &&
	       die_compare_name(a, dwarf_diename(b)) && die_get_outer_scopes(b, of_b) == depth &&
	       common_scopes(of_a, of_b, depth) == depth;
}

static int consider_global(Dwarf_Die *die, void *data)
{
	struct search *search = data;
	int tag = dwarf_tag(die), fit = is_variable(die, search->name) ? fit_of(search, die) : NO_FIT;

	if (fit > search->fit)
		search->ambiguous = false;
	else if (fit && fit == search->fit)
		search->ambiguous |= !is_same_global(die, &search->found);

	if (fit > search->fit || (fit && fit == search->fit && !has_place(&search->found))) {
		search->found = *die;
		search->fit = fit;
	}
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_common_block ?
	       DIE_FIND_CB_CONTINUE : DIE_FIND_CB_SIBLING;
}

static int find_global(Dwarf_Die *scope, const char *name, struct probe_finder *pf,
		       Dwarf_Die *found)
{
	struct search search = { .name = name, .pf = pf };
	Dwarf_Die unit, split, scopes[MAX_OUTER_SCOPES];
	Dwarf_CU *cu = NULL;
	int depth;
	u8 type;

	search.depth = die_get_outer_scopes(scope, search.scopes);
	die_find_child(&pf->cu_die, consider_global, &search, found);

	/* Clang does not declare what another unit defines, nor gfortran what a module has. */
	if (search.fit != OUTER_SCOPE + search.depth || !has_place(&search.found)) {
		while (!dwarf_get_units(pf->dbg->dbg, cu, &cu, NULL, &type, &unit, &split)) {
			if (type == DW_UT_skeleton && split.addr)
				unit = split;
			if (unit.cu != pf->cu_die.cu)
				die_find_child(&unit, consider_global, &search, found);
		}
	}
	if (search.ambiguous) {
		pr_err("Several variables are named %s; add its namespace or module, as in a::%s.\n",
		       name, name);
		return -EINVAL;
	}

	*found = search.found;
	depth = search.fit == OTHER_SCOPE ? die_get_outer_scopes(found, scopes) : 0;
	if (depth && !strstr(name, "::"))
		pr_info("%s is taken to be that of %s.\n", name, die_name(&scopes[depth - 1]));
	if (search.fit == OTHER_FILES_OWN)
		pr_info("%s is taken to be that of %s.\n", name, die_get_decl_file(found) ?: "?");
	return !!search.fit;
}

/* The name of a Go variable starts with its package, which is also the name of the unit. */
static int find_go_global(struct lookup *lookup, const char *first, Dwarf_Die *scope,
			  struct probe_finder *pf)
{
	char name[512];
	int found;

	scnprintf(name, sizeof(name), "%s.%s", die_name(&pf->cu_die), first);
	found = find_global(scope, name, pf, &lookup->variable);
	if (found || !lookup->field)
		return found;

	scnprintf(name, sizeof(name), "%s.%s", first, lookup->field->name);
	lookup->field = lookup->field->next;
	return find_global(scope, name, pf, &lookup->variable);
}

int lookup_variable(struct lookup *lookup, struct perf_probe_arg *arg, Dwarf_Die *scope,
		    struct probe_finder *pf)
{
	Dwarf_Die *found = &lookup->variable, class;

	*lookup = (struct lookup) { .field = arg->field };
	if (find_local(scope, arg->var, pf->addr, found))
		return 1;

	lookup->is_member = find_local(scope, "this", pf->addr, found) &&
			    die_language(scope) == LANG_CXX && die_peeled_type(found, &class) &&
			    die_peeled_type(&class, &class) && die_has_member(&class, arg->var);
	if (lookup->is_member)
		return 1;

	/* $params and $vars also name the variables of the functions that are inlined here. */
	if (arg->implied)
		return !!die_find_variable_at(scope, arg->var, pf->addr, found);
	if (die_language(scope) == LANG_GO)
		return find_go_global(lookup, arg->var, scope, pf);
	return find_global(scope, arg->var, pf, found) ?:
	       !!die_find_variable_at(scope, arg->var, pf->addr, found);
}
