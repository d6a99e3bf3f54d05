// SPDX-License-Identifier: GPL-2.0
/* Cut a function into basic blocks, and find the edges between them. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "flow.h"

/* An instruction's flow, in a form that the second pass need not decode again */
struct step {
	u32 offset;
	u8 length, kind;
	bool is_bad, is_padding;
	/* The target's offset, or the address of a table of @entries, if that is known */
	s64 target;
	u32 entries;
	bool absolute;
	/* The instruction itself, as a tally of one */
	u8 role, isa, lanes;
	bool streams, opaque, divides, selects;
	u16 width;
	const struct lane_type *type;
};

enum mark { STARTS_INSN = 1, STARTS_BLOCK = 2, IS_TARGET = 4 };

struct sweep {
	const struct simd_text *text;
	struct step *steps;
	u32 nr;
	/* For each byte */
	u8 *marks;
	/* A table that the compiler has shared must not make the edges quadratic. */
	u32 entries_left;
};

/* What the instructions before an indirect jump have said of its table */
struct table_parts {
	u64 in_register[16], table;
	s64 limit;
};

static void note_table(struct table_parts *parts, struct step *step, const struct simd_flow *flow,
		       u64 next_address)
{
	if (flow->part == SWITCH_LIMIT)
		parts->limit = flow->number;
	else if (flow->part == SWITCH_TABLE)
		parts->in_register[flow->reg] = next_address + flow->number;
	else if (flow->part == SWITCH_LOAD)
		parts->table = parts->in_register[flow->reg];

	if (flow->kind == FLOW_INDIRECT) {
		step->absolute = flow->part == SWITCH_ABSOLUTE;
		step->target = step->absolute ? flow->number : (s64)parts->table;
		step->entries = parts->limit > 0 && parts->limit < 4096 ? parts->limit + 1 : 0;
	}
	if (flow->kind == FLOW_INDIRECT || flow->kind == FLOW_JUMP || flow->kind == FLOW_STOP) {
		parts->table = 0;
		parts->limit = 0;
	}
}

static void decode_all(struct sweep *sweep)
{
	const struct simd_text *text = sweep->text;
	struct table_parts parts = { .table = 0 };
	struct simd_insn insn;
	struct simd_flow flow;

	for (u32 at = 0; at < text->size; at += sweep->steps[sweep->nr++].length) {
		struct step *step = &sweep->steps[sweep->nr];

		sweep->marks[at] |= STARTS_INSN;
		if (!simd_insn__decode(&insn, &flow, text->bytes + at, text->size - at,
				       text->is_64_bit)) {
			*step = (struct step) { at, 1, FLOW_STOP, .is_bad = true };
			continue;
		}

		*step = (struct step) {
			.offset = at, .length = insn.length, .kind = flow.kind,
			.is_padding = flow.is_padding, .target = at + insn.length + flow.number,
			.role = insn.role, .isa = insn.isa, .lanes = insn.lanes,
			.streams = insn.streams, .opaque = insn.opaque, .divides = insn.divides,
			.selects = insn.selects, .width = insn.width, .type = insn.type,
		};
		note_table(&parts, step, &flow, text->address + at + insn.length);
	}
}

static bool is_instruction(const struct sweep *sweep, s64 offset)
{
	return offset >= 0 && offset < sweep->text->size && (sweep->marks[offset] & STARTS_INSN);
}

/* Get entry @i of a jump's table. Without a known limit, the table ends with its first stray. */
static bool table_entry(const struct sweep *sweep, const struct step *jump, u32 i, s64 *offset)
{
	const struct simd_text *text = sweep->text;
	unsigned int size = jump->absolute && text->is_64_bit ? 8 : 4;
	const u8 *entry = jump->target ? text->data_at(text, jump->target + i * size, size) : NULL;

	if (!entry || (jump->entries && i >= jump->entries))
		return false;

	*offset = (s32)get_unaligned_le32(entry) + (jump->absolute ? 0 : jump->target) -
		  text->address;
	return jump->entries || is_instruction(sweep, *offset);
}

static void mark_target(struct sweep *sweep, s64 offset)
{
	if (is_instruction(sweep, offset))
		sweep->marks[offset] |= STARTS_BLOCK | IS_TARGET;
}

