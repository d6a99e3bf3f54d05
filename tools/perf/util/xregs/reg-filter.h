/* SPDX-License-Identifier: GPL-2.0 */
/* One --reg-filter: conditions that are joined by && and ||, as in a tracepoint's filter. */
#ifndef __PERF_XREGS_REG_FILTER_H
#define __PERF_XREGS_REG_FILTER_H

#include <linux/list.h>

#include "key.h"

struct xregs_filter {
	struct list_head node;
	/* It is a condition, or else has parts of which all or any must hold. */
	struct xregs_condition *condition;
	struct list_head parts;
	bool any, negated;
};

int xregs_filter__new(struct xregs_filter **filter, const char *text);
void xregs_filter__delete(struct xregs_filter *filter);
/* Tell of a value that no event has, or that does not suit what it is compared with. */
int xregs_filter__check(struct xregs_filter *filter, struct evlist *evlist);
bool xregs_filter__matches(struct xregs_filter *filter, const struct xregs_sample *at);

#endif /* __PERF_XREGS_REG_FILTER_H */
