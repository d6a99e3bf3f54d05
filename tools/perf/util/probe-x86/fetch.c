// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>

#include "../debug.h"
#include "../probe-file.h"
#include "../probe-finder.h"
#include "fetch.h"

/* The kernel's limits for a name, and for a command less its event and path */
#define ARG_NAME_LEN	32
#define ARGS_TEXT_LEN	3500
#define TYPE_LEN	96

static const char * const reasons[] = {
#define R(name, text) [REASON_##name] = text,
	PROBE_REASONS
#undef R
};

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

/* A function's frame and the variables of its file are always there. A pointer may be null. */
static bool may_fault(const struct route *route)
{
	bool is_safe = route->start == ROUTE_FILE ||
		       route__starts_in(route, BIT(X86_SP) | BIT(X86_BP));

	return route->nr_loads > is_safe;
}

/* Without a @route, the argument has no value here. Without a @name, the kernel gives it one. */
static int append(struct probe_trace_event *tev, char *name, const struct route *route,
		  const char *type)
{
	char text[ROUTE_TEXT_LEN];
	struct probe_trace_arg *arg = &tev->args[tev->nargs];
	char unique[ARG_NAME_LEN + 1];
	size_t len = strlen(name);

	for (char *at = name; *at; at++)
		*at = isalnum(*at) ? *at : '_';
	/* Of a long name, keep the end, which tells it from its neighbours. */
	if (len > ARG_NAME_LEN)
		name += len - ARG_NAME_LEN;
	while (isdigit(*name))
		name++;

	/* a.x and b.x would both be named x, so add a number to the later one. */
	strcpy(unique, name);
	for (int i = 2; has_argument(tev, unique); i++)
		scnprintf(unique, sizeof(unique), "%.*s_%d", ARG_NAME_LEN - 4, name, i);

	tev->nargs++;
	arg->name = len ? strdup(unique) : NULL;
	arg->type = strdup(type);
	if (route) {
		arg->value = strdup(route__format(route, text));
		arg->may_fault = *type != 'f' && !strstr(type, "string") && may_fault(route);
	}
	return (arg->name || !len) && (arg->value || !route) && arg->type ? 0 : -ENOMEM;
}

static void format_type(char type[TYPE_LEN], const struct scalar *scalar, const char *cast)
{
	char kind = cast && !scalar->bits ? *cast : scalar->kind;
	int len;

	if (cast && cast[1] && !scalar->bits) {
		strlcpy(type, cast, TYPE_LEN);
	} else if (kind == 'b') {
		scnprintf(type, TYPE_LEN, "b%u@%u/%u", scalar->bits, scalar->shift,
			  8 * scalar->size);
	} else {
		if (kind == 'f' && !float_types_are_supported()) {
			pr_warning_once("This kernel's probes have no float types, so a float is shown as its bits.\n");
			kind = 'x';
		}
		len = scnprintf(type, TYPE_LEN, "%c%u", kind, 8 * scalar->size);
		if (scalar->count)
			scnprintf(type + len, TYPE_LEN - len, "[%u]", scalar->count);
	}
}

static int append_scalar(struct probe_trace_event *tev, const struct value *value,
			 const struct scalar *scalar)
{
	bool has_type = scalar->kind || (value->cast && value->cast[1] && !scalar->bits);
	enum probe_reason reason = scalar->reason ?: REASON_NO_TYPE;
	char name[2 * SCALAR_NAME_LEN], type[TYPE_LEN], text[ROUTE_TEXT_LEN];
	unsigned int size = scalar->size ?: 1;
	const char *shown = name, *reg;
	struct route route;
	int err = 0;

	/* The kernel counts lanes by the type that it is given. */
	if (value->cast && !scalar->bits && atoi(value->cast + 1) >= 8)
		size = atoi(value->cast + 1) / 8;
	if (!scnprintf(name, sizeof(name), "%s%s", value->name, scalar->name))
		shown = "$retval";
	if (has_type) {
		reason = value__route(value, scalar->offset, size, value->cast ? 0 : scalar->count,
				      &route);
	}

	/*
	 * Fetch an array element by element if it is split over several places. Do so too if
	 * the kernel lacks float types, as its format for the array would print zeros.
	 */
	if (scalar->kind && scalar->count && !value->cast &&
	    (reason ? value->location.nr > 1 : !float_types_are_supported())) {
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
	if (reason) {
		pr_warning("Cannot fetch %s: %s.\n", shown, reasons[reason]);
	} else if (route__needs_lanes(&route) && !register_lanes_are_supported()) {
		reg = route__register_name(&route, text);
		pr_warning("Cannot fetch %s: this kernel's probes cannot read %s%%%s. Use perf record --user-regs=%s.\n",
			   shown, route.lane == ROUTE_NO_LANE ? "" : "a lane of ", reg, reg);
		return 0;
	}
	if (!has_type)
		return 0;

	format_type(type, scalar, value->cast);
	return append(tev, name, reason ? NULL : &route, type);
}

/*
 * The generic code shows a struct or an array of integers as its first word, and so it does
 * any aggregate that the user gives a type. Keep that. The members of a small struct follow.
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
