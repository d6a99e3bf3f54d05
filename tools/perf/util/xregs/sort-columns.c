// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../hist.h"
#include "../symbol_conf.h"
#include "sort-columns.h"

#define LANE_0	" (lane 0)"

struct column {
	struct perf_hpp_fmt hpp;
	struct xregs_key key;
	char heading[XREGS_KEY_LEN + sizeof(LANE_0)];
	/* The index of its cell */
	unsigned int slot;
};

unsigned int xregs_sort__nr_cells;

static struct column *column_of(struct perf_hpp_fmt *fmt)
{
	return container_of(fmt, struct column, hpp);
}

/* In the end, every column is in the list of sort keys. */
#define for_each_column(list, fmt)				\
	perf_hpp_list__for_each_sort_list(list, fmt)		\
		if (perf_hpp__is_xregs_entry(fmt))

static const struct xregs_cell *cell_of(struct perf_hpp_fmt *fmt, struct hist_entry *he)
{
	static const struct xregs_cell none = { .status = XREG_NOT_RECORDED };

	/* An entry for a block of code has no sample behind it. */
	return he->xregs_cells ? &he->xregs_cells[column_of(fmt)->slot] : &none;
}

static const char *text_of(struct perf_hpp_fmt *fmt, struct hist_entry *he,
			   char text[XREGS_TEXT_LEN])
{
	const struct xregs_cell *cell = cell_of(fmt, he);

	if (cell->status != XREG_VALID)
		return cell->status == XREG_NOT_CAPTURED ? "not captured" : "not recorded";
	return xregs_key__format(&column_of(fmt)->key, cell->value, text);
}

static int column__width(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp __maybe_unused,
			 struct hists *hists __maybe_unused)
{
	return fmt->user_len ?: fmt->len;
}

static int put(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, const char *text)
{
	/* Between the separators of -t, there is no padding. */
	return scnprintf(hpp->buf, hpp->size, "%-*s",
			 symbol_conf.field_sep ? 0 : column__width(fmt, hpp, NULL), text);
}

static int column__header(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hists *hists,
			  int line, int *span __maybe_unused)
{
	return put(fmt, hpp, line == hists->hpp_list->nr_header_lines - 1 ? fmt->name : "");
}

static int column__entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	char text[XREGS_TEXT_LEN], *at;
	const char *shown = text_of(fmt, he, text);

	/* If commas separate the fields, print those in [1,10) or nearest,ftz as colons. */
	while (shown == text && symbol_conf.field_sep && *symbol_conf.field_sep == ',' &&
	       (at = strchr(text, ',')))
		*at = ':';
	return put(fmt, hpp, shown);
}

/* Widen the column, and its twin among the output fields, for @he. */
static void column__init(struct perf_hpp_fmt *fmt, struct hist_entry *he)
{
	char text[XREGS_TEXT_LEN];
	struct perf_hpp_fmt *field;

	fmt->len = max_t(int, fmt->len, strlen(text_of(fmt, he, text)));
	perf_hpp_list__for_each_format(&perf_hpp_list, field) {
		if (fmt->equal(fmt, field))
			field->len = max(field->len, fmt->len);
	}
}

static int64_t compare(const struct xregs_cell *left, const struct xregs_cell *right)
{
	if (left->status != right->status)
		return right->status - left->status;
	return (right->value > left->value) - (right->value < left->value);
}

static int64_t column__cmp(struct perf_hpp_fmt *fmt, struct hist_entry *left,
			   struct hist_entry *right)
{
	return compare(cell_of(fmt, left), cell_of(fmt, right));
}

bool perf_hpp__is_xregs_entry(struct perf_hpp_fmt *fmt)
{
	return fmt->cmp == column__cmp;
}

static bool column__equal(struct perf_hpp_fmt *a, struct perf_hpp_fmt *b)
{
	return perf_hpp__is_xregs_entry(a) && perf_hpp__is_xregs_entry(b) &&
	       xregs_key__equal(&column_of(a)->key, &column_of(b)->key);
}

static void column__free(struct perf_hpp_fmt *fmt)
{
	free(column_of(fmt));
}

struct perf_hpp_fmt *xregs_sort__dup(struct perf_hpp_fmt *fmt)
{
	struct column *copy = memdup(column_of(fmt), sizeof(*copy));

