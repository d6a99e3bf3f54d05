// SPDX-License-Identifier: GPL-2.0
/*
 * An instruction that reads or writes MXCSR runs with the program's own value, so the
 * program neither sees the tracer's changes nor undoes them. An instruction that raises
 * no exceptions runs too, and the tracer then looks at its result.
 *
 * A hit costs as much as some ten thousand instructions. So a breakpoint that is hit often
 * is taken out for good, and the report says what can then be missed.
 */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>

#include "../../debug.h"
#include "breakpoints.h"
#include "code.h"
#include "mxcsr.h"
#include "places.h"
#include "signals.h"
#include "step.h"
#include "stop.h"

#define MAX_HITS		4096
#define MAX_SILENT_HITS		64
/* After this many hits in a process, each breakpoint's limit drops to a sixteenth. */
#define MANY_HITS		(4 * MAX_HITS)
/* How far from the stack pointer an operand is known to be in memory that can be written */
#define NEAR_STACK		128
/* How many bytes behind a breakpoint must match, to show that it is a copy of one of ours */
#define CONTEXT_SIZE		16

/* One hit, while it is being handled */
struct hit {
	struct trap_run *run;
	struct trap_task *task;
	const struct trap_mapping *mapping;
	const struct trap_watch *watch;
	struct x86_insn insn;
	/* With the IP back at the breakpoint */
	struct trap_state before;
};

static bool writes_mxcsr(const struct x86_insn *insn)
{
	return insn->op == X86_OP_LOAD_MXCSR || insn->op == X86_OP_LOAD_STATE;
}

static u64 allowed_hits(const struct trap_space *space, const struct trap_watch *watch)
{
	u64 allowed = watch->kind == WATCH_SILENT ? MAX_SILENT_HITS : MAX_HITS;

	return space->all_hits > MANY_HITS ? allowed / 16 : allowed;
}

/* Count the hit, and tell if the breakpoint is to stay. */
static bool is_affordable(struct hit *hit)
{
	struct trap_space *space = hit->task->process->space;
	u64 *hits = simd_table__get(&space->hits, hit->before.regs.rip, sizeof(*hits));

	space->all_hits++;
	return hits && ++*hits <= allowed_hits(space, hit->watch) && !hit->run->has_ended;
}

static void retire(struct hit *hit)
{
	struct trap_result *result = &hit->run->result;
	struct trap_stack stack;

	pr_debug("perf simd trap: no longer watching %s+%#" PRIx64 "\n", hit->mapping->file->name,
		 hit->watch->address);
	trap_code__set_breakpoint(hit->task, hit->mapping, hit->watch, false);

	switch (hit->watch->kind) {
	case WATCH_MXCSR:
	case WATCH_MASKS:
		if (writes_mxcsr(&hit->insn))
			trap_code__add_unseen(hit->run, hit->task, GAP_BUSY_MXCSR);
		else
			trap_mxcsr__leak(hit->run, hit->task);
		break;
	case WATCH_SILENT:
		if (!result->silent_code.function) {
			trap_stack__unwind(&stack, hit->task, &hit->before.regs);
			result->silent_code = stack.frames[stack.own];
		}
		trap_result__add_gap(result, GAP_SILENT_INSTRUCTIONS);
		break;
	case WATCH_RAISE:
		trap_result__add_gap(result, GAP_FLOOD);
		break;
	case WATCH_FLAGS:
	default:
		break;
	}
}

/* The task has written @value to MXCSR. */
static void load(struct hit *hit, u32 value, u32 own)
{
	struct trap_task *task = hit->task;
	const u32 masks = ALL_EXCEPTIONS << MXCSR_MASK_SHIFT;

	/*
	 * A function that only changes flags or the rounding writes back the masks that it has
	 * read, perhaps without a breakpoint. So keep the program's own masks.
	 */
	if (hit->watch->kind == WATCH_FLAGS) {
		task->paused = 0;
		trap_mxcsr__arm(hit->run, task, (value & ~masks) | (own & masks));
		return;
	}
	/* feenableexcept() changes the value that it has just been given, and no older copy. */
	trap_mxcsr__load(hit->run, task, value,
			 hit->watch->kind == WATCH_MASKS &&
				 task->last_reader == hit->watch->function);
}

