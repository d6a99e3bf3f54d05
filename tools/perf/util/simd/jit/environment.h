/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The variables that make runtimes tell of their code. None changes what they compile.
 *
 * The options for the JVM and node can do harm where a script has changed the folder, the user
 * or the root. So no process inherits them. It inherits the variable JIT_ROOM, which means
 * nothing. When java or node starts, and would take no harm, perf overwrites that variable in
 * its memory. The helper that the options load then restores the environment for its children.
 * A runtime that is the command itself gets its options before it runs.
 */
#ifndef __PERF_SIMD_JIT_ENVIRONMENT_H
#define __PERF_SIMD_JIT_ENVIRONMENT_H

#include <stdbool.h>
#include <time.h>
#include <sys/types.h>

enum jit_request { JIT_JAVA, JIT_NODE, JIT_NR_REQUESTS };

/* Add to perf's own environment, for the command @argv to inherit. */
void jit_environment__set(const char **argv);
/* That command runs as the process @pid. */
void jit_environment__set_pid(pid_t pid);
/* Is @program, a path, that of java or node? This is false before jit_environment__set(). */
bool jit_environment__is_runtime(const char *program);
/* Give perf's options to the process @pid, which runs such a program, or note why not. */
void jit_environment__ask(pid_t pid, bool is_stopped);

/* If the process @pid has got perf's options, return a time before that. Otherwise return 0. */
time_t jit_environment__asked_since(pid_t pid);
/* A sentence on why a runtime did not get them. For node, this is NULL unless one was seen. */
const char *jit_environment__refusal(enum jit_request request);

#endif /* __PERF_SIMD_JIT_ENVIRONMENT_H */
