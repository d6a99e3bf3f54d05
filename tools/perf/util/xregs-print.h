/* SPDX-License-Identifier: GPL-2.0 */
/* Extended registers as text. */
#ifndef __PERF_XREGS_PRINT_H
#define __PERF_XREGS_PRINT_H

#include <stdio.h>

#include "xregs.h"

struct option;

/* perf script's --reg-type */
int xregs__parse_types(const struct option *opt, const char *str, int unset);
/* Print both sides if that option was given. It implies them if no field asks for either. */
void xregs__fprintf_typed(struct evsel *evsel, const struct perf_sample *sample, FILE *fp);

/* These return false, and print nothing, for a side that is printed like any other. */
bool xregs__fprintf(struct evsel *evsel, const struct perf_sample *sample, bool intr, FILE *fp);
bool xregs__dump(struct evsel *evsel, const struct perf_sample *sample, bool intr);

#endif /* __PERF_XREGS_PRINT_H */
