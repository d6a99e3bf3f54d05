// SPDX-License-Identifier: GPL-2.0
/* From a value to the kernel's fetch arguments. */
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
#include "value.h"

/* The kernel's limits for a name, and for a command less its event and path */
#define ARG_NAME_LEN	32
#define ARGS_TEXT_LEN	3500

static const char * const reasons[] = {
#define R(name, text) [REASON_##name] = text,
	PROBE_REASONS
#undef R
};

struct fetch value__fetch(const struct value *value, u64 offset, unsigned int size,
			  unsigned int count)
{
	const struct piece *piece = location__piece_at(&value->location, value->offset + offset);
	struct fetch fetch = { .reason = piece ? piece->reason : REASON_GONE };
	u64 end, room;

	if (fetch.reason)
		return fetch;

	offset += value->offset - piece->start;
	end = offset + size * (count ?: 1);
	room = piece->kind == PIECE_REGISTER && piece->base[1] == 'x' ? 64 : 8;
	fetch.needs_lanes = piece->extended;

	if (piece->kind == PIECE_ADDRESS) {
		fetch.reason = REASON_COMPUTED;
	} else if (piece->kind == PIECE_MEMORY) {
		if (piece->size != WHOLE && end > piece->size)
			fetch.reason = REASON_SPLIT;
		else if (!piece__format_memory(piece, offset, fetch.text))
			fetch.reason = REASON_COMPUTED;
	} else if (end > min(piece->size, room) || offset > end || offset % size ||
		   (piece->kind == PIECE_CONSTANT && count)) {
		fetch.reason = REASON_SPLIT;
	} else if (piece->kind == PIECE_CONSTANT) {
		scnprintf(fetch.text, FETCH_LEN, "\\0x%llx",
			  (unsigned long long)piece->number >> 8 * offset);
	} else {
		bool lane = offset || (count && !piece->extended);

		scnprintf(fetch.text, FETCH_LEN, lane ? "%s.%u" : "%s", piece->base,
			  (unsigned int)(offset / size));
		/* DWARF has one number for a vector register, whatever its width. */
		if (end > 16)
			fetch.text[1] = end > 32 ? 'z' : 'y';
		fetch.needs_lanes |= lane;
	}
	return fetch;
}

static bool is_full(const struct probe_trace_event *tev)
{
	size_t len = 0;

	for (const struct probe_trace_arg *arg = tev->args; arg < tev->args + tev->nargs; arg++)
		len += strlen(arg->name ?: "") + strlen(arg->value ?: "") + strlen(" =:f64[64]");
	return tev->nargs == MAX_PROBE_ARGS || len > ARGS_TEXT_LEN;
}

static bool has_argument(const struct probe_trace_event *tev, const char *name)
{
	for (int i = 0; i < tev->nargs; i++) {
		if (tev->args[i].name && !strcmp(tev->args[i].name, name))
			return true;
	}
	return false;
}

static int append(struct probe_trace_event *tev, char *name, const char *fetch, const char *type)
{
	struct probe_trace_arg *arg = &tev->args[tev->nargs];
	char unique[ARG_NAME_LEN + 1];
	size_t len = strlen(name);

	for (char *at = name; *at; at++)
		*at = isalnum(*at) ? *at : '_';
	/* The end of a path tells it from its neighbours. The kernel names what has no name. */
	for (name += len > ARG_NAME_LEN ? len - ARG_NAME_LEN : 0; isdigit(*name);)
		name++;

	/* a.x and b.x are both named after their member. */
	strcpy(unique, name);
	for (int i = 2; has_argument(tev, unique); i++)
		scnprintf(unique, sizeof(unique), "%.*s_%d", ARG_NAME_LEN - 4, name, i);

	tev->nargs++;
	arg->name = len ? strdup(unique) : NULL;
	arg->value = fetch ? strdup(fetch) : NULL;
	arg->type = strdup(type);
	return (arg->name || !len) && (arg->value || !fetch) && arg->type ? 0 : -ENOMEM;
}

static void format_type(char type[FETCH_LEN], const struct scalar *scalar, const char *cast)
{
	char kind = cast && !scalar->bits ? *cast : scalar->kind;
	int len;

	if (cast && cast[1] && !scalar->bits) {
		strlcpy(type, cast, FETCH_LEN);
	} else if (kind == 'b') {
		scnprintf(type, FETCH_LEN, "b%u@%u/%u", scalar->bits, scalar->shift,
			  8 * scalar->size);
	} else {
		if (kind == 'f' && !float_types_are_supported()) {
			pr_warning_once("This kernel's probes have no float types, so a float is shown as its bits.\n");
			kind = 'x';
		}
		len = scnprintf(type, FETCH_LEN, "%c%u", kind, 8 * scalar->size);
		if (scalar->count)
			scnprintf(type + len, FETCH_LEN - len, "[%u]", scalar->count);
	}
}

