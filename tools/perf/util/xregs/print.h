/* SPDX-License-Identifier: GPL-2.0 */
/* A block of extended registers as text. */
#ifndef __PERF_XREGS_PRINT_H
#define __PERF_XREGS_PRINT_H

#include <stdio.h>

#include "block.h"

/* These two return false, and print nothing, if perf's usual code should print @side. */
bool xregs__fprintf(struct evsel *evsel, const struct perf_sample *sample, enum xregs_side side,
		    FILE *fp);
bool xregs__dump(struct evsel *evsel, const struct perf_sample *sample, enum xregs_side side);

/* Print the members that a sample's object gets, each after a comma, @depth tabs deep. */
void xregs__fprintf_json(struct evsel *evsel, const struct perf_sample *sample, int depth,
			 FILE *fp);

#endif /* __PERF_XREGS_PRINT_H */
