// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <errno.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../debug.h"
#include "../dwarf-aux.h"
#include "../probe-event.h"
#include "../probe-file.h"
#include "../probe-finder.h"
#include "../trace-float.h"
#include "args.h"
#include "leaves.h"
#include "place.h"

/* The kernel's limit */
#define ARG_NAME_LEN	32

/* What the user has named: the bytes of a type, from an offset in a place on. */
struct value {
	char name[LEAF_NAME_LEN];
	struct place place;
	u64 offset;
	Dwarf_Die type;
	const char *cast;
	/* It is fine to leave out what cannot be fetched, or to mark a float as not read. */
	bool implied, may_be_missing;
};

struct fetch {
	char text[FETCH_LEN];
	bool needs_lanes;
	/* Why there is none */
	const char *reason;
};

bool probe_x86__applies(struct probe_finder *pf)
{
	GElf_Ehdr header;

	return pf->pev->uprobes && gelf_getehdr(dwarf_getelf(pf->dbg->dbg), &header) &&
	       header.e_machine == EM_X86_64 && header.e_ident[EI_CLASS] == ELFCLASS64;
}

/* Fetch @count elements of @size, or with 0 one, from @offset in @place. */
static struct fetch fetch_at(const struct place *place, u64 offset, unsigned int size,
			     unsigned int count)
{
	struct fetch fetch = { .reason = "it has been optimized out here" };
	const struct piece *piece = place->piece;
	u64 end;

	while (piece < place->piece + place->nr && offset - piece->start >= piece->size)
		piece++;
	if (piece == place->piece + place->nr)
		return fetch;

	offset -= piece->start;
	end = offset + size * (count ?: 1);
	fetch.needs_lanes = piece->extended;
	fetch.reason = piece->reason;
	if (piece->kind == PIECE_NONE)
		return fetch;

	if (end > piece->size || (piece->kind != PIECE_MEMORY && offset % size) ||
	    (piece->kind == PIECE_CONSTANT && (count || end > 8))) {
		fetch.reason = "it is in several pieces";
	} else if (piece->kind == PIECE_MEMORY) {
		scnprintf(fetch.text, FETCH_LEN, "%+lld(%s)", (long long)(piece->number + offset),
			  piece->base);
	} else if (piece->kind == PIECE_CONSTANT) {
		scnprintf(fetch.text, FETCH_LEN, "\\0x%llx",
			  (unsigned long long)piece->number >> 8 * offset);
	} else {
		bool lane = offset || (count && !piece->extended);

		scnprintf(fetch.text, FETCH_LEN, lane ? "%s.%u" : "%s", piece->base,
			  (unsigned int)(offset / size));
		/* DWARF has one number for a vector register, whatever its width. */
		if (end > 16 && fetch.text[1] == 'x')
			fetch.text[1] = end > 32 ? 'z' : 'y';
		fetch.needs_lanes |= lane;
	}
	return fetch;
}

/* Follow ->, . and [] from @value. Return false for what the general code should complain of. */
static bool follow(struct value *value, struct perf_probe_arg_field *field)
{
	for (; field; field = field->next) {
		bool index = field->name[0] == '[';
		int tag = dwarf_tag(&value->type);
		Dwarf_Word offset = 0;
		Dwarf_Die member;

		if (tag == DW_TAG_pointer_type && (index || field->ref)) {
			struct fetch pointer = fetch_at(&value->place, value->offset, 8, 0);
			bool plain = value->place.plain && !pointer.needs_lanes;

			if (pointer.reason)
				place__none(&value->place, pointer.reason);
			else
				place__memory(&value->place, pointer.text, 0);
			value->place.plain = plain;
			value->place.piece->extended = pointer.needs_lanes;
			value->offset = 0;
		} else if (index ? tag != DW_TAG_array_type : field->ref) {
			return false;
		}
		if ((tag == DW_TAG_pointer_type || index) &&
		    !die_get_real_type(&value->type, &value->type))
			return false;

		if (index) {
			if (dwarf_aggregate_size(&value->type, &offset))
				return false;
			value->offset += offset * field->index;
			continue;
		}

		/* An unnamed member is on the way to the one that has the name. */
		do {
			if (!die_find_member(&value->type, field->name, &member) ||
			    dwarf_bitsize(&member) > 0 || !die_get_real_type(&member, &value->type))
				return false;
			if (!die_get_data_member_location(&member, &offset))
				value->offset += offset;
		} while (!dwarf_diename(&member));
	}
	return true;
}

