/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record and perf report do for perf simd. */
#ifndef __PERF_SIMD_SUMMARY_H
#define __PERF_SIMD_SUMMARY_H

#include <stdio.h>
#include <linux/list.h>

#include "hooks.h"

struct machine;
struct record_opts;

/* Add the registers that the report needs, if the kernel has them, and events if there are none. */
int simd__config_record(struct record_opts *opts, struct evlist *evlist);

/* The command perf simd trap */
int simd__trap(int argc, const char **argv);

struct simd_summary {
	/* The options */
	bool wanted, json;
	const char *fail_on;
	/* A bit for each enum simd_kind of --fail-on, and the command's status */
	unsigned int failing;
	int status;
	struct list_head profiles;
};

#ifdef HAVE_LIBZYDIS_SUPPORT
int simd_summary__init(struct simd_summary *summary);
void simd_summary__exit(struct simd_summary *summary);
/* Call this for each sample in the order of time, and the next for those that pass the filters. */
int simd_summary__follow(struct simd_summary *summary, struct perf_sample *sample,
			 struct machine *machine);
int simd_summary__add(struct simd_summary *summary, const struct xregs_sample *at);
/* Leave out the functions that have less than @min_percent of the samples. Set the status. */
int simd_summary__fprintf(struct simd_summary *summary, struct evlist *evlist, float min_percent,
			  FILE *fp);
#else
#define simd_summary__init(summary) xregs__mistake("perf simd: %s.", SIMD_MISSING)
#define simd_summary__exit(summary)			do { } while (0)
#define simd_summary__follow(summary, sample, machine)	0
#define simd_summary__add(summary, at)			((void)(at), 0)
#define simd_summary__fprintf(summary, ...)		0
#endif

#endif /* __PERF_SIMD_SUMMARY_H */
