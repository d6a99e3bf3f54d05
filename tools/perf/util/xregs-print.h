/* SPDX-License-Identifier: GPL-2.0 */
/* Extended registers as text. */
#ifndef __PERF_XREGS_PRINT_H
#define __PERF_XREGS_PRINT_H

#include <stdio.h>

#include "xregs.h"

struct evlist;
struct option;

/* perf script's --reg-type, and the check that the file has its registers. */
int xregs__parse_types(const struct option *opt, const char *str, int unset);
int xregs__check_types(struct evlist *evlist);

/* These return false, and print nothing, for a side that is printed like any other. */
bool xregs__fprintf(struct evsel *evsel, const struct perf_sample *sample, bool intr, FILE *fp);
bool xregs__dump(struct evsel *evsel, const struct perf_sample *sample, bool intr);

#endif /* __PERF_XREGS_PRINT_H */
