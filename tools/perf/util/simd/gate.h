/* SPDX-License-Identifier: GPL-2.0 */
/* --fail-on: a kind that was not checked never passes. */
#ifndef __PERF_SIMD_GATE_H
#define __PERF_SIMD_GATE_H

#include "report.h"

#define SIMD_STATUS_FOUND	2

/*
 * @kinds has a bit for each enum simd_kind. Return SIMD_STATUS_FOUND if a report has such a
 * finding, or 0 if none has. If no report could have shown a kind, say so and return -EINVAL.
 */
int simd_gate__check(const struct simd_report *reports, size_t nr, unsigned int kinds);

#endif /* __PERF_SIMD_GATE_H */
