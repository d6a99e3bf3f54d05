/* SPDX-License-Identifier: GPL-2.0 */
/* Why a loop is scalar, and whether a vector loop gets to run. */
#ifndef __PERF_SIMD_CAUSES_H
#define __PERF_SIMD_CAUSES_H

#include "entry.h"

/* The name of each cause, or NULL for CAUSE_UNKNOWN */
extern const char * const simd_cause_names[NR_CAUSES];

/* Set the cause of each part of @entry, and its short runs. */
int simd_entry__find_causes(struct simd_entry *entry, struct simd_analysis *analysis);

#endif /* __PERF_SIMD_CAUSES_H */