	if (!copy)
		return NULL;

	copy->hpp.name = copy->heading;
	INIT_LIST_HEAD(&copy->hpp.list);
	INIT_LIST_HEAD(&copy->hpp.sort_list);
	return &copy->hpp;
}

int xregs_sort__add(struct perf_hpp_list *list, const char *name, int level, bool output)
{
	struct column column = {
		.hpp = {
			.header	= column__header,
			.width	= column__width,
			.entry	= column__entry,
			.init	= column__init,
			.cmp	= column__cmp,
			.collapse = column__cmp,
			.sort	= column__cmp,
			.equal	= column__equal,
			.free	= column__free,
			.level	= level,
		},
	};
	struct perf_hpp_fmt *fmt;
	int err;

	/* Cells are filled only for the global perf_hpp_list, not for a command's own list. */
	if (list != &perf_hpp_list)
		return -ESRCH;

	err = xregs_key__parse_single(&column.key, name);
	if (err)
		return err;
	if (column.key.named && column.key.named->print)
		return xregs__mistake("%s is a field of perf script only.", name);

	for_each_column(list, fmt) {
		if (!output && column__equal(fmt, &column.hpp))
			return 0;
	}

	column.hpp.len = scnprintf(column.heading, sizeof(column.heading), "%s%s", name,
				   column.key.lane_is_implied && !*column.key.field ? LANE_0 : "");
	fmt = xregs_sort__dup(&column.hpp);
	if (!fmt)
		return -ENOMEM;

	if (output)
		perf_hpp_list__column_register(list, fmt);
	else
		perf_hpp_list__register_sort_field(list, fmt);
	return 0;
}

void xregs_sort__finish(struct perf_hpp_list *list)
{
	struct perf_hpp_fmt *fmt, *field, *next;
	bool histogram = false;
	LIST_HEAD(overheads);

	xregs_sort__nr_cells = 0;
	for_each_column(list, fmt) {
		struct column *column = column_of(fmt);

		column->slot = xregs_sort__nr_cells++;
		histogram |= column->key.ending == XREGS_KEY_LOG10 ||
			     column->key.ending == XREGS_KEY_LOG2;
		perf_hpp_list__for_each_format(list, field) {
			if (column__equal(fmt, field))
				column_of(field)->slot = column->slot;
		}
	}

	/* A hierarchy takes the first field for its overhead. */
	if (!histogram || symbol_conf.report_hierarchy)
		return;

	/* Sort by the keys, and only then by the overhead that perf has put before them. */
	list_for_each_entry_safe(fmt, next, &list->sorts, sort_list) {
		if (perf_hpp__is_xregs_entry(fmt) || perf_hpp__is_sort_entry(fmt) ||
		    perf_hpp__is_dynamic_entry(fmt))
			break;
		list_move_tail(&fmt->sort_list, &overheads);
	}
	list_splice_tail(&overheads, &list->sorts);
}

int xregs_sort__check(struct evlist *evlist)
{
	struct perf_hpp_fmt *fmt;

	for_each_column(&perf_hpp_list, fmt) {
		const struct xregs_key *key = &column_of(fmt)->key;

		if (xregs_key__check(key, evlist, key->text))
			return XREGS_EUSAGE;
	}
	return 0;
}

struct xregs_cell *xregs_sort__fill(struct xregs_cell *cells, const struct xregs_sample *at)
{
	struct perf_hpp_fmt *fmt;

	if (!xregs_sort__nr_cells)
		return NULL;

	for_each_column(&perf_hpp_list, fmt) {
		struct column *column = column_of(fmt);
		u64 value;
		u8 status = xregs_key__get(&column->key, at, &value);

		cells[column->slot] = (struct xregs_cell) { value, status };
	}
	return cells;
}

bool xregs_sort__is_in_row(const struct xregs_cell *cells, struct hist_entry *he)
{
	struct perf_hpp_fmt *fmt;

	/* In a hierarchy, a row has the columns of its level, and is within its parent. */
	for (; he; he = he->parent_he) {
		for_each_column(he->hpp_list ?: &perf_hpp_list, fmt) {
			if (compare(&cells[column_of(fmt)->slot], cell_of(fmt, he)))
				return false;
		}
	}
	return true;
}
