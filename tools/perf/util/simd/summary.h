/* SPDX-License-Identifier: GPL-2.0 */
/* What perf simd records, adds up and says. */
#ifndef __PERF_SIMD_SUMMARY_H
#define __PERF_SIMD_SUMMARY_H

#include <stdio.h>

#include "../xregs/key.h"

struct record_opts;
struct simd_summary;

/* Add the registers that the report needs, and an event if there is none. */
int simd__config_record(struct record_opts *opts, struct evlist *evlist);

/* It is a mistake if @evlist lacks the registers. */
int simd_summary__new(struct simd_summary **summary, struct evlist *evlist);
void simd_summary__delete(struct simd_summary *summary);
/* A thread's samples must come in the order of their time. */
int simd_summary__add(struct simd_summary *summary, const struct xregs_sample *at);
/* Leave out of the table the functions that have less than @min_percent of the samples. */
int simd_summary__fprintf(struct simd_summary *summary, float min_percent, FILE *fp);

#endif /* __PERF_SIMD_SUMMARY_H */
