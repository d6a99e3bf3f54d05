// SPDX-License-Identifier: GPL-2.0
/*
 * One pass runs each block once, after the blocks that lead to it. An instruction that adds,
 * subtracts or scales gives a new sum of the old unknowns. Any other makes a new unknown. So
 * does a meeting of paths with different sums, and the start of a loop for each cell that
 * the loop writes.
 *
 * Only the state at the start of each block is kept. A cursor runs the block again, and
 * gives its instructions the same unknowns as the first time.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/log2.h>

#include "dataflow.h"

/* A state takes 2.5 KiB, and a larger function is an interpreter rather than a loop nest. */
#define MAX_BLOCKS		4096
#define NO_CELL			(-1)
#define UNVISITED		(~0U)
/* No compiler makes a loop do more elements than this in one round. */
#define MAX_ROUNDING		4096

struct x86_block_flow {
	struct x86_state start;
	/* The first unknown that its instructions make */
	u32 first_unknown;
	u32 order;
	/* For the header of a loop, the cells that the whole loop writes */
	u64 loop_writes;
	bool is_reached, has_run;
	/* An edge leads here from a block that runs later, and is not a loop's back edge. */
	bool has_late_entry;
};

static struct x86_sum new_unknown(struct x86_dataflow *flow, u32 *next, struct x86_unknown unknown)
{
	u32 index = (*next)++;

	/* Only the first pass adds unknowns. A later cursor finds its own already there. */
	if (index >= flow->nr_unknowns) {
		flow->unknowns[index] = unknown;
		flow->nr_unknowns = index + 1;
	}
	return x86_sum__of_unknown(index << 1);
}

static int make_room(struct x86_dataflow *flow, u32 more)
{
	struct x86_unknown *unknowns;
	u32 room = 2 * (flow->nr_unknowns + more);

	if (flow->nr_unknowns + more <= flow->room)
		return 0;

	unknowns = reallocarray(flow->unknowns, room, sizeof(*unknowns));
	if (!unknowns)
		return -ENOMEM;
	flow->unknowns = unknowns;
	flow->room = room;
	return 0;
}

static bool is_in_frame(const struct x86_insn *insn)
{
	const struct x86_memory *memory = &insn->memory;

	return insn->has_memory && (memory->base == X86_SP || memory->base == X86_BP) &&
	       memory->index == X86_NO_REG && memory->segment == X86_FLAT &&
	       insn->op != X86_OP_PUSH && insn->op != X86_OP_POP && insn->flow == X86_FLOW_NEXT;
}

static int slot_of(const struct x86_dataflow *flow, const struct x86_insn *insn)
{
	for (int i = 0; is_in_frame(insn) && i < flow->nr_slots; i++) {
		const struct x86_memory *slot = &flow->slots[i];

		if (slot->base == insn->memory.base &&
		    slot->displacement == insn->memory.displacement && insn->memory.size >= 4 &&
		    insn->memory.size <= slot->size)
			return X86_NR_GPRS + i;
	}
	return NO_CELL;
}

/* A bit for each cell that @insn may change */
static u64 written_cells(const struct x86_dataflow *flow, const struct x86_insn *insn)
{
	const struct x86_memory *memory = &insn->memory;
	u64 registers = insn->writes & GENMASK(X86_NR_GPRS - 1, 0), cells;

	if (insn->flow == X86_FLOW_CALL || insn->op == X86_OP_SYSCALL)
		registers = GENMASK(X86_NR_GPRS - 1, 0) & ~X86_CALLEE_SAVED;

	cells = registers;
	for (int i = 0; i < flow->nr_slots; i++) {
		const struct x86_memory *slot = &flow->slots[i];
		bool overlaps = memory->is_written && is_in_frame(insn) &&
				memory->base == slot->base &&
				memory->displacement < slot->displacement + slot->size &&
				slot->displacement < memory->displacement + memory->size;

		if (overlaps || (registers & BIT(slot->base)))
			cells |= BIT_ULL(X86_NR_GPRS + i);
	}
	return cells;
}

bool x86_cursor__address(const struct x86_cursor *cursor, struct x86_sum *address)
{
	const struct x86_memory *memory = &cursor->insn.memory;
	const struct x86_sum *cells = cursor->state.cells;

	*address = x86_sum__of_constant(memory->displacement);
	return cursor->insn.has_memory && memory->segment == X86_FLAT &&
	       (memory->base >= X86_NR_GPRS || x86_sum__add(address, &cells[memory->base], 1)) &&
	       (memory->index >= X86_NR_GPRS ||
		x86_sum__add(address, &cells[memory->index], memory->scale));
}

