/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two printers of a report. Both leave out the functions with under @min_percent of the time.
 */
#ifndef __PERF_SIMD_PRINT_H
#define __PERF_SIMD_PRINT_H

#include <stdio.h>

#include "report.h"

void simd_report__fprintf(const struct simd_report *report, double min_percent, FILE *fp);
int simd_reports__fprintf_json(const struct simd_report *reports, size_t nr, double min_percent,
			       FILE *fp);

#endif /* __PERF_SIMD_PRINT_H */
