// SPDX-License-Identifier: GPL-2.0
/* Decode a function from its start to its end, cut it into basic blocks, and link those. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "../string2.h"
#include "cfg.h"
#include "linkage.h"

#define MAX_TABLE_ENTRIES	4096
/* Look this many instructions back from an indirect jump for the rest of its switch. */
#define MAX_SWITCH_LENGTH	24
/* Look this many instructions back for a table's address, which may be loaded before a loop. */
#define MAX_LOOK_BACK		4096
#define MAX_V8_PROLOGUE		16

/* As much of an instruction as the later passes need */
struct step {
	u32 offset;
	u8 length;
	enum x86_flow flow:8;
	enum x86_op op:8;
	bool is_bad:1, is_padding:1, is_indirect:1, table_is_absolute:1;
	/* One way of this branch is left out of the graph. */
	bool never_jumps:1, always_jumps:1;
	/* The number of entries in an indirect jump's table, or 0 if that is not known */
	u32 entries;
	/* The address of the target, or of that table */
	u64 target;
};

/* What is known of each byte of the function */
enum mark { STARTS_INSN = 1, STARTS_BLOCK = 2, IS_TARGET = 4 };

struct sweep {
	const struct x86_code *code;
	struct x86_image *image;
	struct step *steps, *end;
	u8 *marks;
	/* Many jumps may share one table. This budget keeps the number of edges linear. */
	u32 entries_left;
};

static void decode_all(struct sweep *sweep, struct x86_visitor *visitor)
{
	const struct x86_code *code = sweep->code;
	struct step *step = sweep->steps;
	struct x86_insn insn;

	for (u32 at = 0; at < code->size; at += step->length, step++) {
		sweep->marks[at] |= STARTS_INSN;
		if (!x86_insn__skim(&insn, code, code->address + at)) {
			*step = (struct step) { at, 1, X86_FLOW_STOP, .is_bad = true };
			continue;
		}

		*step = (struct step) {
			.offset	     = at,
			.length	     = insn.length,
			.flow	     = insn.flow,
			.op	     = insn.op,
			.is_padding  = x86_insn__is_padding(&insn),
			.is_indirect = insn.flow == X86_FLOW_JUMP && !insn.target,
			.target	     = insn.target,
		};
		if (visitor)
			visitor->visit(visitor, &insn);
	}
	sweep->end = step;
}

static bool decode_step(const struct sweep *sweep, const struct step *step, struct x86_insn *insn)
{
	return x86_insn__decode(insn, sweep->code, sweep->code->address + step->offset);
}

/* V8 keeps the address of its own variables in R13. */
static bool uses_v8_root(const struct sweep *sweep, const struct step *step, struct x86_insn *insn)
{
	return decode_step(sweep, step, insn) && insn->has_memory && insn->memory.base == X86_R13;
}

/* Each round of a loop asks if V8 wants to interrupt it, by the stack's limit or by a flag. */
static void skip_v8_interrupt(const struct sweep *sweep, const struct x86_insn *compare,
			      struct step *branch)
{
	bool is_limit = compare->operands[0].reg == X86_SP;
	struct x86_insn insn;

	if (compare->memory.displacement >= 0 || !(is_limit || compare->memory.size == 1) ||
	    !decode_step(sweep, branch, &insn))
		return;

	branch->always_jumps = insn.condition == (is_limit ? X86_IF_GREATER : X86_IF_EQUAL);
	branch->never_jumps = insn.condition == (is_limit ? X86_IF_NOT_GREATER : X86_IF_NOT_EQUAL);
}

/* Leave out the ways by which V8's code calls its runtime, as they would hide what a loop does. */
static void simplify_v8(struct sweep *sweep)
{
	struct x86_insn insn;

	for (struct step *step = sweep->steps; step + 1 < sweep->end; step++) {
		/* Code that takes over a running loop has its entry behind an INT3. */
		if (step->flow == X86_FLOW_STOP && step - sweep->steps < MAX_V8_PROLOGUE)
			step->flow = X86_FLOW_NEXT;
		if (!uses_v8_root(sweep, step, &insn))
			continue;

		if (step->op == X86_OP_COMPARE)
			skip_v8_interrupt(sweep, &insn, step + 1);
		/* V8's deoptimization exits are consecutive calls, none of which returns. */
		if (step->flow == X86_FLOW_CALL && step[1].flow == X86_FLOW_CALL)
			step->flow = X86_FLOW_STOP;
	}
}

