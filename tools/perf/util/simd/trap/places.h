/* SPDX-License-Identifier: GPL-2.0 */
/* Count each trap for its place, its instruction and its callers. */
#ifndef __PERF_SIMD_TRAP_PLACES_H
#define __PERF_SIMD_TRAP_PLACES_H

#include "execution.h"
#include "stack.h"

/*
 * The task has just run the instruction that @before is at, which has raised @exceptions.
 * Return true unless all of them are harmless there.
 */
bool trap_places__count(struct trap_run *run, struct trap_task *task,
			const struct trap_state *before, const struct trap_stack *stack,
			u32 exceptions);

#endif /* __PERF_SIMD_TRAP_PLACES_H */
