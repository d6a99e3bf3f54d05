// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "condition.h"
#include "reg-filter.h"

#define MAX_DEPTH	32

static struct xregs_filter *add_part(struct xregs_filter *whole)
{
	struct xregs_filter *part = zalloc(sizeof(*part));

	if (!part)
		return NULL;

	INIT_LIST_HEAD(&part->parts);
	if (whole)
		list_add_tail(&part->node, &whole->parts);
	return part;
}

static bool take(const char **text, const char *token)
{
	*text = skip_spaces(*text);
	if (!strstarts(*text, token))
		return false;
	*text += strlen(token);
	return true;
}

static int parse_list(struct xregs_filter *filter, const char **text, bool any, int depth);

static int parse_term(struct xregs_filter *filter, const char **text, int depth)
{
	const char *start;
	int err;

	filter->negated = take(text, "!");
	if (take(text, "(")) {
		if (depth == MAX_DEPTH)
			return xregs__mistake("--reg-filter: there are over %d levels of brackets.",
					      MAX_DEPTH);
		err = parse_list(filter, text, /*any=*/true, depth + 1);
		return err || take(text, ")") ? err :
		       xregs__mistake("--reg-filter: a bracket is not closed.");
	}

	start = *text;
	*text += strcspn(start, depth ? "&|)" : "&|");
	return xregs_condition__new(&filter->condition, start, *text - start);
}

static int parse_list(struct xregs_filter *filter, const char **text, bool any, int depth)
{
	int err;

	filter->any = any;
	do {
		struct xregs_filter *part = add_part(filter);

		if (!part)
			return -ENOMEM;
		err = any ? parse_list(part, text, /*any=*/false, depth) :
			    parse_term(part, text, depth);
	} while (!err && take(text, any ? "||" : "&&"));
	return err;
}

int xregs_filter__new(struct xregs_filter **result, const char *text)
{
	struct xregs_filter *filter = add_part(NULL);
	int err = filter ? parse_list(filter, &text, /*any=*/true, 0) : -ENOMEM;

	if (!err && *text)
		err = xregs__mistake("--reg-filter: && or || must come before \"%s\".", text);
	if (!err)
		*result = filter;
	else if (filter)
		xregs_filter__delete(filter);
	return err;
}

void xregs_filter__delete(struct xregs_filter *filter)
{
	struct xregs_filter *part, *next;

	list_for_each_entry_safe(part, next, &filter->parts, node)
		xregs_filter__delete(part);
	xregs_condition__delete(filter->condition);
	free(filter);
}

int xregs_filter__check(struct xregs_filter *filter, struct evlist *evlist)
{
	int err = filter->condition ? xregs_condition__check(filter->condition, evlist) : 0;
	struct xregs_filter *part;

	list_for_each_entry(part, &filter->parts, node)
		err = err ?: xregs_filter__check(part, evlist);
	return err;
}

bool xregs_filter__matches(struct xregs_filter *filter, const struct xregs_sample *at)
{
	struct xregs_filter *part;

	if (filter->condition)
		return xregs_condition__holds(filter->condition, at) != filter->negated;

	list_for_each_entry(part, &filter->parts, node) {
		if (xregs_filter__matches(part, at) == filter->any)
			return filter->any != filter->negated;
	}
	return filter->any == filter->negated;
}
