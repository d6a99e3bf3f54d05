/* SPDX-License-Identifier: GPL-2.0 */
/* Learn of the code that a process maps, and put breakpoints into it. */
#ifndef __PERF_SIMD_TRAP_CODE_H
#define __PERF_SIMD_TRAP_CODE_H

#include "task.h"

/* The task has just made an exec. Read its files, and start to watch it if that is possible. */
void trap_code__exec(struct trap_run *run, struct trap_task *task);
/* The task has just returned from mmap() with PROT_EXEC, and with these registers. */
void trap_code__mmap(struct trap_run *run, struct trap_task *task,
		     const struct user_regs_struct *regs);
/* The task has just made this range executable. */
void trap_code__mprotect(struct trap_run *run, struct trap_task *task, u64 start, u64 size);
/* The task's process has code that may read and write MXCSR without a breakpoint. */
void trap_code__add_unseen(struct trap_run *run, struct trap_task *task, enum trap_gap why);
/* Take out all breakpoints of the task's process, and mask its exceptions again. */
void trap_code__stop_watching(struct trap_run *run, struct trap_task *task, enum trap_gap why);

/* Put a breakpoint on @watch or take it out. Return false if the memory is not as in the file. */
bool trap_code__set_breakpoint(struct trap_task *task, const struct trap_mapping *mapping,
			       const struct trap_watch *watch, bool on);

#endif /* __PERF_SIMD_TRAP_CODE_H */
