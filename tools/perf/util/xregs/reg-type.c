// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../evlist.h"
#include "../evsel.h"
#include "key.h"
#include "reg-type.h"

static int add_item(struct xregs_types *types, char *item)
{
	char *equals = strchr(item, '='), *type_name = strim(equals ? equals + 1 : item);
	const struct lane_type *type = lane_type__find(type_name);
	struct xregs_set set;

	if (!type)
		return xregs__mistake("--reg-type: unknown type \"%s\"; the types are %s.",
				      type_name, LANE_TYPE_NAMES);
	if (!equals) {
		types->of_vectors = type;
		return 0;
	}

	*equals = '\0';
	item = xregs__trim(item);
	if (!xregs_set__parse(&set, item) || set.words)
		return xregs__mistake("--reg-type: \"%s\" is no vector or opmask register; name one like xmm0 or k1.",
				      item);
	if (set.preds && type->kind == 'f')
		return xregs__mistake("--reg-type: %s holds no floats; use a type like x16 or u64.",
				      item);

	for (u32 left = set.vectors | set.preds; left; left &= left - 1) {
		types->regs[set.preds ? XREG_PRED : XREG_VECTOR][__builtin_ctz(left)] =
			(struct xreg_type) { type, set.qwords ?: 1, xregs_set__count(&set) == 1 };
	}
	return 0;
}

static struct xregs_types *find_or_add(struct list_head *list, const char *event)
{
	struct xregs_types *types;

	list_for_each_entry(types, list, node) {
		if (!strcmp(types->event ?: "", event))
			return types;
	}

	types = zalloc(sizeof(*types) + strlen(event) + 1);
	if (types) {
		types->event = *event ? strcpy((char *)(types + 1), event) : NULL;
		list_add_tail(&types->node, list);
	}
	return types;
}

int xregs_types__add(struct list_head *list, const char *text)
{
	char *copy = strdup(text), *rest;
	struct xregs_types *types;
	int err = 0;

	if (!copy)
		return -ENOMEM;

	/* An event's name may have colons, and the rest has none. */
	rest = strrchr(copy, ':');
	if (rest)
		*rest++ = '\0';
	types = find_or_add(list, rest ? strim(copy) : "");

	for (rest = rest ?: copy; types && rest && !err;)
		err = add_item(types, strsep(&rest, ","));
	free(copy);
	return types ? err : -ENOMEM;
}

void xregs_types__delete_all(struct list_head *list)
{
	struct xregs_types *types, *next;

	list_for_each_entry_safe(types, next, list, node)
		free(types);
	INIT_LIST_HEAD(list);
}

/* A tracepoint's group and an event's modifiers may be left out. */
static bool is_named(struct evsel *evsel, const char *wanted)
{
	const char *name = evsel__name(evsel), *colon = strchr(name, ':');
	size_t len = strlen(wanted);

	if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT && colon && !strcmp(colon + 1, wanted))
		return true;
	return !strncmp(name, wanted, len) && (!name[len] || name[len] == ':');
}

static bool applies_to(const struct xregs_types *types, struct evsel *evsel)
{
	struct xregs_set set = evsel__xregs(evsel)->set[XREGS_USER];

	xregs_set__add(&set, &evsel__xregs(evsel)->set[XREGS_INTR]);
	for (unsigned int nr = 0; nr < XREGS_NR_VECTORS; nr++) {
		if ((set.vectors >> nr & 1) &&
		    (types->of_vectors || types->regs[XREG_VECTOR][nr].type))
			return true;
		if ((set.preds >> nr & 1) && types->regs[XREG_PRED][nr].type)
			return true;
	}
	return false;
}

static int check(const struct xregs_types *types, struct evlist *evlist)
{
	bool named = !types->event, applies = false;
	struct evsel *evsel;

	for (unsigned int i = 0; i < 2 * XREGS_NR_VECTORS; i++) {
		unsigned int kind = i / XREGS_NR_VECTORS, nr = i % XREGS_NR_VECTORS;
		const struct xreg_type *reg = &types->regs[kind][nr];
		struct xregs_set set = { .qwords = reg->qwords };

		*(kind == XREG_PRED ? &set.preds : &set.vectors) = 1U << nr;
		if (reg->required && evlist__need_xregs(evlist, &set, "--reg-type"))
			return XREGS_EUSAGE;
	}

	evlist__for_each_entry(evlist, evsel) {
		if (!types->event || is_named(evsel, types->event)) {
			named = true;
			applies |= applies_to(types, evsel);
		}
	}
	if (!named)
		return xregs__mistake("--reg-type: there is no event \"%s\"; perf evlist names them.",
				      types->event);
	if (!applies)
		return xregs__mistake("--reg-type: no vector register that it names was recorded; add one, such as --user-regs=xmm0, to perf record.");
	return 0;
}

/* Where an event's @own types leave a register out, use the @general ones for all events. */
static void inherit(struct xregs_types *own, const struct xregs_types *general)
{
	for (unsigned int nr = 0; nr < XREGS_NR_VECTORS; nr++) {
		if (!own->regs[XREG_VECTOR][nr].type && !own->of_vectors)
			own->regs[XREG_VECTOR][nr] = general->regs[XREG_VECTOR][nr];
		if (!own->regs[XREG_PRED][nr].type)
			own->regs[XREG_PRED][nr] = general->regs[XREG_PRED][nr];
	}
	own->of_vectors = own->of_vectors ?: general->of_vectors;
}

int xregs_types__apply(struct list_head *list, struct evlist *evlist)
{
	struct xregs_types *types, *general = NULL;
	struct evsel *evsel;

	list_for_each_entry(types, list, node) {
		if (check(types, evlist))
			return XREGS_EUSAGE;
		if (!types->event)
			general = types;
	}

	evlist__for_each_entry(evlist, evsel) {
		evsel->xregs.types = general;
		list_for_each_entry(types, list, node) {
			if (!types->event || !is_named(evsel, types->event))
				continue;
			if (general)
				inherit(types, general);
			evsel->xregs.types = types;
		}
	}
	return 0;
}

const struct lane_type *xregs_types__of(const struct xregs_types *types, struct xreg *reg)
{
	const struct xreg_type *named;

	if (!types || reg->kind == XREG_WORD)
		return NULL;

	named = &types->regs[reg->kind][reg->nr];
	if (!named->type)
		return reg->kind == XREG_VECTOR ? types->of_vectors : NULL;

	reg->qwords = min(reg->qwords, named->qwords);
	return named->type;
}
