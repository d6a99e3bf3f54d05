// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <strings.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "evsel.h"
#include "hist.h"
#include "sort.h"
#include "xregs-key.h"
#include "xregs-sort.h"

static struct column {
	char name[64];
	struct xregs_key key;
	bool checked;
} columns[XREGS_SORT_KEYS];

static unsigned int nr_columns;

static int64_t column__cmp(unsigned int i, struct hist_entry *left, struct hist_entry *right)
{
	const struct xregs_sort_values *l = &left->xregs, *r = &right->xregs;

	if (l->status[i] != r->status[i])
		return r->status[i] - l->status[i];
	return (r->value[i] > l->value[i]) - (r->value[i] < l->value[i]);
}

static const char *column__text(unsigned int i, struct hist_entry *he, char text[LANE_TEXT_LEN])
{
	return xregs_key__format(&columns[i].key, he->xregs.status[i], he->xregs.value[i], text);
}

/* The methods of a sort_entry are not told which entry they belong to. */
#define COLUMN_METHODS(i)								\
static int64_t column##i##__cmp(struct hist_entry *left, struct hist_entry *right)	\
{											\
	return column__cmp(i, left, right);						\
}											\
											\
static int column##i##__snprintf(struct hist_entry *he, char *bf, size_t size,		\
				 unsigned int width)					\
{											\
	char text[LANE_TEXT_LEN];							\
											\
	return scnprintf(bf, size, "%-*s", (int)width, column__text(i, he, text));	\
}

#define COLUMN_ENTRY(i) {				\
	.se_header	= columns[i].name,		\
	.se_cmp		= column##i##__cmp,		\
	.se_snprintf	= column##i##__snprintf,	\
	.se_width_idx	= HISTC_XREGS + (i),		\
}

COLUMN_METHODS(0)
COLUMN_METHODS(1)
COLUMN_METHODS(2)
COLUMN_METHODS(3)
COLUMN_METHODS(4)
COLUMN_METHODS(5)
COLUMN_METHODS(6)
COLUMN_METHODS(7)

static struct sort_entry entries[XREGS_SORT_KEYS] = {
	COLUMN_ENTRY(0), COLUMN_ENTRY(1), COLUMN_ENTRY(2), COLUMN_ENTRY(3),
	COLUMN_ENTRY(4), COLUMN_ENTRY(5), COLUMN_ENTRY(6), COLUMN_ENTRY(7),
};

static bool same_key(const struct xregs_key *a, const struct xregs_key *b)
{
	return a->kind == b->kind && a->reg.pred == b->reg.pred && a->reg.nr == b->reg.nr &&
	       a->reg.qwords == b->reg.qwords && a->type == b->type && a->lane == b->lane;
}

struct sort_entry *xregs_sort__entry(const char *name)
{
	struct xregs_key key;
	unsigned int i;

	if (!xregs_key__parse(&key, name))
		return NULL;

	for (i = 0; i < nr_columns; i++) {
		if (same_key(&key, &columns[i].key))
			return &entries[i];
	}
	if (i == XREGS_SORT_KEYS)
		xregs_usage_err("%s: too many register keys; use at most %d.\n", name,
				XREGS_SORT_KEYS);

	strlcpy(columns[i].name, name, sizeof(columns[i].name));
	columns[i].key = key;
	nr_columns++;
	return &entries[i];
}

struct xregs_sort_values xregs_sort__values(struct hists *hists, const struct perf_sample *sample)
{
	struct xregs_sort_values values = { .status = { 0 } };
	struct evsel *evsel = hists_to_evsel(hists);

	for (unsigned int i = 0; i < nr_columns; i++) {
		struct column *column = &columns[i];

		if (!column->checked)
			xregs_key__check(&column->key, evsel->evlist, column->name);
		column->checked = true;
		values.status[i] = xregs_key__get(&column->key, evsel, sample, &values.value[i]);
	}
	return values;
}

void xregs_sort__calc_col_len(struct hists *hists, struct hist_entry *he)
{
	char text[LANE_TEXT_LEN];

	for (unsigned int i = 0; i < nr_columns; i++) {
		hists__new_col_len(hists, HISTC_XREGS + i,
				   max(strlen(columns[i].name), strlen(column__text(i, he, text))));
	}
}