static int append(struct probe_trace_event *tev, const char *name, const char *fetch,
		  const char *type)
{
	struct probe_trace_arg *arg = &tev->args[tev->nargs];
	size_t len = strlen(name);

	if (tev->nargs == MAX_PROBE_ARGS) {
		pr_err("A probe can have at most %d arguments.\n", MAX_PROBE_ARGS);
		return -E2BIG;
	}

	tev->nargs++;
	/* The end of a path tells it from its neighbours. The kernel names what has no name. */
	for (name += len > ARG_NAME_LEN ? len - ARG_NAME_LEN : 0; isdigit(*name);)
		name++;
	arg->name = len ? strdup(name) : NULL;
	arg->value = strdup(fetch);
	arg->type = strdup(type);
	return (arg->name || !len) && arg->value && arg->type ? 0 : -ENOMEM;
}

static void format_type(char type[FETCH_LEN], const struct leaf *leaf, const char *cast)
{
	char kind = cast ? *cast : leaf->kind;
	int len;

	if (cast && cast[1]) {
		strlcpy(type, cast, FETCH_LEN);
		return;
	}

	if (kind == 'f' && !float_types_are_supported()) {
		pr_warning("This kernel's probes have no float types, so a float is shown as its bits.\n");
		kind = 'x';
	}
	len = scnprintf(type, FETCH_LEN, "%c%u", kind, 8 * leaf->size);
	if (leaf->count)
		scnprintf(type + len, FETCH_LEN - len, "[%u]", leaf->count);
}

/* Return 1 if @leaf has been left out with a message. */
static int add_leaf(struct probe_trace_event *tev, const struct value *value,
		    const struct leaf *leaf)
{
	struct fetch fetch = { .reason = leaf->reason };
	char name[2 * LEAF_NAME_LEN], type[FETCH_LEN];
	/* The kernel counts lanes by the type that it is given. */
	unsigned int size = (value->cast && *value->cast ? atoi(value->cast + 1) / 8U : 0) ?:
			    leaf->size ?: 1;
	int err = 0;

	scnprintf(name, sizeof(name), "%s%s", value->name, leaf->name);
	if (leaf->kind || value->cast)
		fetch = fetch_at(&value->place, value->offset + leaf->offset, size, leaf->count);

	/*
	 * The elements of an array that is not in one piece may each be somewhere.
	 * A kernel without floats also gives an array a format that prints zeros.
	 */
	if (leaf->kind && leaf->count &&
	    (fetch.reason ? value->place.nr > 1 : !float_types_are_supported())) {
		for (unsigned int i = 0; i < leaf->count && err >= 0; i++) {
			struct leaf element = *leaf;

			element.count = 0;
			element.offset += i * leaf->size;
			scnprintf(element.name, LEAF_NAME_LEN, "%s_%u", leaf->name, i);
			err = add_leaf(tev, value, &element);
		}
		return min(err, 0);
	}

	if (!fetch.reason && fetch.needs_lanes && !register_lanes_are_supported()) {
		const char *reg = strchr(fetch.text, '%') + 1;

		pr_warning("Cannot fetch %s: this kernel's probes cannot read %%%.*s. Use perf record --user-regs=%.*s.\n",
			   *name ? name : "$retval", (int)strcspn(reg, ")"), reg,
			   (int)strcspn(reg, ".)"), reg);
		return 1;
	}
	if (fetch.reason) {
		pr_warning("Cannot fetch %s: %s.\n", *name ? name : "$retval", fetch.reason);
		/* All the places of one probe must have the same arguments. */
		if (!value->may_be_missing || leaf->kind != 'f' || leaf->count)
			return 1;
		scnprintf(fetch.text, FETCH_LEN, "\\0x%llx",
			  (unsigned long long)trace_float__fault(leaf->size));
	}

	format_type(type, leaf, value->cast);
	return append(tev, name, fetch.text, type);
}

static int add_value(struct probe_trace_event *tev, struct value *value,
		     const struct leaves *leaves)
{
	int before = tev->nargs, err = 0;

	if (value->cast && leaves->nr != 1)
		return 0;

	if (!leaves->nr)
		pr_warning("Cannot fetch %s: it is empty, or its size is not fixed.\n",
			   value->name);
	for (unsigned int i = 0; i < leaves->nr && err >= 0; i++)
		err = add_leaf(tev, value, &leaves->leaf[i]);
	if (leaves->too_many)
		pr_warning("Cannot fetch all of %s: it has more than %d members.\n", value->name,
			   MAX_LEAVES);

	if (err < 0)
		return err;
	return tev->nargs > before || value->implied ? 1 : -ENOTSUP;
}

/* If not, a struct of integers is better shown as its first word, as it always was. */
static bool members_can_be_fetched(const struct leaves *leaves)
{
	for (unsigned int i = 0; i < leaves->nr; i++) {
		if (!leaves->leaf[i].kind)
			return false;
	}
	return register_lanes_are_supported();
}

