// SPDX-License-Identifier: GPL-2.0
/* A local variable hides a member of "this", and that a global. Inner scopes hide outer ones. */
#include <dwarf.h>
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "../debug.h"
#include "../probe-finder.h"
#include "../string2.h"
#include "follow.h"
#include "lookup.h"

#define MAX_BASES	8

static bool is_variable(Dwarf_Die *die, const char *name)
{
	return (dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter) &&
	       die_matches_qualified(die, name);
}

/* "using a::x" in C++, or "use a, only: y => x" in Fortran */
static bool imports_variable(Dwarf_Die *die, const char *name, Dwarf_Die *variable)
{
	Dwarf_Attribute attr;

	return dwarf_tag(die) == DW_TAG_imported_declaration &&
	       dwarf_formref_die(dwarf_attr(die, DW_AT_import, &attr), variable) &&
	       dwarf_tag(variable) == DW_TAG_variable &&
	       die_name_starts_with(dwarf_diename(die) ? die : variable, name, strlen(name) + 1);
}

/* The innermost declaration hides the others, whether or not it has a location. */
static bool find_in_block(Dwarf_Die *block, const char *name, u64 address, Dwarf_Die *found)
{
	bool known = false;
	Dwarf_Die child, imported;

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
		} else if (!known && imports_variable(&child, name, &imported)) {
			*found = imported;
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
	Dwarf_Die scopes[MAX_OUTER_SCOPES + 1];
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

	/* Rust splits a crate into units at will, so a variable of another unit is no worse. */
	if (variable->cu != search->pf->cu_die.cu && !die_number(variable, DW_AT_external) &&
	    die_language(variable) != LANG_RUST)
		return OTHER_FILES_OWN;

	for (const char *at = search->name; (at = strstr(at, "::")); at += 2)
		depth--;
	return common_scopes(scopes, search->scopes, min(depth, search->depth)) == depth ?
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

	if (a->cu != b->cu && !die_number(a, DW_AT_external) && has_place(a) && has_place(b))
		return false;
	return die_compare_name(a, dwarf_diename(b)) && die_get_outer_scopes(b, of_b) == depth &&
	       common_scopes(of_a, of_b, depth) == depth;
}

