// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "site.h"

#define NR_RECENT	512
/* How far neighbours are looked for, in bytes */
#define MAX_BEFORE	2048
#define MAX_AFTER	128

/* Decoded instructions are large, so only the recent ones are kept. */
static struct simd_site *recent[NR_RECENT];

static bool computes(const struct simd_insn *insn)
{
	return insn->role >= ROLE_INTEGER || insn->arithmetic;
}

/* @insn has run, and the site is further on. */
static void pass_before(struct simd_site *site, const struct simd_insn *insn, bool is_call)
{
	for (int i = 0; i < site->nr_before; i++) {
		site->before[i].changed |= insn->writes;
		site->before[i].masks_changed |= insn->writes_opmask;
		site->before[i].adjacent = false;
	}
	if (is_call)
		site->nr_before = 0;
	if (!computes(insn))
		return;

	memmove(site->before + 1, site->before, (MAX_NEIGHBOURS - 1) * sizeof(*site->before));
	site->before[0] = (struct simd_neighbour) { .insn = *insn, .adjacent = true };
	site->nr_before += site->nr_before < MAX_NEIGHBOURS;
}

static void find_after(struct simd_site *site, const u8 *code, size_t size, struct simd_flow flow)
{
	struct simd_neighbour next = { .insn = site->insn };

	for (size_t at = 0; flow.kind == FLOW_NEXT && site->nr_after < MAX_NEIGHBOURS;) {
		at += next.insn.length;
		next.changed |= next.insn.writes;
		next.masks_changed |= next.insn.writes_opmask;
		if (!simd_insn__decode(&next.insn, &flow, code + at, size - at,
				       site->insn.is_64_bit))
			break;
		if (computes(&next.insn))
			site->after[site->nr_after++] = next;
	}
}

static void decode_site(struct simd_site *site, const struct simd_place *place)
{
	const struct simd_function *function = place->function;
	const struct simd_graph *graph = &function->graph;
	bool is_64_bit = simd_dso__is_64_bit(function->dso);
	u8 code[MAX_BEFORE + MAX_AFTER];
	size_t before = 0, size, at = 0;
	struct simd_flow flow;

	site->place = *place;
	site->nr_before = 0;
	site->nr_after = 0;
	site->insn.length = 0;
	if (graph->closed)
		before = place->addr - function->start - graph->blocks[place->block].start;
	before = before <= MAX_BEFORE ? before : 0;
	size = simd_dso__read(function->dso, place->addr - before, code, before + MAX_AFTER);

	for (; at < before && at < size; at += site->insn.length) {
		if (!simd_insn__decode(&site->insn, &flow, code + at, size - at, is_64_bit))
			break;
		pass_before(site, &site->insn, flow.kind == FLOW_CALL);
	}
	if (at != before)
		site->nr_before = 0;

	if (size > before &&
	    simd_insn__decode(&site->insn, &flow, code + before, size - before, is_64_bit))
		find_after(site, code + before, size - before, flow);
	else
		site->insn.length = 0;
}

const struct simd_site *simd_site__find(const struct simd_place *place)
{
	struct simd_site **site = &recent[(place->addr ^ place->addr >> 9) % NR_RECENT];

	if (!*site)
		*site = zalloc(sizeof(**site));
	if (!*site)
		return NULL;

	if ((*site)->place.function != place->function || (*site)->place.addr != place->addr)
		decode_site(*site, place);
	return (*site)->insn.length ? *site : NULL;
}

void simd_site__forget(void)
{
	for (int i = 0; i < NR_RECENT; i++)
		zfree(&recent[i]);
}