/* The address that the last "lea table(%rip), @reg" before @step has loaded, or 0. */
static u64 find_table_address(const struct sweep *sweep, const struct step *step, enum x86_reg reg)
{
	struct x86_insn insn;

	for (int i = 0; i < MAX_LOOK_BACK && step-- > sweep->steps; i++) {
		if (step->op == X86_OP_LEA && decode_step(sweep, step, &insn) &&
		    insn.operands[0].reg == reg && x86_insn__relative_address(&insn))
			return x86_insn__relative_address(&insn);
	}
	return 0;
}

/*
 * A switch compares its index with the last case. It then ends either with
 * "jmp *table(,%index,8)", or with "movslq (%table,%index,4), %reg; add %table,
 * %reg; jmp *%reg".
 */
static void find_table(const struct sweep *sweep, struct step *jump)
{
	const struct step *step = jump;
	struct x86_insn insn;

	if (decode_step(sweep, jump, &insn) && insn.has_memory) {
		if (insn.memory.base != X86_NO_REG || insn.memory.index == X86_NO_REG)
			return;
		jump->table_is_absolute = true;
		jump->target = insn.memory.displacement;
	}

	for (int i = 0; i < MAX_SWITCH_LENGTH && step-- > sweep->steps; i++) {
		if (step->flow >= X86_FLOW_JUMP || !decode_step(sweep, step, &insn))
			break;

		if (!jump->target && insn.op == X86_OP_MOVE_SIGNED && insn.memory.scale == 4)
			jump->target = find_table_address(sweep, step, insn.memory.base);
		if (insn.op == X86_OP_COMPARE && insn.operands[1].kind == X86_IMMEDIATE) {
			if (insn.immediate > 0 && insn.immediate < MAX_TABLE_ENTRIES)
				jump->entries = insn.immediate + 1;
			break;
		}
	}
}

static bool is_instruction(const struct sweep *sweep, u64 address)
{
	u64 offset = address - sweep->code->address;

	return offset < sweep->code->size && (sweep->marks[offset] & STARTS_INSN);
}

/*
 * Get entry @i of a jump's table. A table of unknown length ends before its first
 * entry that is not an instruction of this function.
 */
static bool table_entry(const struct sweep *sweep, const struct step *jump, u32 i, u64 *target)
{
	unsigned int size = jump->table_is_absolute && sweep->code->is_64_bit ? 8 : 4;
	const u8 *entry = x86_image__at(sweep->image, jump->target + i * size, size);

	if (!jump->target || !entry || (jump->entries && i >= jump->entries))
		return false;

	*target = (s32)get_unaligned_le32(entry);
	if (!jump->table_is_absolute)
		*target += jump->target;
	return jump->entries || is_instruction(sweep, *target);
}

static void mark_target(struct sweep *sweep, u64 address)
{
	if (is_instruction(sweep, address))
		sweep->marks[address - sweep->code->address] |= STARTS_BLOCK | IS_TARGET;
}

static void mark_table(struct sweep *sweep, struct step *jump)
{
	u32 nr = 0, inside = 0;
	u64 target;

	find_table(sweep, jump);
	for (; sweep->entries_left && table_entry(sweep, jump, nr, &target); nr++) {
		sweep->entries_left--;
		mark_target(sweep, target);
		inside += is_instruction(sweep, target);
	}
	jump->entries = inside ? nr : 0;
}

