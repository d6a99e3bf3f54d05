/* SPDX-License-Identifier: GPL-2.0 */
/* One instruction near a sample, as far as the sample's registers show its operands. */
#ifndef __PERF_SIMD_VIEW_H
#define __PERF_SIMD_VIEW_H

#include "neighbours.h"
#include "operands.h"

/* When a sample's registers were taken */
enum simd_timing {
	/* Before the instruction at its IP, as by an interrupt */
	REGS_BEFORE,
	/* After that instruction, as by PEBS */
	REGS_AFTER,
	/* At some other instruction, as with IBS */
	REGS_UNRELATED,
};

struct simd_view {
	const struct x86_insn *insn;
	struct simd_operands operands;
	/* The instruction has run, so its result is there and some inputs may be gone. */
	bool has_run;
	/* A bit for each active lane, if that is known */
	bool has_mask;
	u64 mask;
	/* The recording lacks the register of a mask, or of an operand. */
	bool lacks_mask, lacks_operand;
};

/* @block has the sample's registers. It is NULL if they tell nothing of @neighbour. */
void simd_view__init(struct simd_view *view, const struct xregs_block *block,
		     const struct simd_neighbour *neighbour, bool has_run);
/* Return how many lanes do useful work, or -1 if that is not known. */
int simd_view__active_lanes(const struct simd_view *view);

/* What some views show of their floats. Start with a @worst of FLOAT_NORMAL. */
struct simd_judgement {
	enum float_class worst;
	bool saw_floats, missed_some, missed_memory;
};

/* Two further values for a class. FLOAT_ZERO is free for that, as zero counts as FLOAT_NORMAL. */
#define SIMD_NO_FLOATS		FLOAT_ZERO
#define SIMD_UNKNOWN_CLASS	NR_FLOAT_CLASSES

/* Without @with_inputs, the inputs in registers are left out. */
void simd_view__judge(const struct simd_view *view, struct simd_judgement *judgement,
		      bool with_inputs);
unsigned int simd_judgement__class(const struct simd_judgement *judgement);

#endif /* __PERF_SIMD_VIEW_H */
