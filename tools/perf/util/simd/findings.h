/* SPDX-License-Identifier: GPL-2.0 */
/* The rules that turn a report's facts into findings and notes. */
#ifndef __PERF_SIMD_FINDINGS_H
#define __PERF_SIMD_FINDINGS_H

#include "report.h"

/* Bad numbers, modes and lanes, which need the vector registers */
void simd_report__find_bad_values(struct simd_report *report);
/* Loops that could be faster */
void simd_report__find_slow_loops(struct simd_report *report);
void simd_report__add_notes(struct simd_report *report);

#endif /* __PERF_SIMD_FINDINGS_H */
