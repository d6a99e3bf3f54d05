/* SPDX-License-Identifier: GPL-2.0 */
/* Keep the tracer's record of threads and processes in step with clone, exec and exit. */
#ifndef __PERF_SIMD_TRAP_FAMILY_H
#define __PERF_SIMD_TRAP_FAMILY_H

#include "task.h"

/* Find the task @tid, or add one that has no process yet. */
struct trap_task *trap_family__get(struct trap_run *run, pid_t tid);
void trap_family__add_first(struct trap_run *run, pid_t pid);
/* @parent has reported a clone. Return the new task, or NULL if that needs nothing more. */
struct trap_task *trap_family__add_child(struct trap_run *run, struct trap_task *parent);
/* If the parent of the new process @task was killed before it could report it, adopt it. */
bool trap_family__adopt(struct trap_run *run, struct trap_task *task);
/* @task has reported an exec. Give it a new address space, and forget the old program. */
void trap_family__exec(struct trap_run *run, struct trap_task *task);
void trap_family__remove(struct trap_run *run, pid_t tid);

#endif /* __PERF_SIMD_TRAP_FAMILY_H */