static bool never_returns(const struct sweep *sweep, const struct step *call)
{
	/* Go starts a function anew after morestack() has grown its stack. That is no loop. */
	static const char *const names[] = { "abort",
					     "exit",
					     "_exit",
					     "__assert*fail*",
					     "__*_chk_fail*",
					     "*longjmp*",
					     "__cxa_throw*",
					     "__cxa_rethrow",
					     "_Unwind_Resume",
					     "_ZSt*__throw_*",
					     "_ZSt9terminatev",
					     "__clang_call_terminate",
					     "*4core9panicking*",
					     "runtime.panic*",
					     "runtime.gopanic",
					     "runtime.morestack*",
					     "_gfortran_*error*",
					     "_gfortran_stop*",
					     NULL };
	struct x86_insn insn;

	return decode_step(sweep, call, &insn) &&
	       strglobmatch_any(x86_image__runtime_callee(sweep->image, &insn), names);
}

/* Return a bound for the number of edges. */
static u32 mark_blocks(struct sweep *sweep, struct x86_cfg *cfg)
{
	u32 table_edges = 0;

	sweep->marks[0] |= STARTS_BLOCK | IS_TARGET;
	for (struct step *step = sweep->steps; step < sweep->end; step++) {
		if (step->is_indirect) {
			mark_table(sweep, step);
			table_edges += step->entries;
			cfg->is_closed = false;
		} else if (step->flow == X86_FLOW_BRANCH || step->flow == X86_FLOW_JUMP) {
			mark_target(sweep, step->target);
		}
		/* A branch out of the function is to its cold part, which comes back somewhere. */
		if (step->flow == X86_FLOW_BRANCH && !is_instruction(sweep, step->target))
			cfg->is_closed = false;
	}

	for (struct step *step = sweep->steps; step < sweep->end; step++) {
		u32 next = step->offset + step->length;

		/*
		 * What follows a call of abort() or the like is another block, padding, or nothing.
		 */
		if (step->flow == X86_FLOW_CALL &&
		    (step + 1 == sweep->end ||
		     (((sweep->marks[next] & IS_TARGET) || step[1].is_padding) &&
		      never_returns(sweep, step))))
			step->flow = X86_FLOW_STOP;

		if (step->flow >= X86_FLOW_BRANCH)
			sweep->marks[next] |= STARTS_BLOCK;
		if (sweep->marks[step->offset] & STARTS_BLOCK)
			cfg->nr_blocks++;
	}
	return table_edges + 3 * cfg->nr_blocks;
}

static void fill_blocks(const struct sweep *sweep, struct x86_cfg *cfg)
{
	int nr = -1;

	for (const struct step *step = sweep->steps; step < sweep->end; step++) {
		if (sweep->marks[step->offset] & STARTS_BLOCK)
			cfg->blocks[++nr].start = step->offset;
		cfg->blocks[nr].last_length = step->length;
		cfg->blocks[nr].is_unknown = step->is_bad;
		cfg->blocks[nr].is_switch = step->entries;
		cfg->blocks[nr].is_dead_end = step->flow == X86_FLOW_STOP;
	}
	cfg->blocks[cfg->nr_blocks].start = sweep->code->size;
}

/* Write the edges of @block, which ends with @last, from @edge on. Return their end. */
static u32 *add_edges(const struct sweep *sweep, const struct x86_cfg *cfg, u32 block,
		      const struct step *last, u32 *edge)
{
	u64 target;

	if (last->flow <= X86_FLOW_BRANCH && !last->always_jumps && block + 1 < cfg->nr_blocks)
		*edge++ = block + 1;

	if (!last->is_indirect) {
		if ((last->flow == X86_FLOW_BRANCH || last->flow == X86_FLOW_JUMP) &&
		    !last->never_jumps && is_instruction(sweep, last->target))
			*edge++ = x86_cfg__block_at(cfg, last->target);
		return edge;
	}

	if (!last->entries)
		*edge++ = cfg->nr_blocks;
	for (u32 i = 0; i < last->entries && table_entry(sweep, last, i, &target); i++) {
		if (is_instruction(sweep, target))
			*edge++ = x86_cfg__block_at(cfg, target);
	}
	return edge;
}

