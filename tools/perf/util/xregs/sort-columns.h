/* SPDX-License-Identifier: GPL-2.0 */
/* Columns of a report that show a key of key.h. Each entry has a cell for each column. */
#ifndef __PERF_XREGS_SORT_COLUMNS_H
#define __PERF_XREGS_SORT_COLUMNS_H

#include "key.h"

struct hist_entry;
struct perf_hpp_fmt;
struct perf_hpp_list;

/* A column's value in an entry */
struct xregs_cell {
	u64 value;
	u8 status;
} __packed;

/* Add a sort key or an output field. The errors are those of xregs_key__parse(). */
int xregs_sort__add(struct perf_hpp_list *list, const char *name, int level, bool output);
/* Call this once all columns are there. A histogram is in the order of its ranges. */
void xregs_sort__finish(struct perf_hpp_list *list);
int xregs_sort__check(struct evlist *evlist);

bool perf_hpp__is_xregs_entry(struct perf_hpp_fmt *fmt);
struct perf_hpp_fmt *xregs_sort__dup(struct perf_hpp_fmt *fmt);

extern unsigned int xregs_sort__nr_cells;

static inline size_t xregs_sort__size(void)
{
	return xregs_sort__nr_cells * sizeof(struct xregs_cell);
}

/* Return @cells, filled for the sample, or NULL if the report has no such column. */
struct xregs_cell *xregs_sort__fill(struct xregs_cell *cells, const struct xregs_sample *at);
/* Do the sample with these @cells and the row @he agree in the row's columns? */
bool xregs_sort__is_in_row(const struct xregs_cell *cells, struct hist_entry *he);

#endif /* __PERF_XREGS_SORT_COLUMNS_H */
