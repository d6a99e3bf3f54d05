/* SPDX-License-Identifier: GPL-2.0 */
/* Sort keys on the values of extended registers. */
#ifndef __PERF_XREGS_SORT_H
#define __PERF_XREGS_SORT_H

#include <linux/types.h>

struct hist_entry;
struct hists;
struct perf_sample;
struct sort_entry;

#define XREGS_SORT_KEYS	8

/* A hist_entry's value for each of the keys in use. */
struct xregs_sort_values {
	u64 value[XREGS_SORT_KEYS];
	u8 status[XREGS_SORT_KEYS];
};

/* Return the sort entry for @name, or NULL if it is not one of ours. Exit on a wrong key. */
struct sort_entry *xregs_sort__entry(const char *name);
/* This exits, with a message, if no event has the registers of a key. */
struct xregs_sort_values xregs_sort__values(struct hists *hists, const struct perf_sample *sample);
void xregs_sort__calc_col_len(struct hists *hists, struct hist_entry *he);

#endif /* __PERF_XREGS_SORT_H */