/* Fill in all edges. @orphans is scratch space for the blocks that no known edge leads to. */
static void fill_edges(const struct sweep *sweep, struct x86_cfg *cfg, u32 *orphans)
{
	const struct step *first = sweep->steps, *last;
	u32 *edge = cfg->edges, nr_orphans = 0;
	bool falls_in = true;

	for (u32 block = 0; block < cfg->nr_blocks; block++, first = last + 1) {
		bool is_padding = first->is_padding;

		for (last = first; last->offset + last->length < cfg->blocks[block + 1].start;)
			is_padding &= (++last)->is_padding;
		if (!falls_in && !is_padding && !(sweep->marks[first->offset] & IS_TARGET))
			orphans[nr_orphans++] = block;

		cfg->blocks[block].first_edge = edge - cfg->edges;
		edge = add_edges(sweep, cfg, block, last, edge);
		falls_in = last->flow <= X86_FLOW_BRANCH;
	}

	/* A jump with an unread table is taken to lead to each of those blocks. */
	cfg->blocks[cfg->nr_blocks].first_edge = edge - cfg->edges;
	for (u32 i = 0; i < nr_orphans; i++)
		*edge++ = orphans[i];
	cfg->blocks[cfg->nr_blocks + 1].first_edge = edge - cfg->edges;
}

/*
 * Mark the blocks that the entry leads to. If one of them does not decode, it may jump
 * anywhere, so mark the unreached blocks as unknown. That is not so if the code @has_data.
 */
static void mark_reachable(struct x86_cfg *cfg, u32 *pending, bool has_data)
{
	bool damaged = false;
	u32 nr = 1;

	pending[0] = 0;
	cfg->blocks[0].is_reachable = true;
	while (nr) {
		u32 block = pending[--nr];

		damaged |= cfg->blocks[block].is_unknown;
		x86_cfg__for_each_edge(cfg, block, edge) {
			if (!cfg->blocks[*edge].is_reachable)
				pending[nr++] = *edge;
			cfg->blocks[*edge].is_reachable = true;
		}
	}

	for (u32 i = 0; damaged && !has_data && i <= cfg->nr_blocks; i++)
		cfg->blocks[i].is_unknown |= !cfg->blocks[i].is_reachable;
	cfg->is_closed &= !damaged;
}

int x86_cfg__build(struct x86_cfg *cfg, const struct x86_code *code, struct x86_image *image,
		   struct x86_visitor *visitor)
{
	struct sweep sweep = {
		.code	      = code,
		.image	      = image,
		.steps	      = reallocarray(NULL, code->size, sizeof(struct step)),
		.marks	      = calloc(code->size + 1, 1),
		.entries_left = MAX_TABLE_ENTRIES + 4 * code->size,
	};
	u32 *scratch = NULL;
	int err = -ENOMEM;

	*cfg = (struct x86_cfg) { .address = code->address, .is_closed = true };
	if (sweep.steps && sweep.marks && code->size) {
		decode_all(&sweep, visitor);
		if (image->runtime == X86_V8)
			simplify_v8(&sweep);
		cfg->edges = calloc(mark_blocks(&sweep, cfg), sizeof(*cfg->edges));
		cfg->blocks = calloc(cfg->nr_blocks + 2, sizeof(*cfg->blocks));
		scratch = calloc(cfg->nr_blocks + 1, sizeof(*scratch));
	}
	if (cfg->edges && cfg->blocks && scratch) {
		fill_blocks(&sweep, cfg);
		fill_edges(&sweep, cfg, scratch);
		/* The interpreter of HotSpot has a header before the code of each bytecode. */
		mark_reachable(cfg, scratch, image->runtime == X86_HOTSPOT);
		err = 0;
	}

	free(scratch);
	free(sweep.steps);
	free(sweep.marks);
	if (err)
		x86_cfg__exit(cfg);
	return err;
}

void x86_cfg__exit(struct x86_cfg *cfg)
{
	free(cfg->blocks);
	free(cfg->edges);
	*cfg = (struct x86_cfg) { .nr_blocks = 0 };
}

u32 x86_cfg__block_at(const struct x86_cfg *cfg, u64 address)
{
	u32 low = 0, high = cfg->nr_blocks;

	while (high - low > 1) {
		u32 middle = (low + high) / 2;

		if (x86_cfg__start(cfg, middle) <= address)
			low = middle;
		else
			high = middle;
	}
	return low;
}
