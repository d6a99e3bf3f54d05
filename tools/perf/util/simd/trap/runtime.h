/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer does for a process that has numba, Julia, a JVM or node. */
#ifndef __PERF_SIMD_TRAP_RUNTIME_H
#define __PERF_SIMD_TRAP_RUNTIME_H

#include "../jit/process.h"
#include "task.h"

/* The task has mapped the file @path for execution. */
void trap_runtime__map(struct trap_task *task, const char *path);
/* A JVM sets MXCSR whenever it calls Java code. Make it leave these @exceptions unmasked. */
void trap_runtime__unmask_in_java(struct trap_run *run, struct trap_task *task, u32 exceptions);
/* The generated code at @ip, or NULL. @has_trapped says that @ip is at a float instruction. */
const struct jit_code *trap_runtime__code_at(struct trap_task *task, u64 ip, bool has_trapped);
/* V8 converts and compares a number just to learn its type. Has it done so at @ip? */
bool trap_runtime__tests_type(struct trap_task *task, u64 ip);
/* Is @file a runtime's own code, such as its interpreter? */
bool trap_runtime__is_file(const struct trap_space *space, struct trap_file *file);

#endif /* __PERF_SIMD_TRAP_RUNTIME_H */
