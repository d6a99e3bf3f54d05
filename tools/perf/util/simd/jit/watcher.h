/* SPDX-License-Identifier: GPL-2.0 */
/* A thread that finds the runtimes among a command's processes, while perf records it. */
#ifndef __PERF_SIMD_JIT_WATCHER_H
#define __PERF_SIMD_JIT_WATCHER_H

#include "process.h"

struct jit_watcher;

/* Watch @pid, which has yet to make its exec, and all that it starts. Return NULL on failure. */
struct jit_watcher *jit_watcher__start(pid_t pid);
/* When generated code was first seen, or 0. Any thread may ask. */
u64 jit_watcher__first_code(const struct jit_watcher *watcher);
/* The functions below need the thread to have been stopped. A second call does nothing. */
void jit_watcher__stop(struct jit_watcher *watcher);

/* The process with a runtime that had the ID @pid at @time, or NULL */
struct jit_process *jit_watcher__process(const struct jit_watcher *watcher, pid_t pid, u64 time);
/* Has a JVM run that told nothing of its code, and whose start perf has not seen? */
bool jit_watcher__has_unseen_jvm(const struct jit_watcher *watcher);
void jit_watcher__delete(struct jit_watcher *watcher);

#endif /* __PERF_SIMD_JIT_WATCHER_H */
