/* SPDX-License-Identifier: GPL-2.0 */
/* What to change in a slow loop, in the terms of its language. */
#ifndef __PERF_SIMD_ADVICE_H
#define __PERF_SIMD_ADVICE_H

#include "report.h"

/* One sentence for a finding on a slow loop */
const char *simd_finding__advice(const struct simd_finding *finding);

#endif /* __PERF_SIMD_ADVICE_H */