static int add_result(struct probe_trace_event *tev, struct value *value, struct probe_finder *pf)
{
	struct leaves leaves;

	if (!die_get_real_type(&pf->sp_die, &value->type))
		return 0;

	leaves__of_type(&leaves, &value->type);
	if (!leaves.aggregate && !leaves__have_float(&leaves))
		return 0;
	/* Without floats, a struct of one word has always been shown as that word. */
	if (!leaves__have_float(&leaves) && (leaves.size <= 8 || value->cast))
		return 0;

	place__of_result(&value->place, &pf->sp_die);
	if (!leaves__have_float(&leaves) &&
	    (value->place.piece->kind == PIECE_NONE || !members_can_be_fetched(&leaves)))
		return 0;

	if (leaves.aggregate && !*value->name)
		strcpy(value->name, "retval");
	return add_value(tev, value, &leaves);
}

/* On entry, a slot of the function's own frame has yet to be filled. */
static bool is_whole_on_entry(const struct place *place, Dwarf_Die *type)
{
	const struct piece *last = &place->piece[place->nr - 1];
	Dwarf_Word size;

	for (const struct piece *piece = place->piece; piece <= last; piece++) {
		if (piece->kind == PIECE_NONE ||
		    (piece->kind == PIECE_MEMORY &&
		     (strcmp(piece->base, "%sp") || piece->number <= 0)))
			return false;
	}
	return dwarf_aggregate_size(type, &size) || last->start + last->size >= size;
}

/* A compiler may give an argument no location at all, and on entry the psABI still has one. */
static bool find_variable(Dwarf_Die *scope, const char *name, u64 addr, Dwarf_Die *variable)
{
	if (die_find_variable_at(scope, name, addr, variable))
		return true;

	for (int end = dwarf_child(scope, variable); !end;
	     end = dwarf_siblingof(variable, variable)) {
		if (dwarf_tag(variable) == DW_TAG_formal_parameter &&
		    die_compare_name(variable, name))
			return true;
	}
	return false;
}

static void locate(struct value *value, Dwarf_Die *variable, Dwarf_Die *scope,
		   struct probe_finder *pf)
{
	Dwarf_Addr entry;

	place__of_variable(&value->place, variable, pf);
	if (dwarf_tag(variable) != DW_TAG_formal_parameter ||
	    dwarf_tag(scope) != DW_TAG_subprogram ||
	    die_entrypc(&pf->sp_die, &entry) || entry != pf->addr)
		return;

	/* A frame's slot can look like an argument on the stack, so registers alone are trusted. */
	if (is_whole_on_entry(&value->place, &value->type) &&
	    value->place.piece->kind != PIECE_MEMORY)
		return;
	if (!place__of_parameter(&value->place, &pf->sp_die, dwarf_diename(variable)) &&
	    value->place.piece->kind == PIECE_MEMORY && value->place.piece->number < 0)
		place__none(&value->place, "the function has yet to store it; probe a line of its body");
}

/* Leave as it was what has always worked, for a value without floats. */
static bool is_for_general_code(const struct value *value, const struct leaves *leaves,
				const struct perf_probe_arg *arg)
{
	bool scalar = !leaves->aggregate && leaves->nr == 1 && !leaves->leaf->count;
	const struct piece *first = value->place.piece;

	/* That code has answers for these two, but fails a whole probe for any other. */
	if (first->kind == PIECE_NONE) {
		return !arg->implied && (strstr(first->reason, "static") ||
					 (scalar && strstr(first->reason, "optimized out")));
	}
	return value->place.plain && !first->extended &&
	       (first->kind == PIECE_MEMORY ||
		(!arg->field && (scalar || !members_can_be_fetched(leaves))));
}

bool probe_x86__can_fetch(Dwarf_Die *variable, struct probe_finder *pf)
{
	struct place place;

	place__of_variable(&place, variable, pf);
	return place.piece->kind != PIECE_NONE;
}

int probe_x86__add_arg(struct probe_trace_event *tev, struct perf_probe_arg *arg, Dwarf_Die *scope,
		       struct probe_finder *pf)
{
	struct value value = { .cast = arg->type, .implied = arg->implied };
	struct leaves leaves;
	Dwarf_Die variable;

	strlcpy(value.name, arg->name ?: "", sizeof(value.name));
	if (!strcmp(arg->var, "$retval") && pf->pev->point.retprobe)
		return add_result(tev, &value, pf);

	if (!is_c_varname(arg->var) || (arg->type && strstr(arg->type, "string")))
		return 0;
	if (!find_variable(scope, arg->var, pf->addr, &variable) ||
	    !die_get_real_type(&variable, &value.type)) {
		if (arg->implied)
			pr_warning("Cannot fetch %s: it has been optimized out.\n", arg->var);
		return arg->implied;
	}

	value.may_be_missing = pf->skip_empty_arg;
	locate(&value, &variable, scope, pf);
	if (!follow(&value, arg->field))
		return 0;

	leaves__of_type(&leaves, &value.type);
	if (!leaves__have_float(&leaves) && is_for_general_code(&value, &leaves, arg))
		return 0;

	if (!arg->name)
		strlcpy(value.name, arg->var, sizeof(value.name));
	return add_value(tev, &value, &leaves);
}
