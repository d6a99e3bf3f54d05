/* SPDX-License-Identifier: GPL-2.0 */
/* Asking the kernel for extended registers. */
#ifndef __PERF_XREGS_RECORD_H
#define __PERF_XREGS_RECORD_H

#include <stdio.h>

#include "xregs.h"

struct record_opts;

/*
 * Add @name, which is no bit of sample_regs_* here, to @set. Return false on
 * another architecture, and exit if the name is unknown or unavailable.
 */
bool xregs__add_name(struct xregs_set *set, const char *name, bool intr);
void xregs__list(FILE *fp);

void evsel__config_xregs(struct evsel *evsel, const struct record_opts *opts);
/* Explain a failure to open @evsel, or return 0 if its registers are not the cause. */
int evsel__xregs_strerror(struct evsel *evsel, int err, char *msg, size_t size);

#endif /* __PERF_XREGS_RECORD_H */
