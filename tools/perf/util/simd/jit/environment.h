/* SPDX-License-Identifier: GPL-2.0 */
/* The variables that make runtimes tell of their code. None changes what they compile. */
#ifndef __PERF_SIMD_JIT_ENVIRONMENT_H
#define __PERF_SIMD_JIT_ENVIRONMENT_H

#include <time.h>

/* This spelling tells perf's option from a user's. */
#define JIT_NODE_OPTION	"--perf_prof"

/* @argv is NULL if perf has left the environment alone. */
struct jit_command {
	const char **argv;
	time_t started;
	/* What perf has added to JAVA_TOOL_OPTIONS and to NODE_OPTIONS. Each may be NULL. */
	const char *java_option, *node_option;
	/* The path of the agent that @java_option loads */
	const char *agent;
};

/* Add them to perf's own environment, for the command @argv to inherit. The user's values stay. */
void jit_environment__set(const char **argv);
struct jit_command jit_environment__command(void);
/* If V8 cannot make its log in node's current @folder, it writes that to standard output. */
bool jit_folder__takes_log(const char *folder);
/* What to tell the user of a JVM that has told nothing of its code */
const char *jit_environment__java_hint(void);

#endif /* __PERF_SIMD_JIT_ENVIRONMENT_H */
