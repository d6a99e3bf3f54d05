/* SPDX-License-Identifier: GPL-2.0 */
/* A process with a runtime that generates code, and what that runtime has told of its code. */
#ifndef __PERF_SIMD_JIT_PROCESS_H
#define __PERF_SIMD_JIT_PROCESS_H

#include "debugger.h"
#include "dump.h"

#define JIT_MAX_DEBUGGERS	4

struct jit_process {
	/* A JVM may be there beside another runtime, as with JPype, so it has its own flag. */
	enum x86_runtime runtime;
	bool has_jvm;
	struct jit_memory memory;
	struct jit_index index;
	/* A process may have several copies of LLVM, each with a list of its own. */
	struct jit_debugger debuggers[JIT_MAX_DEBUGGERS];
	struct jit_dump dump;
	bool has_mapped_dump;
	/* The path of a jitdump whose header has yet to show who writes it, from malloc() */
	char *new_dump;
	/* The jitdump may have records that are not in @index. */
	bool has_unread_records;
};

/* Is @path a file whose mapping shows a runtime? This only looks at the name. */
bool jit_process__cares_for(const char *path);

/* These two return NULL if memory is short. */
struct jit_process *jit_process__new(pid_t pid);
struct jit_process *jit_process__fork(const struct jit_process *parent, pid_t pid);
void jit_process__delete(struct jit_process *process);

/* The process has mapped the file @path, for which jit_process__cares_for() holds. */
void jit_process__map(struct jit_process *process, const char *path);
/*
 * Read LLVM's lists and V8's buffer, and remove the files that node has written for perf.
 * Return false once the program has ended.
 */
bool jit_process__poll(struct jit_process *process);
/* The program has ended. What is known of its code stays. */
void jit_process__end(struct jit_process *process);

/* The code that was at @address at @time, or NULL. */
struct jit_code *jit_process__code_at(struct jit_process *process, u64 address, u64 time);
/* The runtime that has generated @code, as in "numba" */
const char *jit_process__runtime(const struct jit_process *process, const struct jit_code *code);

static inline bool jit_process__has_code(const struct jit_process *process)
{
	return process->index.codes || process->dump.fd >= 0;
}

/* Is it a JVM without perf's agent? */
static inline bool jit_process__is_silent_jvm(const struct jit_process *process)
{
	return process->has_jvm && !process->has_mapped_dump;
}

#endif /* __PERF_SIMD_JIT_PROCESS_H */
