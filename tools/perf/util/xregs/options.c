// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include <subcmd/parse-options.h>

#include "../evlist.h"
#include "../evsel.h"
#include "reg-filter.h"
#include "options.h"
#include "sort-columns.h"
#include "reg-type.h"

static void drop_filters(struct xregs_query *query)
{
	struct xregs_filter *filter, *next;

	list_for_each_entry_safe(filter, next, &query->filters, node)
		xregs_filter__delete(filter);
	INIT_LIST_HEAD(&query->filters);
}

int xregs_query__parse_filter(const struct option *opt, const char *str, int unset)
{
	struct xregs_query *query = opt->value;
	struct xregs_filter *filter;

	if (unset) {
		drop_filters(query);
	} else if (!query->err) {
		query->err = xregs_filter__new(&filter, str);
		if (!query->err)
			list_add_tail(&filter->node, &query->filters);
	}
	return 0;
}

int xregs_query__parse_types(const struct option *opt, const char *str, int unset)
{
	struct xregs_query *query = opt->value;

	if (unset)
		xregs_types__delete_all(&query->types);
	else if (!query->err)
		query->err = xregs_types__add(&query->types, str);
	return 0;
}

bool xregs_query__add_field(struct xregs_query *query, const char *name, u32 event_types)
{
	struct xregs_field field = { .event_types = event_types }, *fields;
	int err = xregs_key__parse_single(&field.key, name);

	if (err == -ESRCH)
		return false;

	fields = err ? NULL : realloc(query->fields, (query->nr_fields + 1) * sizeof(field));
	if (fields) {
		fields[query->nr_fields++] = field;
		query->fields = fields;
	} else {
		query->err = err ?: -ENOMEM;
	}
	return true;
}

void xregs_query__drop_fields(struct xregs_query *query, u32 event_types)
{
	for (unsigned int i = 0; i < query->nr_fields; i++)
		query->fields[i].event_types &= ~event_types;
}

void xregs_query__exit(struct xregs_query *query)
{
	drop_filters(query);
	xregs_types__delete_all(&query->types);
	zfree(&query->fields);
}

static int check(struct xregs_query *query, struct evlist *evlist)
{
	struct xregs_filter *filter;

	list_for_each_entry(filter, &query->filters, node) {
		if (xregs_filter__check(filter, evlist))
			return XREGS_EUSAGE;
	}
	for (unsigned int i = 0; i < query->nr_fields; i++) {
		const struct xregs_key *key = &query->fields[i].key;

		if (query->fields[i].event_types && xregs_key__check(key, evlist, key->text))
			return XREGS_EUSAGE;
	}
	return xregs_types__apply(&query->types, evlist) ?: xregs_sort__check(evlist);
}

int xregs_query__check(struct xregs_query *query, struct evlist *evlist)
{
	if (!query->err && !query->checked && evlist && !evlist__empty(evlist)) {
		query->err = check(query, evlist);
		query->checked = true;
	}
	return query->err;
}

int xregs_query__filter_out(struct xregs_query *query, const struct xregs_sample *at)
{
	struct xregs_filter *filter;

	if (xregs_query__check(query, at->evsel->evlist))
		return query->err;

	list_for_each_entry(filter, &query->filters, node) {
		if (!xregs_filter__matches(filter, at))
			return 1;
	}
	return 0;
}

/* Each value is one word, also where there is none, so that the lines are a table. */
void xregs_query__fprintf_fields(const struct xregs_query *query, const struct xregs_sample *at,
				 unsigned int event_type, FILE *fp)
{
	char text[XREGS_TEXT_LEN];
	u64 value;

	for (unsigned int i = 0; i < query->nr_fields; i++) {
		const struct xregs_key *key = &query->fields[i].key;

		if (!(query->fields[i].event_types >> event_type & 1))
			continue;
		fputc(' ', fp);
		if (key->named && key->named->print)
			key->named->print(at, fp);
		else if (xregs_key__get(key, at, &value))
			fputs("n/a", fp);
		else
			fputs(xregs_key__format(key, value, text), fp);
	}
}