static int append_scalar(struct probe_trace_event *tev, const struct value *value,
			 const struct scalar *scalar)
{
	bool has_type = scalar->kind || (value->cast && value->cast[1] && !scalar->bits);
	/* The kernel counts lanes by the type that it is given. */
	unsigned int size = (value->cast && !scalar->bits ? atoi(value->cast + 1) / 8U : 0) ?:
			    scalar->size ?: 1;
	struct fetch fetch = { .reason = scalar->reason ?: REASON_NO_TYPE };
	char name[2 * SCALAR_NAME_LEN], type[FETCH_LEN];
	const char *shown = name, *reg;
	int err = 0;

	if (!scnprintf(name, sizeof(name), "%s%s", value->name, scalar->name))
		shown = "$retval";
	if (has_type)
		fetch = value__fetch(value, scalar->offset, size, value->cast ? 0 : scalar->count);

	/*
	 * The elements of an array that is not in one piece may each be somewhere.
	 * A kernel without floats also gives an array a format that prints zeros.
	 */
	if (scalar->kind && scalar->count && !value->cast &&
	    (fetch.reason ? value->location.nr > 1 : !float_types_are_supported())) {
		for (unsigned int i = 0; i < scalar->count && !err; i++) {
			struct scalar element = *scalar;

			element.count = 0;
			element.offset += i * scalar->size;
			scnprintf(element.name, SCALAR_NAME_LEN, "%s_%u", scalar->name, i);
			err = append_scalar(tev, value, &element);
		}
		return err;
	}

	if (is_full(tev)) {
		pr_warning("Cannot fetch %s: the probe has no room for more arguments.\n", shown);
		return -E2BIG;
	}
	if (fetch.reason) {
		pr_warning("Cannot fetch %s: %s.\n", shown, reasons[fetch.reason]);
	} else if (fetch.needs_lanes && !register_lanes_are_supported()) {
		reg = strchr(fetch.text, '%') + 1;
		pr_warning("Cannot fetch %s: this kernel's probes cannot read %%%.*s. Use perf record --user-regs=%.*s.\n",
			   shown, (int)strcspn(reg, ")"), reg, (int)strcspn(reg, ".)"), reg);
		return 0;
	}
	if (!has_type)
		return 0;

	format_type(type, scalar, value->cast);
	return append(tev, name, fetch.reason ? NULL : fetch.text, type);
}

/*
 * perf has always shown a struct or an array of integers, and a cast of any, as its
 * first word. The members of a small struct follow that.
 */
static void keep_first_word(struct value *value)
{
	struct scalars *scalars = &value->scalars;
	const struct piece *piece = location__piece_at(&value->location, value->offset);
	unsigned int size = min_t(u64, scalars->size, 8);
	bool cast = value->cast && value->cast[1];
	bool alone = cast || !scalars->aggregate || scalars->nr > MAX_SCALARS / 2;

	if (scalars->nr == 1 && !scalars->aggregate && !scalars->scalar->count)
		return;
	if (!cast &&
	    (value->by_members || scalars__have_float(scalars) || !is_power_of_2(size) ||
	     (value->language != LANG_C && value->language != LANG_CXX) ||
	     (!alone && !*scalars->scalar->name) ||
	     (piece && piece->kind != PIECE_MEMORY && register_lanes_are_supported())))
		return;

	scalars->nr = alone ? 0 : scalars->nr;
	memmove(scalars->scalar + 1, scalars->scalar, scalars->nr++ * sizeof(*scalars->scalar));
	scalars->scalar[0] = (struct scalar) { .size = size, .kind = 'x' };
	scalars->too_many = false;
}

static int point_at_string(struct value *value)
{
	int tag = dwarf_tag(&value->type);
	Dwarf_Die element;

	if ((tag != DW_TAG_pointer_type && tag != DW_TAG_array_type) ||
	    !die_peeled_type(&value->type, &element) || die_type_size(&element) != 1) {
		pr_err("Failed to cast into string: %s is not a pointer to char nor an array of it.\n",
		       value->name);
		return -EINVAL;
	}

	if (tag == DW_TAG_pointer_type)
		value__dereference(value);
	else if (value->location.piece->kind != PIECE_MEMORY)
		location__none(&value->location, REASON_SPLIT);
	value->scalars = (struct scalars) { .scalar = { { .size = 1, .kind = 'x' } }, .nr = 1 };
	return 0;
}

int value__append(struct value *value, struct probe_trace_event *tev)
{
	const struct scalars *scalars = &value->scalars;
	int first = tev->nargs, err = 0;
	bool any = value->implied;

	if (value->cast && !*value->cast)
		value->cast = NULL;
	if (value->cast && strstr(value->cast, "string") && !strchr(value->cast, '[') &&
	    point_at_string(value))
		return -EINVAL;

	if (scalars->damaged || !scalars->nr) {
		pr_warning("Cannot fetch %s: %s.\n", *value->name ? value->name : "$retval",
			   scalars->damaged ? reasons[REASON_DAMAGED] :
					      "it is empty, or its type is not described");
		return value->implied ? 0 : -ENOTSUP;
	}

	keep_first_word(value);
	for (unsigned int i = 0; i < scalars->nr && !err; i++)
		err = append_scalar(tev, value, &scalars->scalar[i]);
	if (scalars->too_many)
		pr_warning("Cannot fetch all of %s: it has more than %d members.\n", value->name,
			   MAX_SCALARS - 1);

	for (int i = first; i < tev->nargs; i++)
		any |= !!tev->args[i].value;
	for (int i = first; i < tev->nargs; i++)
		tev->args[i].optional = any;

	if (err)
		return err == -E2BIG && value->implied ? 0 : err;
	return tev->nargs > first || value->implied ? 0 : -ENOTSUP;
}