/* Do LDMXCSR or STMXCSR without a step, which halves the cost. Leave any fault to the CPU. */
static bool emulate(struct hit *hit, u32 own)
{
	struct user_regs_struct regs = hit->before.regs;
	struct x86_insn insn = hit->insn;
	u64 address;
	u32 value;

	if ((insn.op != X86_OP_LOAD_MXCSR && insn.op != X86_OP_STORE_MXCSR) ||
	    x86_insn__relative_address(&insn))
		return false;
	address = trap_regs__operand_address(&regs, &insn);
	if (address - (regs.rsp - NEAR_STACK) > 2 * NEAR_STACK)
		return false;

	if (insn.op == X86_OP_STORE_MXCSR) {
		if (!trap_task__write(hit->task, address, &own, sizeof(own)))
			return false;
	} else {
		/* The upper half of MXCSR is reserved. */
		if (!trap_task__read(hit->task, address, &value, sizeof(value)) || value >> 16)
			return false;
		load(hit, value, own);
	}

	regs.rip += insn.length;
	trap_task__set_regs(hit->task, &regs);
	return true;
}

static struct trap_step run_with_own_mxcsr(struct hit *hit)
{
	struct trap_step step = { .has_run = true };
	struct trap_task *task = hit->task;
	u32 own = trap_mxcsr__get(hit->run, task), value;

	if (!emulate(hit, own)) {
		trap_mxcsr__expose(task, own);
		step = trap_task__step_aside(task, &hit->before.regs, &hit->insn);
		value = trap_mxcsr__read(task);
		/*
		 * XRSTOR may leave MXCSR alone. The exceptions in task->claimed must then stay
		 * there.
		 */
		if (step.has_run && value != own)
			load(hit, value, own);
		else
			trap_mxcsr__arm(hit->run, task, own);
	}
	task->last_reader = writes_mxcsr(&hit->insn) ? 0 : hit->watch->function;
	return step;
}

static struct trap_step run_and_check(struct hit *hit)
{
	struct trap_execution execution;
	struct trap_stack stack;
	struct trap_step step;
	u32 raised;

	trap_state__read_vectors(&hit->before, hit->task);
	step = trap_task__step_aside(hit->task, &hit->before.regs, &hit->insn);
	if (!step.has_run)
		return step;

	if (hit->watch->kind == WATCH_RAISE) {
		/* The FE_* constants of its argument are the flags of MXCSR. */
		raised = hit->before.regs.rdi;
		hit->run->raised_by_call |= raised;
	} else {
		trap_execution__read(&execution, hit->task, &hit->before);
		raised = trap_execution__hidden_exceptions(&execution);
	}

	raised &= hit->run->result.watched;
	if (!raised)
		return step;

	trap_stack__unwind(&stack, hit->task, &hit->before.regs);
	if (trap_places__count(hit->run, hit->task, &hit->before, &stack, raised) &&
	    trap_run__awaits_stop(hit->run) && !step.status)
		trap_stop__begin(hit->run, hit->task, &hit->before);
	return step;
}

/* Return 0, or the status of another stop. */
static int pass(struct hit *hit)
{
	struct trap_step step = { .has_run = false };

	/* Another thread may have had the breakpoint taken out since this one hit it. */
	if (!hit->task->process->space->is_watched)
		return 0;

	if (is_affordable(hit) &&
	    x86_image__decode(&hit->mapping->file->image, hit->watch->address, &hit->insn)) {
		if (hit->watch->kind == WATCH_SILENT || hit->watch->kind == WATCH_RAISE)
			step = run_and_check(hit);
		else
			step = run_with_own_mxcsr(hit);
	}
	if (!step.has_run && !step.status) {
		x86_image__decode(&hit->mapping->file->image, hit->watch->address, &hit->insn);
		retire(hit);
	}
	return step.status;
}