/* Return a bound for the number of edges. */
static u32 mark_blocks(struct sweep *sweep, struct simd_graph *graph)
{
	u32 edges = 0, nr, inside;
	s64 target;

	sweep->marks[0] |= STARTS_BLOCK | IS_TARGET;
	for (struct step *step = sweep->steps; step < sweep->steps + sweep->nr; step++) {
		if (step->kind == FLOW_BRANCH || step->kind == FLOW_JUMP)
			mark_target(sweep, step->target);
		/* A branch out of the function is to its cold part, which comes back somewhere. */
		if (step->kind == FLOW_BRANCH && !is_instruction(sweep, step->target))
			graph->closed = false;
		if (step->kind != FLOW_INDIRECT)
			continue;

		for (nr = 0, inside = 0;
		     sweep->entries_left && table_entry(sweep, step, nr, &target);
		     nr++, sweep->entries_left--) {
			mark_target(sweep, target);
			inside += is_instruction(sweep, target);
		}
		step->entries = inside ? nr : 0;
		edges += step->entries;
		graph->closed = false;
	}

	for (struct step *step = sweep->steps; step < sweep->steps + sweep->nr; step++) {
		u32 next = step->offset + step->length;

		/* What follows a call of abort() or the like is another block, or padding. */
		if (step->kind == FLOW_CALL && next < sweep->text->size && step->target != next &&
		    ((sweep->marks[next] & IS_TARGET) || step[1].is_padding) &&
		    sweep->text->never_returns(sweep->text, step->target))
			step->kind = FLOW_STOP;

		if (step->kind != FLOW_NEXT && step->kind != FLOW_CALL)
			sweep->marks[next] |= STARTS_BLOCK;
		graph->nr_blocks += !!(sweep->marks[step->offset] & STARTS_BLOCK);
	}
	return edges + 3 * graph->nr_blocks;
}

static void fill_blocks(const struct sweep *sweep, struct simd_graph *graph,
			struct simd_tally *tallies)
{
	int nr = -1;

	for (const struct step *step = sweep->steps; step < sweep->steps + sweep->nr; step++) {
		struct simd_insn insn = {
			.role = step->role,
			.isa = step->isa,
			.lanes = step->lanes,
			.type = step->type,
			.streams = step->streams,
			.opaque = step->opaque,
			.width = step->width,
			.divides = step->divides,
			.selects = step->selects,
		};

		if (sweep->marks[step->offset] & STARTS_BLOCK)
			graph->blocks[++nr].start = step->offset;
		graph->blocks[nr].last_length = step->length;
		graph->blocks[nr].unknown = step->is_bad;
		simd_tally__add_insn(&tallies[nr], &insn);
	}
	graph->blocks[graph->nr_blocks].start = sweep->text->size;
}

static void add_edge(const struct sweep *sweep, const struct simd_graph *graph,
		     struct simd_edges *edges, s64 offset)
{
	if (is_instruction(sweep, offset))
		edges->to[edges->nr++] = simd_graph__block_at(graph, offset);
}

static void fill_edges(const struct sweep *sweep, const struct simd_graph *graph,
		       struct simd_edges *edges)
{
	const struct step *first = sweep->steps, *last;
	u32 block, nr_orphans = 0, *orphans = edges->first + graph->nr_blocks + 2;
	bool falls_in = true;
	s64 target;

	for (block = 0; block < graph->nr_blocks; block++, first = last + 1) {
		bool padding = first->is_padding;

		for (last = first; last->offset + last->length < graph->blocks[block + 1].start;)
			padding &= (++last)->is_padding;
		if (!falls_in && !padding && !(sweep->marks[first->offset] & IS_TARGET))
			orphans[nr_orphans++] = block;

		edges->first[block] = edges->nr;
		falls_in = last->kind <= FLOW_BRANCH;
		if (falls_in && block + 1 < graph->nr_blocks)
			edges->to[edges->nr++] = block + 1;
		if (last->kind == FLOW_BRANCH || last->kind == FLOW_JUMP)
			add_edge(sweep, graph, edges, last->target);
		if (last->kind == FLOW_INDIRECT && !last->entries)
			edges->to[edges->nr++] = graph->nr_blocks;
		for (u32 i = 0; i < last->entries && table_entry(sweep, last, i, &target); i++)
			add_edge(sweep, graph, edges, target);
	}

	/* A jump with an unread table is taken to lead to the blocks that nothing else leads to. */
	edges->first[block] = edges->nr;
	for (u32 i = 0; i < nr_orphans; i++)
		edges->to[edges->nr++] = orphans[i];
	edges->first[block + 1] = edges->nr;
}

int simd_graph__find_blocks(struct simd_graph *graph, struct simd_edges *edges,
			    const struct simd_text *text)
{
	struct sweep sweep = {
		.text = text,
		.steps = reallocarray(NULL, text->size, sizeof(struct step)),
		.marks = calloc(text->size + 1, 1),
		.entries_left = 4096 + 4 * text->size,
	};
	int err = -ENOMEM;

	if (sweep.steps && sweep.marks) {
		graph->closed = true;
		decode_all(&sweep);
		edges->to = calloc(mark_blocks(&sweep, graph), sizeof(u32));
		/* Its second half is for fill_edges() to collect blocks in. */
		edges->first = calloc(2 * graph->nr_blocks + 2, sizeof(u32));
		edges->tallies = calloc(graph->nr_blocks + 1, sizeof(*edges->tallies));
		graph->blocks = calloc(graph->nr_blocks + 1, sizeof(*graph->blocks));
	}
	if (edges->to && edges->first && edges->tallies && graph->blocks) {
		fill_blocks(&sweep, graph, edges->tallies);
		fill_edges(&sweep, graph, edges);
		err = 0;
	}
	free(sweep.steps);
	free(sweep.marks);
	return err;
}
