// SPDX-License-Identifier: GPL-2.0
/* What perf annotate says beside an instruction. */
#include <string.h>
#include <linux/kernel.h>

#include "../dso.h"
#include "../map.h"
#include "../map_symbol.h"
#include "../symbol.h"
#include "hooks.h"
#include "op.h"

struct insn_counts {
	u64 samples, classes[NR_FLOAT_CLASSES + 1];
	/* Only of an instruction with a mask */
	u64 active_lanes;
	u8 lanes;
	bool unknown_mask;
};

void simd_annotation__count(const struct xregs_sample *at)
{
	const struct simd_function *function;
	struct insn_counts *counts;
	struct simd_op op;
	int active;

	if (!evsel__has_vectors(at->evsel))
		return;

	simd_op__init(&op, at, simd_spot__of_sample(at));
	if (!op.code)
		return;

	/* perf annotate counts from a symbol's offset in the file. */
	function = op.spot.function;
	counts = simd_table__get(simd_dso__annotations(function->binary->dso),
				 function->offset + op.spot.address - function->code.address,
				 sizeof(*counts));
	if (!counts)
		return;

	counts->samples++;
	counts->classes[simd_op__class(&op)]++;
	if (op.code->insn.vector.width >= 128 && x86_vector_use__has_mask(&op.code->insn.vector)) {
		active = simd_op__active_lanes(&op);
		counts->lanes = op.code->insn.vector.lanes;
		counts->unknown_mask |= active < 0;
		counts->active_lanes += active;
	}
}

char *simd_annotation__text(const struct map_symbol *ms, u64 offset)
{
	const struct simd_table *table = simd_dso__annotations(map__dso(ms->map));
	const struct insn_counts *counts;
	char text[96];
	int len = 0;

	counts = table ? simd_table__find(table, ms->sym->start + offset) : NULL;
	if (!counts)
		return NULL;

	if (counts->lanes && !counts->unknown_mask) {
		len = scnprintf(text, sizeof(text), " lanes %.1f/%u",
				(double)counts->active_lanes / counts->samples, counts->lanes);
	}
	for (int class = FLOAT_NAN; class > FLOAT_ZERO; class--) {
		if (class != FLOAT_NORMAL && counts->classes[class]) {
			len += scnprintf(text + len, sizeof(text) - len, " %s %.3g%%",
					 float_class_names[class],
					 100.0 * counts->classes[class] / counts->samples);
		}
	}
	return len ? strdup(text) : NULL;
}
