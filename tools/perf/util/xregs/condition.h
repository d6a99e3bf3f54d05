/* SPDX-License-Identifier: GPL-2.0 */
/* A condition of --reg-filter: a key, a comparison, and classes, numbers or words. */
#ifndef __PERF_XREGS_CONDITION_H
#define __PERF_XREGS_CONDITION_H

#include "key.h"

struct xregs_condition;

int xregs_condition__new(struct xregs_condition **cond, const char *text, size_t len);
void xregs_condition__delete(struct xregs_condition *cond);
int xregs_condition__check(struct xregs_condition *cond, struct evlist *evlist);
/* It does not hold for a sample without the value, whatever the comparison. */
bool xregs_condition__holds(struct xregs_condition *cond, const struct xregs_sample *at);

#endif /* __PERF_XREGS_CONDITION_H */
