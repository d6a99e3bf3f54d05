// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "../debug.h"
#include "../evsel.h"
#include "../x86/libm.h"
#include "../x86/linkage.h"
#include "facts.h"

/*
 * A call counts as hot if its block has over 1/HOT_BLOCK_RATIO of the loop's time, or if at
 * least HOT_CALLS snapshots in libm unwind to it.
 */
#define HOT_BLOCK_RATIO	25
#define HOT_CALLS	3
/*
 * The most calls through a register to resolve in one function. Each costs a walk through its
 * block.
 */
#define MAX_LOOKUPS	64

static struct x86_dataflow *get_flow(struct simd_analysis *analysis)
{
	const struct simd_function *function = analysis->row->function;
	bool *is_hot;

	if (analysis->has_tried_flow || !function->code.is_64_bit)
		return analysis->has_flow ? &analysis->flow : NULL;

	analysis->has_tried_flow = true;
	is_hot = calloc(function->cfg.nr_blocks + 1, sizeof(*is_hot));
	if (!is_hot)
		return NULL;

	simd_hits__for_each(&analysis->row->hits, hit)
		is_hot[simd_function__block_at(function, hit->offset)] = true;
	analysis->has_flow = !x86_dataflow__build(&analysis->flow, &function->code, &function->cfg,
						  &function->nest, is_hot);
	free(is_hot);
	return analysis->has_flow ? &analysis->flow : NULL;
}

void simd_analysis__exit(struct simd_analysis *analysis)
{
	if (analysis->has_flow)
		x86_dataflow__exit(&analysis->flow);
}

static struct simd_hit hit_at(const struct simd_row *row, u64 address)
{
	return simd_hits__at(&row->hits, address - row->function->code.address);
}

static bool divides(const struct x86_insn *insn)
{
	return insn->vector.operation == X86_DIVIDES || insn->vector.operation == X86_TAKES_ROOT;
}

/* A compiler may load a function's address from the GOT before the loop, and call a register. */
static const char *callee_in_register(struct simd_analysis *analysis, u32 block,
				      const struct x86_insn *call)
{
	struct x86_dataflow *flow = get_flow(analysis);
	const struct x86_unknown *origin = NULL;
	struct x86_cursor cursor;

	if (!flow)
		return "";

	x86_dataflow__for_each_insn(flow, block, &cursor) {
		const struct x86_sum *sum = &cursor.state.cells[call->operands[0].reg];

		if (cursor.insn.address == call->address && sum->nr == 1 && !sum->constant)
			origin = x86_dataflow__unknown(flow, sum->terms->unknown);
	}
	if (!origin || origin->origin != X86_FROM_LOAD || origin->a.nr)
		return "";

	x86_image__for_each_slot(&analysis->row->function->binary->image, slot) {
		if (slot->address == (u64)origin->a.constant)
			return slot->name;
	}
	return "";
}

static void note_call(struct simd_facts *facts, struct simd_analysis *analysis, u32 block,
		      const struct x86_insn *call, bool is_hot)
{
	u64 calls = hit_at(analysis->row, x86_insn__end(call) - 1).calls;
	const char *name;

	is_hot |= calls >= HOT_CALLS;
	facts->has_call = true;
	facts->has_hot_call |= is_hot;
	if (facts->libm_callee && calls <= facts->libm_calls)
		return;

	if (call->operands[0].kind == X86_IN_GPR && analysis->lookups++ < MAX_LOOKUPS)
		name = callee_in_register(analysis, block, call);
	else
		name = x86_image__runtime_callee(&analysis->row->function->binary->image, call);
	if (x86_libm__is_function(name) && !x86_libm__is_vector_function(name)) {
		facts->libm_callee = simd_text__intern(name);
		facts->libm_calls = calls;
	}
}

/*
 * An interrupt waits for a slow instruction, and so its sample is at the next one. A precise
 * sample is at the instruction itself, and so is one that stops a gather halfway.
 */
static void scan_block(struct simd_facts *facts, struct simd_analysis *analysis, u32 block,
		       bool is_hot)
{
	const struct simd_function *function = analysis->row->function;
	bool is_precise = analysis->profile->evsel->core.attr.precise_ip;
	bool after_division = false, after_gather = false;
	struct x86_insn insn;

	simd_function__for_each_insn(function, block, &insn) {
		u64 period = hit_at(analysis->row, insn.address).weight.period;
		bool gathers = insn.vector.operation == X86_GATHERS;

		if (is_precise ? divides(&insn) : after_division)
			facts->dividing += period;
		if (gathers || (after_gather && !is_precise))
			facts->gathering += period;
		after_division = divides(&insn);
		after_gather = gathers;

		facts->has_root |= insn.vector.operation == X86_TAKES_ROOT;
		facts->has_division |= insn.vector.operation == X86_DIVIDES;
		if (x86_vector_use__estimates(&insn.vector))
			facts->estimate = insn.vector.operation;
		if (insn.flow == X86_FLOW_CALL)
			note_call(facts, analysis, block, &insn, is_hot);
	}
}

static bool has_fixed_divisor(const struct x86_round *round, const struct x86_step *step)
{
	const struct x86_vector_use *use = &step->insn.vector;
	const struct x86_vector_operand *divisor = &use->inputs[use->special_input];

	if (!divisor->element.kind)
		return false;
	/*
	 * The round may store to a divisor in memory, unless that is one of the file's constants.
	 */
	if (!divisor->qwords)
		return step->insn.memory.base == X86_IP;

	x86_round__for_each_step(round, other) {
		if (other->insn.vector.writes >> divisor->nr & 1 ||
		    other->insn.flow == X86_FLOW_CALL)
			return false;
	}
	return true;
}

