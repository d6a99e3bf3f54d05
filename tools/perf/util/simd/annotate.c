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

struct site_counts {
	u64 samples, classes[NR_FLOAT_CLASSES + 1];
	/* Only of an instruction with a mask */
	u64 active_lanes;
	u8 lanes;
	bool unknown_mask;
};

void simd_site__count(const struct xregs_sample *at)
{
	struct site_counts *counts;
	struct simd_op op;
	int active;

	if (!evsel__has_vectors(at->evsel))
		return;

	simd_op__init(&op, at);
	counts = op.site ? simd_dso__notes(op.place.function->dso, op.place.addr, sizeof(*counts),
					   true) : NULL;
	if (!counts)
		return;

	counts->samples++;
	counts->classes[simd_op__class(&op)]++;
	if (op.site->insn.width >= 128 &&
	    (op.site->insn.opmask || op.site->insn.vector_mask.type)) {
		active = simd_op__active_lanes(&op);
		counts->lanes = op.site->insn.lanes;
		counts->unknown_mask |= active < 0;
		counts->active_lanes += active;
	}
}

char *simd_site__note(const struct map_symbol *ms, u64 offset)
{
	const struct site_counts *counts = simd_dso__notes(RC_CHK_ACCESS(map__dso(ms->map))->simd,
							   ms->sym->start + offset, 0, false);
	char text[96];
	int len = 0;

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