/* A program may copy its own code, as to huge pages, and so copy the breakpoints too. */
static bool mend_copy(struct trap_task *task, u64 address)
{
	const struct trap_space *space = task->process->space;
	u8 bytes[CONTEXT_SIZE];

	if (!trap_task__read(task, address, bytes, sizeof(bytes)) || *bytes != X86_BREAKPOINT)
		return false;

	for (size_t i = 0; i < space->nr_mappings; i++) {
		const struct trap_file *file = space->mappings[i].file;

		for (size_t j = 0; j < file->nr_watches; j++) {
			const u8 *original = x86_image__at(&file->image, file->watches[j].address,
							   sizeof(bytes));
			size_t same = 1;

			while (original && same < sizeof(bytes) &&
			       (bytes[same] == original[same] ||
				(same > 2 && bytes[same] == X86_BREAKPOINT)))
				same++;
			if (same == sizeof(bytes))
				return trap_task__write(task, address, original, 1);
		}
	}
	return false;
}

bool trap_breakpoints__hit(struct trap_run *run, struct trap_task *task, const siginfo_t *info,
			   int *status)
{
	struct user_regs_struct *regs;
	struct hit hit;

	/* The state is large, so it is not cleared. */
	hit.run = run;
	hit.task = task;
	hit.watch = NULL;
	regs = &hit.before.regs;
	if (!task->process->space->was_watched || !trap_task__get_regs(task, regs))
		return false;

	/* Only a breakpoint leads to the second byte of an instruction, whatever @info says. */
	regs->rip--;
	hit.mapping = trap_space__mapping_at(task->process->space, regs->rip);
	if (hit.mapping) {
		hit.watch = trap_file__watch_at(hit.mapping->file,
						trap_mapping__to_file(hit.mapping, regs->rip));
	}
	if (!hit.watch) {
		if (hit.mapping || (long)regs->orig_rax != NR_NONE || !mend_copy(task, regs->rip))
			return false;
		trap_code__add_unseen(run, task, GAP_GENERATED_CODE);
	}

	trap_task__set_regs(task, regs);
	*status = trap_signals__restore(task, SIGTRAP);
	if (!*status && hit.watch)
		*status = pass(&hit);
	/* The program had sent itself a SIGTRAP, and the breakpoint's has merged with that. */
	if (info->si_code <= 0)
		trap_signals__requeue(task, SIGTRAP);
	return true;
}

void trap_breakpoints__watch_flags(struct trap_task *task)
{
	struct trap_space *space = task->process->space;
	struct x86_insn insn;

	if (space->watches_flags || !space->is_watched)
		return;

	space->watches_flags = true;
	for (size_t i = 0; i < space->nr_mappings; i++) {
		const struct trap_mapping *mapping = &space->mappings[i];

		for (size_t j = 0; j < mapping->file->nr_watches; j++) {
			const struct trap_watch *watch = &mapping->file->watches[j];

			if (watch->kind == WATCH_FLAGS &&
			    x86_image__decode(&mapping->file->image, watch->address, &insn) &&
			    writes_mxcsr(&insn))
				trap_code__set_breakpoint(task, mapping, watch, true);
		}
	}
}

void trap_breakpoints__watch_writes_again(struct trap_task *task)
{
	struct trap_space *space = task->process->space;
	struct x86_insn insn;

	simd_table__for_each(&space->hits, entry) {
		const struct trap_mapping *mapping = trap_space__mapping_at(space, entry->key);
		const struct trap_watch *watch = NULL;
		u64 *hits = entry->pvalue;

		if (mapping) {
			watch = trap_file__watch_at(mapping->file,
						    trap_mapping__to_file(mapping, entry->key));
		}
		if (watch && space->is_watched && *hits > allowed_hits(space, watch) &&
		    x86_image__decode(&mapping->file->image, watch->address, &insn) &&
		    writes_mxcsr(&insn)) {
			*hits = allowed_hits(space, watch) - 2;
			trap_code__set_breakpoint(task, mapping, watch, true);
		}
	}
}
