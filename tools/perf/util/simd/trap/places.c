// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "../../time-utils.h"
#include "places.h"

/* A recursive function can reach one place in any number of ways. */
#define MAX_PATHS	256

/* One trap, while it is being counted */
struct trap {
	struct trap_run *run;
	struct trap_task *task;
	const struct trap_state *before;
	const struct trap_stack *stack;
	enum trap_exception exception;
	/* The key of its place in run->places. Those of its instruction and path build on it. */
	u64 key;
};

static u64 hash_address(u64 hash, const struct trap_frame *frame)
{
	hash = simd_hash__add(hash, (long)frame->dso);
	hash = simd_hash__add(hash, (long)frame->function);
	return simd_hash__add(hash, frame->address);
}

static u64 hash_line(u64 hash, const struct trap_frame *frame)
{
	if (!frame->line.file)
		return hash_address(hash, frame);

	hash = simd_hash__add(hash, (long)frame->dso);
	hash = simd_hash__add(hash, (long)frame->function);
	hash = simd_hash__add(hash, (long)frame->line.file);
	return simd_hash__add(hash, frame->line.line);
}

static int rank_of(struct trap_task *task)
{
	struct trap_process *process = task->process;

	if (!process->knows_rank)
		process->rank = trap_rank__of(task->tid);
	process->knows_rank = true;
	return process->rank;
}

static struct trap_place *get_place(struct trap *trap)
{
	const struct trap_frame *own = &trap->stack->frames[trap->stack->own];
	int rank = rank_of(trap->task);
	struct trap_place *place;

	trap->key = hash_line(simd_hash__add(simd_hash__add(0, rank), trap->exception), own);
	place = simd_table__get(&trap->run->places, trap->key, sizeof(*place));
	if (!place || place->count)
		return place;

	*place = (struct trap_place) {
		.exception = trap->exception,
		.frame	   = *own,
		.pid	   = trap->task->process->pid,
		.tid	   = trap->task->tid,
		.time	   = rdclock() - trap->run->began,
		.rank	   = rank,
	};
	INIT_LIST_HEAD(&place->instructions);
	INIT_LIST_HEAD(&place->paths);
	return place;
}

/* Only the upper half of the lanes has raised it, and that half is zero in each input. */
static bool is_padding(const struct trap_execution *execution)
{
	const struct simd_operands *operands = &execution->operands;
	unsigned int half = operands->use.lanes / 2;

	if (!execution->raised || half < 2 || __ffs(execution->raised) < half)
		return false;

	for (int i = 0; i < X86_MAX_INPUTS; i++) {
		if (simd_operands__knows(operands, i) &&
		    simd_operands__blank_lanes(operands, i, /*or_nan=*/false) < half)
			return false;
	}
	return true;
}

static bool is_in_nextafter(const struct trap_stack *stack)
{
	for (int i = 0; i < stack->own; i++) {
		const char *function = stack->frames[i].function;

		if (strstr(function, "nextafter") || strstr(function, "nexttoward"))
			return true;
	}
	return false;
}

static void describe(struct trap_instruction *instruction, const struct trap *trap)
{
	struct trap_execution execution;
	unsigned int lane;

	trap_execution__read(&execution, trap->task, trap->before);
	execution.raised = trap_execution__lanes(&execution, trap->exception);
	if (instruction->count && is_padding(&execution))
		return;

	lane = execution.raised ? __ffs(execution.raised) : 0;
	instruction->execution = execution;
	instruction->met_nan = trap->exception == INVALID &&
			       trap_execution__has_nan(&execution, lane, /*signalling=*/false);
	if (is_padding(&execution))
		instruction->excuse = EXCUSE_PADDING;
	else if (instruction->met_nan && !trap_execution__has_nan(&execution, lane, true))
		instruction->excuse = EXCUSE_GIVEN_NAN;
	else if (is_in_nextafter(trap->stack))
		instruction->excuse = EXCUSE_ON_PURPOSE;
	else
		instruction->excuse = EXCUSE_NONE;
	trap->run->has_news = true;
}

static struct trap_instruction *count_instruction(struct trap_place *place, const struct trap *trap)
{
	const struct trap_stack *stack = trap->stack;
	struct trap_instruction *instruction;

	instruction = simd_table__get(&trap->run->places, hash_address(trap->key, stack->frames),
				      sizeof(*instruction));
	if (!instruction)
		return NULL;

	if (!instruction->count) {
		instruction->innermost = stack->frames[0];
		if (stack->own)
			instruction->inside = stack->frames[stack->own - 1];
		list_add_tail(&instruction->node, &place->instructions);
	}
	if (!instruction->count || instruction->excuse == EXCUSE_PADDING)
		describe(instruction, trap);
	instruction->count++;
	return instruction;
}

static void count_path(struct trap_place *place, const struct trap *trap)
{
	const struct trap_frame *callers = trap->stack->frames + trap->stack->own + 1;
	int nr = min(trap->stack->nr - trap->stack->own - 1, TRAP_MAX_CALLERS);
	u64 key = simd_hash__add(trap->key, nr);
	struct trap_path *path;

	for (int i = 0; i < nr; i++)
		key = hash_line(key, &callers[i]);
	path = simd_table__find(&trap->run->places, key);
	if (!path && place->nr_paths < MAX_PATHS)
		path = simd_table__get(&trap->run->places, key,
				       sizeof(*path) + nr * sizeof(*callers));
	if (!path || path->count++)
		return;

	path->nr_callers = nr;
	memcpy(path->callers, callers, nr * sizeof(*callers));
	list_add_tail(&path->node, &place->paths);
	place->nr_paths++;
}

bool trap_places__count(struct trap_run *run, struct trap_task *task,
			const struct trap_state *before, const struct trap_stack *stack,
			u32 exceptions)
{
	struct trap trap = { run, task, before, stack, INVALID, 0 };
	bool is_bad = false;

	run->result.unknowns |= stack->unknowns;
	for (; trap.exception < NR_EXCEPTIONS; trap.exception++) {
		struct trap_instruction *instruction;
		struct trap_place *place;

		if (!(exceptions & BIT(trap.exception)))
			continue;

		place = get_place(&trap);
		instruction = place ? count_instruction(place, &trap) : NULL;
		if (!instruction) {
			trap_result__add_gap(&run->result, GAP_NO_MEMORY);
			continue;
		}
		count_path(place, &trap);
		if (!place->count++)
			list_add_tail(&place->node, &run->result.places);
		is_bad |= instruction->excuse == EXCUSE_NONE;
	}
	return is_bad;
}
