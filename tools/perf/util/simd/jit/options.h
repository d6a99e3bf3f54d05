/* SPDX-License-Identifier: GPL-2.0 */
/* Search the options that a runtime has been given, wherever it takes them from. */
#ifndef __PERF_SIMD_JIT_OPTIONS_H
#define __PERF_SIMD_JIT_OPTIONS_H

#include "start.h"

/* These return the option that was found, or NULL. The lists end with NULL. */

/* An option matches if it contains one of @texts. */
const char *jit_options__find_java(const struct jit_start *start, const char * const *texts);
/* An option matches one of the glob @patterns. The result is valid until the next call. */
const char *jit_options__find_node(const struct jit_start *start, const char * const *patterns);
/* Find one that makes the JVM read more options from a place that perf does not search. */
const char *jit_options__find_java_elsewhere(const struct jit_start *start);

#endif /* __PERF_SIMD_JIT_OPTIONS_H */