static bool is_from_memory(const struct x86_dataflow *flow, const struct x86_sum *sum, u32 block)
{
	x86_sum__for_each_term(sum, term) {
		const struct x86_unknown *unknown = x86_dataflow__unknown(flow, term->unknown);

		if (unknown->is_from_memory &&
		    flow->loops->of_block[unknown->block] == flow->loops->of_block[block])
			return true;
	}
	return false;
}

static struct x86_sum derive(struct x86_cursor *cursor, struct x86_unknown unknown)
{
	const struct x86_insn *insn = &cursor->insn;

	unknown.block = cursor->block;
	unknown.is_from_memory = insn->memory.is_read && slot_of(cursor->flow, insn) == NO_CELL;
	for (int reg = 0; reg < X86_NR_GPRS; reg++) {
		if (insn->reads & BIT(reg)) {
			const struct x86_sum *input = &cursor->state.cells[reg];

			unknown.is_from_memory |=
				is_from_memory(cursor->flow, input, cursor->block);
		}
	}
	return new_unknown(cursor->flow, &cursor->next_unknown, unknown);
}

static struct x86_sum value_of(struct x86_cursor *cursor, int nr)
{
	const struct x86_operand *operand = &cursor->insn.operands[nr];
	struct x86_unknown unknown = { X86_FROM_ANYTHING };
	int cell = NO_CELL;

	if (operand->kind == X86_IMMEDIATE)
		return x86_sum__of_constant(cursor->insn.immediate);
	if (operand->kind == X86_IN_GPR)
		cell = operand->reg;
	else if (operand->kind == X86_IN_MEMORY)
		cell = slot_of(cursor->flow, &cursor->insn);

	if (cell != NO_CELL && operand->size == 8)
		return cursor->state.cells[cell];
	if (cell != NO_CELL && operand->size == 4)
		return x86_sum__low_half(&cursor->state.cells[cell]);

	if (operand->kind == X86_IN_MEMORY && x86_cursor__address(cursor, &unknown.a))
		unknown.origin = X86_FROM_LOAD;
	unknown.a = derive(cursor, unknown);
	return operand->size == 4 ? x86_sum__low_half(&unknown.a) : unknown.a;
}

static bool multiply(struct x86_cursor *cursor, struct x86_sum a, struct x86_sum b,
		     struct x86_sum *result)
{
	*result = x86_sum__of_constant(0);
	if (!a.nr)
		return x86_sum__add(result, &b, a.constant);
	if (!b.nr)
		return x86_sum__add(result, &a, b.constant);

	*result = derive(cursor, (struct x86_unknown) { X86_FROM_PRODUCT, .a = a, .b = b });
	return true;
}

/* Compilers round a count with masks such as -8 or 0x7ffffff8, and take its remainder with 7. */
static bool apply_mask(struct x86_cursor *cursor, struct x86_sum a, u64 mask,
		       struct x86_sum *result)
{
	struct x86_unknown unknown = { .a = a };
	u64 lowest = mask & -mask;

	if (!a.nr) {
		*result = x86_sum__of_constant(a.constant & mask);
		return true;
	}
	if (mask && mask < MAX_ROUNDING && is_power_of_2(mask + 1)) {
		unknown.origin = X86_FROM_REMAINDER;
		unknown.divisor = mask + 1;
	} else if (lowest && lowest <= MAX_ROUNDING && !((mask + lowest) & GENMASK(26, 0))) {
		unknown.origin = X86_FROM_MULTIPLE;
		unknown.divisor = lowest;
	} else {
		return false;
	}
	*result = unknown.divisor == 1 ? a : derive(cursor, unknown);
	return true;
}

