// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "evsel.h"
#include "sample.h"
#include "xregs-lane.h"
#include "xregs-print.h"
#include "../../arch/x86/include/uapi/asm/perf_regs.h"

/* What --reg-type says of one register: its type, and the width that it was named with. */
struct typed {
	const struct lane_type *type;
	unsigned int qwords;
	bool required;		/* it was named alone, and not as one of many */
};

static struct typed typed_regs[2][PERF_X86_SIMD_VEC_REGS_MAX];
static const struct lane_type *default_type;
static bool any_types;

static void add_type(char *item)
{
	char *equals = strchr(item, '='), *type_name = strim(equals ? equals + 1 : item);
	const struct lane_type *type = lane_type__find(type_name);
	struct xregs_set set;
	u32 mask;

	if (!type)
		xregs_usage_err("--reg-type: unknown type \"%s\"; the types are %s.\n", type_name,
				LANE_TYPE_NAMES);
	any_types = true;
	if (!equals) {
		default_type = type;
		return;
	}

	*equals = '\0';
	item = xregs__trim(item);
	if (!xregs__parse_name(item, &set) || set.words)
		xregs_usage_err("--reg-type: \"%s\" is no vector or opmask register; name one like xmm0 or k1.\n",
				item);
	if (set.preds && type->kind == 'f')
		xregs_usage_err("--reg-type: %s holds no floats; use a type like x16 or u64.\n",
				item);

	mask = set.vectors | set.preds;
	for (unsigned int nr = 0; nr < PERF_X86_SIMD_VEC_REGS_MAX; nr++) {
		if (mask >> nr & 1) {
			typed_regs[!!set.preds][nr] = (struct typed) {
				type, set.qwords ?: PERF_X86_OPMASK_QWORDS, hweight32(mask) == 1,
			};
		}
	}
}

int xregs__parse_types(const struct option *opt __maybe_unused, const char *str, int unset)
{
	char *copy, *rest;

	if (unset)
		return 0;

	copy = strdup(str);
	if (!copy)
		return -ENOMEM;
	for (rest = copy; rest;)
		add_type(strsep(&rest, ","));
	free(copy);
	return 0;
}

static void check_types(struct evlist *evlist)
{
	static bool checked;

	for (unsigned int pred = 0; pred < 2 && !checked; pred++) {
		for (unsigned int nr = 0; nr < PERF_X86_SIMD_VEC_REGS_MAX; nr++) {
			const struct typed *typed = &typed_regs[pred][nr];
			struct xreg reg = { pred, nr, typed->qwords };

			if (typed->required)
				evlist__need_xreg(evlist, reg, "--reg-type");
		}
	}
	checked = true;
}

static void fprintf_lanes(FILE *fp, struct xreg reg, const struct lane_type *type, const u64 *value)
{
	char name[XREGS_NAME_LEN], text[LANE_TEXT_LEN];

	fprintf(fp, "%s:", xregs__name(reg, name));
	for (unsigned int lane = 0; lane < reg.qwords * 64 / type->bits; lane++) {
		fputc(lane ? ',' : '{', fp);
		fputs(lane_type__format(type, lane_type__get(type, value, lane), text), fp);
	}
	fputs("} ", fp);
}

static void fprintf_reg(void *fp, const char *name, const struct xreg *reg, const u64 *value)
{
	const struct typed *typed = reg ? &typed_regs[reg->pred][reg->nr] : NULL;

	if (!value)
		return;

	if (!reg) {
		fprintf(fp, "%5s:0x%" PRIx64 " ", name, *value);
	} else if (typed->type) {
		struct xreg named = { reg->pred, reg->nr, min(reg->qwords, typed->qwords) };

		fprintf_lanes(fp, named, typed->type, value);
	} else if (reg->pred) {
		fprintf(fp, "OPMASK[%u]:0x%" PRIx64 " ", reg->nr, *value);
	} else if (default_type) {
		fprintf_lanes(fp, *reg, default_type, value);
	} else {
		for (unsigned int i = 0; i < reg->qwords; i++) {
			fprintf(fp, "%s[%u][%u]:0x%" PRIx64 " ", xregs__class_name(reg->qwords),
				reg->nr, i, value[i]);
		}
	}
}

bool xregs__fprintf(struct evsel *evsel, const struct perf_sample *sample, bool intr, FILE *fp)
{
	struct xregs_side side;

	check_types(evsel->evlist);
	if (!evsel__has_xregs(evsel, intr) || !xregs__side(&side, evsel, sample, intr) ||
	    (!side.regs->simd && !any_types))
		return false;

	fprintf(fp, " ABI:%" PRIu64 " ", side.regs->abi);
	xregs__for_each(&side, fprintf_reg, fp);
	if (!side.captured && !xregs__set_is_empty(&side.set))
		fputs("SIMD:<not captured> ", fp);
	return true;
}

void xregs__fprintf_typed(struct evsel *evsel, const struct perf_sample *sample, FILE *fp)
{
	if (!any_types)
		return;

	xregs__fprintf(evsel, sample, /*intr=*/true, fp);
	xregs__fprintf(evsel, sample, /*intr=*/false, fp);
}

static void dump_regs(const char *class, u32 mask, u64 nr, u64 qwords, const u64 *data)
{
	for (; nr; nr--, mask &= mask - 1) {
		for (u64 i = 0; i < qwords; i++) {
			printf(".... %s[%d][%" PRIu64 "] 0x%016" PRIx64 "\n", class,
			       __builtin_ctz(mask), i, *data++);
		}
	}
}

/* Show the words that the record has, and no others. */
bool xregs__dump(struct evsel *evsel, const struct perf_sample *sample, bool intr)
{
	const struct simd_block *simd;
	char name[XREGS_NAME_LEN];
	struct xregs_side side;
	const u64 *word;

	if (!xregs__side(&side, evsel, sample, intr) || !side.regs->simd)
		return false;

	printf("... %s regs: mask 0x%" PRIx64 " ABI %s SIMD\n", intr ? "intr" : "user",
	       side.regs->mask, side.regs->abi & PERF_SAMPLE_REGS_ABI_64 ? "64-bit" : "32-bit");
	word = side.regs->regs;
	for (unsigned int bit = 0; bit < 64; bit++) {
		if (side.regs->mask >> bit & 1) {
			printf(".... %-5s 0x%016" PRIx64 "\n", xregs__word_name(bit, true, name),
			       *word++);
		}
	}

	simd = side.regs->simd;
	printf("... SIMD nr_vectors %" PRIu64 " vector_qwords %" PRIu64
	       " nr_pred %" PRIu64 " pred_qwords %" PRIu64 "%s\n",
	       simd->nr_vectors, simd->vector_qwords, simd->nr_pred, simd->pred_qwords,
	       side.captured ? "" : " (not captured)");
	dump_regs(xregs__class_name(side.set.qwords), side.set.vectors, simd->nr_vectors,
		  simd->vector_qwords, simd->data);
	dump_regs("OPMASK", side.set.preds, simd->nr_pred, simd->pred_qwords,
		  simd->data + simd->nr_vectors * simd->vector_qwords);
	return true;
}
