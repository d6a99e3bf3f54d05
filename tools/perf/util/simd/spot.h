/* SPDX-License-Identifier: GPL-2.0 */
/* The spot in the code where a sample was taken. What is learnt of the code stays with its dso. */
#ifndef __PERF_SIMD_SPOT_H
#define __PERF_SIMD_SPOT_H

#include "../xregs/named-key.h"
#include "function.h"

struct simd_spot {
	/* A dso's spots outside any function share one dummy function, whose code is unknown. */
	struct simd_function *function;
	/* As objdump shows it */
	u64 address;
};

/* The function of the result is NULL if @al has no map, or if memory is short. */
struct simd_spot simd_spot__of_location(const struct addr_location *al, struct evsel *evsel);
/*
 * The spot of the sample's instruction. For a tracepoint with the user's IP, that is
 * where the task entered the kernel.
 */
struct simd_spot simd_spot__of_sample(const struct xregs_sample *at);
/* Is that spot in user space? */
bool simd_sample__is_of_user(const struct xregs_sample *at);
bool evsel__has_vectors(struct evsel *evsel);

/* Decode the spot's function, and tell why the spot's own code is not known. */
enum simd_lack simd_spot__lack(struct simd_spot spot);
/* Its own line, or that of the inlined call in the user's code that leads to it */
struct simd_line simd_spot__line(struct simd_spot spot);

/* A table that lives as long as @dso, for perf annotate. NULL if the dso has had no spot. */
struct simd_table *simd_dso__annotations(struct dso *dso);

#endif /* __PERF_SIMD_SPOT_H */
