/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The variables that make runtimes tell of their code. None changes what they compile.
 *
 * To "ask" the JVM or node is to give it such options. They can do harm where a script has changed
 * the folder, the user or the root, so no process inherits them. It inherits only JIT_ROOM, a
 * placeholder that reserves space. When java or node starts, and would take no harm, perf
 * overwrites that in its memory. The helper that the options load then restores the environment
 * for the runtime's children. A runtime that is the command itself is asked before it runs.
 */
#ifndef __PERF_SIMD_JIT_ENVIRONMENT_H
#define __PERF_SIMD_JIT_ENVIRONMENT_H

#include <stdbool.h>
#include <time.h>
#include <sys/types.h>

#define JIT_UNSEEN_JVM \
	"Java's code is unknown, as the JVM ran without perf's agent. perf gives that only to a command java that it sees start, and not with --no-jit."

enum jit_request { JIT_JAVA, JIT_NODE, JIT_NR_REQUESTS };

/* Add to perf's own environment, for the command @argv to inherit. */
void jit_environment__set(const char **argv);
/* That command runs as the process @pid. */
void jit_environment__set_pid(pid_t pid);
/* Is @program, a path, that of java or node? This is false before jit_environment__set(). */
bool jit_environment__is_runtime(const char *program);
/* Give perf's options to the process @pid, which runs such a program, or note why not. */
void jit_environment__ask(pid_t pid, bool is_stopped);

/*
 * If the process @pid is a node that perf has asked, the caller must now remove its files. Return
 * a time before those were made. Otherwise, and from the second call on, return 0.
 */
time_t jit_environment__take_files(pid_t pid);

/* No other thread may ask during the calls below. */

/* Does a node still run whose files have not been taken? */
bool jit_environment__expects_files(void);
bool jit_environment__has_seen_java(pid_t pid);
/* Sentences on why runtimes of this kind were not asked, or NULL */
const char *jit_environment__refusals(enum jit_request request);

#endif /* __PERF_SIMD_JIT_ENVIRONMENT_H */