/* Work out what the instruction gives. Return false if that is no sum of what is known. */
static bool compute(struct x86_cursor *cursor, struct x86_sum *result)
{
	const struct x86_insn *insn = &cursor->insn;
	const struct x86_operand *operands = insn->operands;
	bool by_constant = operands[1].kind == X86_IMMEDIATE;
	bool with_itself = operands[0].kind == X86_IN_GPR && operands[1].kind == X86_IN_GPR &&
			   operands[0].reg == operands[1].reg;
	struct x86_sum a, b;

	if (insn->op == X86_OP_LEA)
		return x86_cursor__address(cursor, result);
	if (insn->op == X86_OP_MOVE || insn->op == X86_OP_MOVE_SIGNED ||
	    insn->op == X86_OP_MOVE_UNSIGNED) {
		*result = value_of(cursor, 1);
		return true;
	}
	if (insn->op < X86_OP_MOVE_IF || insn->op > X86_OP_TEST)
		return false;

	a = value_of(cursor, 0);
	b = operands[1].kind ? value_of(cursor, 1) : a;
	*result = x86_sum__of_constant(0);
	switch ((int)insn->op) {
	case X86_OP_MOVE_IF:
		*result = derive(cursor, (struct x86_unknown) { X86_FROM_MERGE, .a = a, .b = b });
		return true;
	case X86_OP_ADD:
		*result = a;
		return x86_sum__add(result, &b, 1);
	case X86_OP_SUBTRACT:
	case X86_OP_COMPARE:
		*result = a;
		return x86_sum__add(result, &b, -1);
	case X86_OP_NOT:
		result->constant = -1;
		fallthrough;
	case X86_OP_NEGATE:
		return x86_sum__add(result, &a, -1);
	case X86_OP_MULTIPLY:
		if (operands[2].kind)
			a = x86_sum__of_constant(insn->immediate);
		return operands[1].kind && multiply(cursor, a, b, result);
	case X86_OP_SHIFT_LEFT:
		return by_constant && b.constant < 31 && x86_sum__add(result, &a, 1 << b.constant);
	case X86_OP_SHIFT_RIGHT:
		if (!by_constant || b.constant > 63)
			return false;
		*result = derive(cursor, (struct x86_unknown) {
			X86_FROM_QUOTIENT, .a = a, .divisor = BIT_ULL(b.constant)
		});
		return true;
	case X86_OP_AND:
		/* The mask may be in the destination, if it is too large for an immediate. */
		if (!a.nr)
			return apply_mask(cursor, b, a.constant, result);
		return !b.nr && apply_mask(cursor, a, b.constant, result);
	case X86_OP_TEST:
		*result = a;
		return with_itself;
	case X86_OP_XOR:
		return with_itself;
	default:
		return false;
	}
}

static void run_insn(struct x86_cursor *cursor)
{
	const struct x86_insn *insn = &cursor->insn;
	const struct x86_operand *first = insn->operands;
	u64 written = written_cells(cursor->flow, insn);
	struct x86_state *state = &cursor->state;
	struct x86_sum result;
	bool is_known;
	int cell = NO_CELL;

	is_known = (first->size == 4 || first->size == 8) && !insn->vector.width &&
		   compute(cursor, &result);
	if (is_known && first->size == 4)
		result = x86_sum__low_half(&result);
	if (insn->writes_flags) {
		cursor->has_compared = is_known;
		if (is_known)
			cursor->compared = result;
	}

	if (is_known && first->kind == X86_IN_GPR)
		cell = first->reg;
	else if (is_known && first->kind == X86_IN_MEMORY)
		cell = slot_of(cursor->flow, insn);

	for (u64 left = written; left; left &= left - 1) {
		int i = __ffs(left);

		state->narrow &= ~BIT_ULL(i);
		if (i != cell)
			state->cells[i] = derive(cursor, (struct x86_unknown){ X86_FROM_ANYTHING });
	}
	if (cell != NO_CELL && (written & BIT_ULL(cell))) {
		state->cells[cell] = result;
		/*
		 * A 32-bit write clears the upper half, so a small constant fills all of a
		 * register.
		 */
		if (first->size == 4 && (result.nr || result.constant < 0 || cell >= X86_NR_GPRS))
			state->narrow |= BIT_ULL(cell);
	}
}

bool x86_cursor__start(struct x86_cursor *cursor, struct x86_dataflow *flow, u32 block)
{
	if (!flow->blocks[block].has_run)
		return false;

	cursor->flow = flow;
	cursor->block = block;
	cursor->next_unknown = flow->blocks[block].first_unknown;
	cursor->state = flow->blocks[block].start;
	cursor->has_compared = false;
	return x86_insn__decode(&cursor->insn, &flow->code, x86_cfg__start(flow->cfg, block));
}

bool x86_cursor__next(struct x86_cursor *cursor)
{
	struct x86_dataflow *flow = cursor->flow;
	u64 next = x86_insn__end(&cursor->insn);

	/* An instruction makes at most an unknown for each cell, and for each of its operands. */
	if (cursor->next_unknown == flow->nr_unknowns && make_room(flow, X86_NR_CELLS + 4))
		return false;

	run_insn(cursor);
	return next < x86_cfg__end(flow->cfg, cursor->block) &&
	       x86_insn__decode(&cursor->insn, &flow->code, next);
}