/* Return the size of the smallest element that the round takes from an array, or 0. */
static unsigned int scan_round(struct simd_facts *facts, const struct x86_round *round)
{
	unsigned int smallest = 0, smallest_indirect = UINT_MAX;

	facts->has_fixed_divisor = facts->has_division && !facts->has_root;
	x86_round__for_each_step(round, step) {
		unsigned int size = step->insn.memory.size;

		if (step->insn.vector.operation == X86_DIVIDES)
			facts->has_fixed_divisor &= has_fixed_divisor(round, step);
		facts->divides_memory |= divides(&step->insn) && step->movement > X86_STAYS;
		if (step->movement == X86_IS_INDIRECT) {
			facts->is_indirect = true;
			smallest_indirect = min(smallest_indirect, size);
		}
		if (step->movement == X86_ADVANCES) {
			facts->has_variable_stride |= step->advance.nr;
			facts->nr_vector_accesses += size >= 16;
		} else if (step->movement != X86_IS_IRREGULAR || !round->is_counted) {
			continue;
		}
		smallest = smallest ? min(smallest, size) : size;
	}
	/* An array of pointers says nothing of the size of what they point at. */
	return min(smallest, smallest_indirect);
}

/* Is the time of this loop, which has vectors, that of one chain of single additions? */
static bool waits_for_scalar_sum(const struct simd_facts *facts, const struct simd_tally *tally)
{
	return facts->carried.scalar_additions >= 2 && tally->scalar.width &&
	       tally->packed <= 4U * facts->carried.scalar_additions;
}

static void add_round(struct simd_facts *facts, struct simd_analysis *analysis,
		      const struct x86_round *round)
{
	const struct simd_function *function = analysis->row->function;
	const struct simd_tally *tally = &function->loops[round->loop].tally;
	struct x86_elements elements = x86_round__elements(round);
	unsigned int size = scan_round(facts, round);

	/* V8 unrolls a loop together with its tests, so the copies look like one long round. */
	if (function->binary->image.runtime == X86_V8 && round->nr_exits > 1)
		elements.per_round = 0;

	facts->has_round = true;
	facts->is_counted = round->is_counted;
	facts->ends_early = round->nr_exits > 1;
	facts->has_branches = round->nr_branches;
	facts->per_round = elements.per_round;
	facts->nr_insns = round->nr_steps;
	facts->carried = x86_round__carried(round);
	simd_measures__of_loop(&facts->measures, round, &elements, function,
			       &analysis->profile->snapshots);

	pr_debug("perf simd: the loop at %#" PRIx64 " is %scounted, and does %u elements a round\n",
		 simd_function__loop_address(function, round->loop),
		 round->is_counted ? "" : "not ", elements.per_round);

	if (simd_work__is_vector(&facts->work) && waits_for_scalar_sum(facts, tally))
		facts->work = tally->scalar;
	if (!facts->work.width && !tally->streams && !tally->moved.width && size && size <= 8) {
		facts->work.width = X86_WIDTH_SCALAR;
		facts->work.element = (struct x86_element) { 'i', 8 * size };
	}
}

void simd_analysis__facts(struct simd_analysis *analysis, int loop,
			  const struct simd_weight *blocks, struct simd_facts *facts)
{
	const struct simd_function *function = analysis->row->function;
	const struct x86_loop *own = &function->nest.loops[loop];
	struct x86_dataflow *flow;
	struct x86_round round;
	u64 period = 0;

	*facts = (struct simd_facts) { .work = function->loops[loop].work };
	for (u32 i = 0; i < own->nr_blocks; i++)
		period += blocks[own->blocks[i]].period;
	for (u32 i = 0; i < own->nr_blocks; i++) {
		bool is_hot = blocks[own->blocks[i]].period > period / HOT_BLOCK_RATIO;

		scan_block(facts, analysis, own->blocks[i], is_hot || own->nr_blocks == 1);
	}

	/* A loop that only passes numbers to libm has no arithmetic of its own. */
	if (facts->libm_callee && facts->has_hot_call && !facts->work.width) {
		facts->work.width = X86_WIDTH_SCALAR;
		facts->work.element =
			(struct x86_element){ 'f', x86_libm__bits(facts->libm_callee) };
	}

	flow = own->has_inner_loops ? NULL : get_flow(analysis);
	if (flow && !x86_round__build(&round, flow, loop)) {
		add_round(facts, analysis, &round);
		x86_round__exit(&round);
	}
}

bool simd_analysis__run_around(struct simd_analysis *analysis, int loop, const u32 *blocks,
			       u32 nr_blocks, unsigned int *per_round, u64 *elements)
{
	struct x86_dataflow *flow = get_flow(analysis);
	struct x86_elements counted;
	struct x86_round round;

	if (!flow || x86_round__build(&round, flow, loop))
		return false;

	counted = x86_round__elements(&round);
	*per_round = counted.per_round;
	*elements = simd_measures__elements_around(&round, &counted, analysis->row->function,
						   &analysis->profile->snapshots, blocks,
						   nr_blocks);
	x86_round__exit(&round);
	return true;
}
