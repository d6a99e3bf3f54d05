// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "neighbours.h"

#define NR_RECENT	512
/* How far neighbours are looked for, in bytes */
#define MAX_BEFORE	2048
#define MAX_AFTER	128

/* Decoded instructions are large, so only the recent ones are kept. */
static struct simd_neighbours *recent[NR_RECENT];

static bool computes(const struct x86_insn *insn)
{
	return insn->vector.role >= X86_ROLE_INTEGER || insn->vector.arithmetic ||
	       insn->vector.operation == X86_GATHERS;
}

/* @insn runs between @neighbour and the sample. */
static void note_writes(struct simd_neighbour *neighbour, const struct x86_insn *insn)
{
	neighbour->changed_vectors |= insn->vector.writes;
	neighbour->changed_gprs |= insn->writes;
	neighbour->changed_masks |= insn->vector.writes_opmask;
	neighbour->is_adjacent = false;
}

static void find_before(struct simd_neighbours *found, u64 start, u64 address)
{
	struct x86_insn insn;

	x86_code__for_each_insn(&found->function->code, &insn, start, address) {
		for (int i = 0; i < found->nr_before; i++)
			note_writes(&found->before[i], &insn);
		if (insn.flow == X86_FLOW_CALL)
			found->nr_before = 0;
		if (!computes(&insn))
			continue;

		memmove(found->before + 1, found->before,
			(MAX_NEIGHBOURS - 1) * sizeof(*found->before));
		found->before[0] = (struct simd_neighbour) { .insn = insn, .is_adjacent = true };
		found->nr_before += found->nr_before < MAX_NEIGHBOURS;
	}
	if (x86_insn__end(&insn) != address)
		found->nr_before = 0;
}

static void find_after(struct simd_neighbours *found)
{
	struct simd_neighbour next = { .insn = found->insn };

	while (next.insn.flow == X86_FLOW_NEXT && found->nr_after < MAX_NEIGHBOURS &&
	       x86_insn__end(&next.insn) < found->insn.address + MAX_AFTER) {
		note_writes(&next, &next.insn);
		if (!x86_insn__decode(&next.insn, &found->function->code,
				      x86_insn__end(&next.insn)))
			break;
		if (computes(&next.insn))
			found->after[found->nr_after++] = next;
	}
}

static void decode(struct simd_neighbours *found, struct simd_function *function, u64 address)
{
	const struct x86_cfg *cfg = &function->cfg;
	bool has_blocks = simd_function__decode(function);
	/* One instruction can be known even where its function is not. */
	const struct x86_code *code = &function->code;

	if (!has_blocks)
		code = x86_image__code(&function->binary->image, address);

	*found = (struct simd_neighbours) { .function = function };
	if (function->lack == LACKS_BYTES || !x86_insn__decode(&found->insn, code, address)) {
		found->insn = (struct x86_insn) { .address = address };
		return;
	}
	if (!has_blocks)
		return;

	if (cfg->is_closed) {
		u64 start = x86_cfg__start(cfg, x86_cfg__block_at(cfg, address));

		if (address - start <= MAX_BEFORE)
			find_before(found, start, address);
	}
	find_after(found);
}

const struct simd_neighbours *simd_neighbours__find(struct simd_function *function, u64 address)
{
	struct simd_neighbours **slot = &recent[(address ^ address >> 9) % NR_RECENT];

	if (!*slot)
		*slot = zalloc(sizeof(**slot));
	if (!*slot)
		return NULL;

	if ((*slot)->function != function || (*slot)->insn.address != address)
		decode(*slot, function, address);
	return (*slot)->insn.length ? *slot : NULL;
}

void simd_neighbours__forget(void)
{
	for (int i = 0; i < NR_RECENT; i++)
		zfree(&recent[i]);
}
