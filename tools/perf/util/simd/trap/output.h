/* SPDX-License-Identifier: GPL-2.0 */
/* Where the report of perf simd trap goes. */
#ifndef __PERF_SIMD_TRAP_OUTPUT_H
#define __PERF_SIMD_TRAP_OUTPUT_H

#include "result.h"

struct trap_output {
	bool json;
	int fd;
	/* It is a file of the report's own, which can be written again and again. */
	bool is_rewritable;
	/* When the last draft was finished, and how long it took */
	u64 drafted_at, draft_cost;
};

/* @path is NULL for standard error, or "-" for standard output. Return 0, or print an error. */
int trap_output__open(struct trap_output *output, const char *path);
/* Keep the places so far on disk, in case the run is killed. Return false if that must wait. */
bool trap_output__draft(struct trap_output *output, struct trap_result *result);
/* Return 0, or -1 with errno. */
int trap_output__write(struct trap_output *output, const struct trap_result *result);

#endif /* __PERF_SIMD_TRAP_OUTPUT_H */
