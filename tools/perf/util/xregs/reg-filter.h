/* SPDX-License-Identifier: GPL-2.0 */
/* One --reg-filter: a key, a comparison, and classes, numbers or words. */
#ifndef __PERF_XREGS_REG_FILTER_H
#define __PERF_XREGS_REG_FILTER_H

#include <linux/list.h>

#include "key.h"

struct xregs_filter {
	struct list_head node;
	struct xregs_key key;
	/* The results of a comparison that pass, as enum lane_order bits */
	unsigned int passing;
	bool negated;
	/* A bit for each enum float_class, and two for the kinds of NaN */
	unsigned int classes;
	char *words;
	unsigned int nr_numbers;
	u64 numbers[];
};

int xregs_filter__new(struct xregs_filter **filter, const char *text);
void xregs_filter__delete(struct xregs_filter *filter);
/* A sample without the register does not match, whatever the comparison. */
bool xregs_filter__matches(const struct xregs_filter *filter, const struct xregs_sample *at);

#endif /* __PERF_XREGS_REG_FILTER_H */
