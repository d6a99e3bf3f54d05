/* SPDX-License-Identifier: GPL-2.0 */
/* The report on the profile of simd-profile.h. */
#ifndef __PERF_TESTS_SIMD_FINDINGS_H
#define __PERF_TESTS_SIMD_FINDINGS_H

#include "simd-profile.h"
#include "simd/report.h"

/* Return what @check says of the report. */
int simd_report_test__run(int (*check)(const struct simd_report *report));

#endif /* __PERF_TESTS_SIMD_FINDINGS_H */
