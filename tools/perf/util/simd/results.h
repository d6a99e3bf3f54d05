/* SPDX-License-Identifier: GPL-2.0 */
/* From the samples of a recording to its printed reports, and the status of --fail-on. */
#ifndef __PERF_SIMD_RESULTS_H
#define __PERF_SIMD_RESULTS_H

#include <stdio.h>
#include <linux/list.h>

#include "../xregs/named-key.h"

struct evlist;

struct simd_results {
	bool json;
	/* The least share for a function to be shown, or a negative number for the default */
	double min_percent;
	/* A bit for each enum simd_kind of --fail-on */
	unsigned int failing;
	/* A struct simd_profile for each event */
	struct list_head profiles;
};

/* Add the kinds in a @list such as "nan,scalar" to those of --fail-on. */
int simd_results__fail_on(struct simd_results *results, const char *list);
/*
 * Call simd_results__follow() for each sample in the order of time, and simd_results__add() for
 * those that pass the filters.
 */
int simd_results__follow(struct simd_results *results, const struct xregs_sample *at);
int simd_results__add(struct simd_results *results, const struct xregs_sample *at);
/* Return 0, the status of --fail-on, or an error. */
int simd_results__fprintf(struct simd_results *results, struct evlist *evlist, FILE *fp);
void simd_results__exit(struct simd_results *results);

#endif /* __PERF_SIMD_RESULTS_H */