static int consider_global(Dwarf_Die *die, void *data)
{
	struct search *search = data;
	int tag = dwarf_tag(die), fit = NO_FIT;
	Dwarf_Die imported;

	if (is_variable(die, search->name)) {
		fit = fit_of(search, die);
	} else if (imports_variable(die, search->name, &imported)) {
		fit = fit_of(search, die);
		fit = fit >= OUTER_SCOPE ? fit : NO_FIT;
		die = &imported;
	}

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
	/* Rust has the statics of a function in a namespace of its name. */
	if (die_language(scope) == LANG_RUST)
		search.scopes[search.depth++] = *scope;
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

/* A class or a module only declares its static variable. Make @variable the definition. */
static int find_definition(Dwarf_Die *variable, struct probe_finder *pf)
{
	Dwarf_Die scopes[MAX_OUTER_SCOPES], found;
	int depth = die_get_outer_scopes(variable, scopes), len = 0;
	char name[1024];

	if (has_place(variable) || !dwarf_hasattr(variable, DW_AT_declaration) || !depth)
		return 1;

	for (int i = 0; i < depth; i++)
		len += scnprintf(name + len, sizeof(name) - len, "%s::", die_name(&scopes[i]));
	scnprintf(name + len, sizeof(name) - len, "%s", die_name(variable));
	if (find_global(&pf->cu_die, name, pf, &found) > 0 && has_place(&found))
		*variable = found;
	return 1;
}

/* Is @child of a class a base class, or an enum that is not scoped? @type gets that type. */
static bool lends_its_names(Dwarf_Die *child, Dwarf_Die *type)
{
	if (dwarf_tag(child) == DW_TAG_inheritance)
		return die_peeled_type(child, type);

	*type = *child;
	return dwarf_tag(child) == DW_TAG_enumeration_type && !die_number(child, DW_AT_enum_class);
}

/* Find a static member or an enumerator. @unknown gets a base class that is only declared. */
static bool find_in_class(Dwarf_Die *class, const char *name, int depth, Dwarf_Die *found,
			  const char **unknown)
{
	Dwarf_Die child, inner;

	if (dwarf_hasattr(class, DW_AT_declaration))
		*unknown = die_name(class);

	die_for_each_child(class, found) {
		int tag = dwarf_tag(found);

		if ((tag == DW_TAG_variable || tag == DW_TAG_member || tag == DW_TAG_enumerator) &&
		    die_compare_name(found, name))
			return true;
	}
	die_for_each_child(class, &child) {
		if (depth && lends_its_names(&child, &inner) &&
		    find_in_class(&inner, name, depth - 1, found, unknown))
			return true;
	}
	return false;
}

static bool is_static(Dwarf_Die *variable)
{
	Dwarf_Attribute attr;
	Dwarf_Op *op;
	size_t nr;

	if (dwarf_tag(variable) == DW_TAG_enumerator)
		return false;
	if (!dwarf_attr(variable, DW_AT_location, &attr))
		return has_place(variable) || dwarf_hasattr(variable, DW_AT_declaration);
	return !dwarf_getlocation(&attr, &op, &nr) && nr &&
	       (op->atom == DW_OP_addr || op->atom == DW_OP_addrx);
}

/*
 * Look in the classes and functions around @scope. A name there hides a global, even if a probe
 * cannot fetch it.
 */
static int find_in_outer_scopes(Dwarf_Die *scope, const char *name, struct probe_finder *pf,
				Dwarf_Die *found)
{
	Dwarf_Die scopes[MAX_OUTER_SCOPES];
	const char *unknown = NULL;

	for (int i = die_get_outer_scopes(scope, scopes) - 1; i >= 0; i--) {
		int tag = dwarf_tag(&scopes[i]);
		bool is_there = false;

		if (tag == DW_TAG_subprogram)
			is_there = find_in_block(&scopes[i], name, pf->addr, found);
		else if ((tag == DW_TAG_class_type || tag == DW_TAG_structure_type) &&
			 die_language(scope) == LANG_CXX)
			is_there = find_in_class(&scopes[i], name, MAX_BASES, found, &unknown);
		if (!is_there)
			continue;

		if (is_static(found))
			return 1;
		pr_err("Cannot fetch %s: it belongs to %s, and has no place that a probe here can reach.\n",
		       name, die_name(&scopes[i]));
		return -ENOTSUP;
	}
	if (unknown)
		pr_warning("%s cannot be looked for in the class %s, which this unit only declares.\n",
			   name, unknown);
	return 0;
}

/* The name of a Go variable starts with its package, which is also the name of the unit. */
static int find_go_global(struct lookup *lookup, const char *first, Dwarf_Die *scope,
			  struct probe_finder *pf)
{
	char name[512];
	int found;

	scnprintf(name, sizeof(name), "%s.%s", die_name(&pf->cu_die), first);
	found = find_global(scope, name, pf, &lookup->variable);
	if (found > 0 && strglobmatch(die_name(scope), "*.func[0-9]*")) {
		pr_err("DWARF does not tell if this closure has captured a %s; for the package's, write %s.\n",
		       first, name);
		return -ENOTSUP;
	}
	if (found || !lookup->field)
		return found;

	scnprintf(name, sizeof(name), "%s.%s", first, lookup->field->name);
	lookup->field = lookup->field->next;
	return find_global(scope, name, pf, &lookup->variable);
}

/* In Clang's lambda, the object around it is a member that is also named "this". */
static bool find_in_this(struct lookup *lookup, struct perf_probe_arg *arg)
{
	Dwarf_Die type = lookup->variable;
	char *this = (char *)"this";

	lookup->path[0] = (struct perf_probe_arg_field) { &lookup->path[1], this, .ref = true };
	lookup->path[1] = (struct perf_probe_arg_field) { arg->field, arg->var, .ref = true };
	for (int i = 1; i >= 0; i--) {
		/* The pointer, and then its class */
		if (!die_peeled_type(&type, &type) || !die_peeled_type(&type, &type))
			break;
		if (die_find_named_member(&type, arg->var, &type)) {
			lookup->field = &lookup->path[i];
			return true;
		}
		if (!die_find_named_member(&type, this, &type))
			break;
	}
	return false;
}

int lookup_variable(struct lookup *lookup, struct perf_probe_arg *arg, Dwarf_Die *scope,
		    struct probe_finder *pf)
{
	Dwarf_Die *found = &lookup->variable;
	const char *name = arg->var;
	int ret;

	*lookup = (struct lookup) { .field = arg->field };
	if (find_local(scope, name, pf->addr, found))
		return find_definition(found, pf);
	/* $params and $vars also name the variables of the functions that are inlined here. */
	if (arg->implied)
		return !!die_find_variable_at(scope, name, pf->addr, found);
	if (die_language(scope) == LANG_GO)
		return find_go_global(lookup, name, scope, pf);
	if (die_language(scope) == LANG_CXX && find_local(scope, "this", pf->addr, found) &&
	    find_in_this(lookup, arg))
		return 1;

	ret = find_in_outer_scopes(scope, name, pf, found) ?: find_global(scope, name, pf, found);
	if (ret)
		return ret < 0 ? ret : find_definition(found, pf);
	return !!die_find_variable_at(scope, name, pf->addr, found);
}
