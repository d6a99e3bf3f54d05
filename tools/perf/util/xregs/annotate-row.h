/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Annotating one row of a report that is sorted by registers. perf counts the
 * samples of an instruction for its symbol, whichever row they are in. So keep
 * them by their cells too, and put a row's share in their place for a while.
 */
#ifndef __PERF_XREGS_ANNOTATE_ROW_H
#define __PERF_XREGS_ANNOTATE_ROW_H

#include <linux/types.h>

struct annotated_source;
struct evsel;
struct hist_entry;
struct symbol;

/* A sample of @period at @addr has been counted for @he's symbol. */
int xregs_rows__count(struct hist_entry *he, u64 addr, u64 period);
/* Leave the counts of the row @he, or with NULL of all rows, in @sym's annotation. */
void xregs_rows__show(struct symbol *sym, struct evsel *evsel, struct hist_entry *he);
void xregs_rows__free(struct annotated_source *src);

#endif /* __PERF_XREGS_ANNOTATE_ROW_H */
