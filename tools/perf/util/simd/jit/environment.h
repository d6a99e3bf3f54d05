/* SPDX-License-Identifier: GPL-2.0 */
/* The variables that make runtimes tell of their code. None changes what they compile. */
#ifndef __PERF_SIMD_JIT_ENVIRONMENT_H
#define __PERF_SIMD_JIT_ENVIRONMENT_H

#include <stdbool.h>

/* Add them to perf's own environment, for the command @argv to inherit. The user's values stay. */
void jit_environment__set(const char **argv);
/* Has perf, and not the user, asked node for its jitdump? */
bool jit_environment__has_asked_node(void);
/* What to tell the user of a JVM that has told nothing of its code */
const char *jit_environment__java_hint(void);

#endif /* __PERF_SIMD_JIT_ENVIRONMENT_H */
