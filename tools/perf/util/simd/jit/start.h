/* SPDX-License-Identifier: GPL-2.0 */
/* What a program is started with: one that perf is about to run, or one that has just begun. */
#ifndef __PERF_SIMD_JIT_START_H
#define __PERF_SIMD_JIT_START_H

#include <limits.h>
#include <string.h>

#include "memory.h"

/* Strings, one behind the other. @text is from malloc(). */
struct jit_words {
	char *text;
	size_t size;
};

/* Read the file /proc/@pid/@name. */
bool jit_words__read(struct jit_words *words, pid_t pid, const char *name);

#define jit_words__for_each(words, word)					\
	for (const char *word = (words)->text; word < (words)->text + (words)->size;	\
	     word += strlen(word) + 1)

struct jit_start {
	/* For a command that has yet to run, this is perf itself, whose user and folder it gets. */
	struct jit_memory memory;
	/* The path of its ELF file, without symbolic links */
	char program[PATH_MAX];
	struct jit_words arguments, environment;
	/* Where the process has @environment */
	u64 environment_address;
};

/* These return false if there is no such ELF program. Call jit_start__exit() in either case. */
bool jit_start__read_command(struct jit_start *start, const char **argv);
bool jit_start__read_process(struct jit_start *start, pid_t pid);
void jit_start__exit(struct jit_start *start);

/* The value of the variable @name, as a pointer into start->environment, or NULL */
const char *jit_start__variable(const struct jit_start *start, const char *name);
/* Has the process @pid, which is java or node, certainly not read its options yet? */
bool jit_start__is_early(pid_t pid);
/* Write "/proc/PID/@name" to @path, and return that. */
const char *jit_start__in_proc(const struct jit_start *start, const char *name,
			       char path[PATH_MAX]);

#endif /* __PERF_SIMD_JIT_START_H */