static void find_slots(struct x86_dataflow *flow, u32 block)
{
	struct x86_insn insn;

	x86_code__for_each_insn(&flow->code, &insn, x86_cfg__start(flow->cfg, block),
				x86_cfg__end(flow->cfg, block)) {
		if (flow->nr_slots < X86_MAX_SLOTS && is_in_frame(&insn) && insn.memory.is_read &&
		    !insn.vector.width && (insn.memory.size == 4 || insn.memory.size == 8) &&
		    slot_of(flow, &insn) == NO_CELL)
			flow->slots[flow->nr_slots++] = insn.memory;
	}
}

static void find_writes(struct x86_dataflow *flow, u32 block)
{
	const struct x86_loops *loops = flow->loops;
	struct x86_insn insn;
	u64 writes = 0;

	x86_code__for_each_insn(&flow->code, &insn, x86_cfg__start(flow->cfg, block),
				x86_cfg__end(flow->cfg, block))
		writes |= written_cells(flow, &insn);

	for (int loop = loops->of_block[block]; loop != X86_NO_LOOP;
	     loop = loops->loops[loop].parent)
		flow->blocks[loops->loops[loop].header].loop_writes |= writes;
}

/* Fill @sorted from its end, in the order in which a depth-first search leaves the blocks. */
static u32 sort_blocks(struct x86_dataflow *flow, u32 *sorted, u32 *path)
{
	const struct x86_cfg *cfg = flow->cfg;
	u32 first = cfg->nr_blocks + 1, depth = 1;

	/* While a block is on the path, its order is the next of its edges to follow. */
	for (u32 i = 0; i <= cfg->nr_blocks; i++)
		flow->blocks[i].order = UNVISITED;
	path[0] = 0;
	flow->blocks[0].order = cfg->blocks[0].first_edge;
	while (depth) {
		u32 block = path[depth - 1], *edge = &flow->blocks[block].order, next;

		if (*edge == cfg->blocks[block + 1].first_edge) {
			sorted[--first] = block;
			*edge = first;
			depth--;
			continue;
		}
		next = cfg->edges[(*edge)++];
		if (flow->blocks[next].order == UNVISITED) {
			flow->blocks[next].order = cfg->blocks[next].first_edge;
			path[depth++] = next;
		}
	}
	return first;
}

static bool is_back_edge(const struct x86_dataflow *flow, u32 from, u32 to)
{
	int loop = flow->loops->of_block[to];

	return loop != X86_NO_LOOP && flow->loops->loops[loop].header == to &&
	       x86_loops__has_block(flow->loops, loop, from);
}

/* A path reaches @block with @state. Merge that with the paths that have reached it before. */
static void merge(struct x86_dataflow *flow, u32 block, const struct x86_state *state)
{
	struct x86_block_flow *to = &flow->blocks[block];
	u32 next = flow->nr_unknowns;

	if (!to->is_reached) {
		to->is_reached = true;
		to->start = *state;
		return;
	}

	to->start.narrow |= state->narrow;
	for (int i = 0; i < X86_NR_GPRS + flow->nr_slots; i++) {
		struct x86_sum *cell = &to->start.cells[i];
		struct x86_unknown *earlier =
			cell->nr ? &flow->unknowns[cell->terms->unknown >> 1] : NULL;

		if (x86_sum__equal(cell, &state->cells[i]))
			continue;
		if (earlier && earlier->origin == X86_FROM_MERGE && earlier->block == block) {
			earlier->has_more_paths |= !x86_sum__equal(&earlier->a, &state->cells[i]) &&
						   !x86_sum__equal(&earlier->b, &state->cells[i]);
			continue;
		}
		*cell = new_unknown(flow, &next, (struct x86_unknown) {
			X86_FROM_MERGE, block, *cell, state->cells[i],
			.is_before_loop = is_back_edge(flow, block, block),
			.is_from_memory = is_from_memory(flow, cell, block) ||
					  is_from_memory(flow, &state->cells[i], block),
		});
	}
}

/* A round of the loop at @header ends with @state. That is what the next one starts with. */
static void close_round(struct x86_dataflow *flow, u32 header, const struct x86_state *state)
{
	struct x86_block_flow *to = &flow->blocks[header];

	for (u64 left = to->loop_writes; left && !to->has_late_entry; left &= left - 1) {
		int i = __ffs(left);
		struct x86_unknown *unknown =
			&flow->unknowns[to->start.cells[i].terms->unknown >> 1];

		if (unknown->has_more_paths) {
			unknown->knows_next &= x86_sum__equal(&unknown->b, &state->cells[i]);
		} else {
			unknown->b = state->cells[i];
			unknown->knows_next = true;
			unknown->has_more_paths = true;
		}
		to->start.narrow |= state->narrow & BIT_ULL(i);
	}
}

static void start_block(struct x86_dataflow *flow, u32 block)
{
	struct x86_block_flow *own = &flow->blocks[block];
	u32 next = flow->nr_unknowns;

	for (int i = 0; i < X86_NR_GPRS + flow->nr_slots; i++) {
		struct x86_unknown unknown = { X86_FROM_CALLER, block, .is_before_loop = true };
		struct x86_sum *cell = &own->start.cells[i];

		if (!block)
			*cell = new_unknown(flow, &next, unknown);

		unknown = (struct x86_unknown) { X86_FROM_ROUND, block, .a = *cell };
		if (own->has_late_entry)
			unknown.origin = X86_FROM_ANYTHING;
		if (own->has_late_entry || (own->loop_writes & BIT_ULL(i)))
			*cell = new_unknown(flow, &next, unknown);
	}
	own->first_unknown = next;
	own->has_run = true;
}

static int run_block(struct x86_dataflow *flow, u32 block)
{
	struct x86_cursor cursor;

	if (make_room(flow, 2 * X86_NR_CELLS))
		return -ENOMEM;
	start_block(flow, block);

	cursor.state = flow->blocks[block].start;
	if (block < flow->cfg->nr_blocks) {
		x86_dataflow__for_each_insn(flow, block, &cursor)
			continue;
	}

	x86_cfg__for_each_edge(flow->cfg, block, edge) {
		if (make_room(flow, X86_NR_CELLS))
			return -ENOMEM;
		if (!flow->blocks[*edge].has_run)
			merge(flow, *edge, &cursor.state);
		else
			close_round(flow, *edge, &cursor.state);
	}
	return 0;
}

static int run_all(struct x86_dataflow *flow, u32 *sorted)
{
	const struct x86_cfg *cfg = flow->cfg;
	u32 first = sort_blocks(flow, sorted, sorted + cfg->nr_blocks + 1);
	int err = 0;

	for (u32 i = first; i <= cfg->nr_blocks; i++) {
		x86_cfg__for_each_edge(cfg, sorted[i], edge) {
			if (flow->blocks[*edge].order <= i && !is_back_edge(flow, sorted[i], *edge))
				flow->blocks[*edge].has_late_entry = true;
		}
	}
	for (u32 i = first; i <= cfg->nr_blocks && !err; i++)
		err = run_block(flow, sorted[i]);
	return err;
}

int x86_dataflow__build(struct x86_dataflow *flow, const struct x86_code *code,
			const struct x86_cfg *cfg, const struct x86_loops *loops,
			const bool *is_hot)
{
	u32 *scratch;
	int err = -ENOMEM;

	*flow = (struct x86_dataflow) { .code = *code, .cfg = cfg, .loops = loops };
	if (cfg->nr_blocks > MAX_BLOCKS || !code->is_64_bit)
		return -E2BIG;

	for (int hot = 1; hot >= 0; hot--) {
		for (u32 i = 0; i < cfg->nr_blocks && flow->nr_slots < X86_MAX_SLOTS; i++) {
			if (is_hot[i] == hot)
				find_slots(flow, i);
		}
	}

	flow->blocks = calloc(cfg->nr_blocks + 1, sizeof(*flow->blocks));
	scratch = calloc(2 * (cfg->nr_blocks + 1), sizeof(*scratch));
	if (flow->blocks && scratch) {
		for (u32 i = 0; i < cfg->nr_blocks; i++) {
			if (loops->of_block[i] != X86_NO_LOOP)
				find_writes(flow, i);
		}
		err = run_all(flow, scratch);
	}

	free(scratch);
	if (err)
		x86_dataflow__exit(flow);
	return err;
}

void x86_dataflow__exit(struct x86_dataflow *flow)
{
	free(flow->blocks);
	free(flow->unknowns);
	*flow = (struct x86_dataflow) { .blocks = NULL };
}

u32 x86_dataflow__order(const struct x86_dataflow *flow, u32 block)
{
	return flow->blocks[block].order;
}
