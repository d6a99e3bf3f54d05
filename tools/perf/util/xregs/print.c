// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>

#include "../evsel.h"
#include "../sample.h"
#include "print.h"
#include "reg-type.h"

struct printer {
	FILE *fp;
	const struct xregs_types *types;
	/* For JSON */
	int depth;
	bool comma;
};

/* A call of fprintf() for each word would take most of the time, so text is put together here. */
#define REG_TEXT_LEN	(XREGS_NAME_LEN + 8 * XREGS_MAX_QWORDS * LANE_TEXT_LEN)

static char *put_lanes(char *at, struct xreg reg, const struct lane_type *type, const u64 *value)
{
	at += strlen(xreg__name(reg, at));
	at = lane_type__put_list(type, value, reg.qwords * 64 / type->bits, stpcpy(at, ":{"));
	return stpcpy(at, "} ");
}

/* As ZMM[register][qword]:0x..., which is the form of Linux 7.4. */
static char *put_qwords(char *at, struct xreg reg, const u64 *value)
{
	char prefix[XREGS_NAME_LEN + TO_CHARS_LEN];
	char *end = stpcpy(stpcpy(prefix, xregs__class_name(reg.qwords)), "[");
	size_t len = stpcpy(to_chars__decimal(reg.nr, end), "][0]:") - prefix;

	for (unsigned int i = 0; i < reg.qwords; i++) {
		memcpy(at, prefix, XREGS_NAME_LEN);
		at[len - 3] = '0' + i;
		at = to_chars__hex(value[i], at + len);
		*at++ = ' ';
	}
	return at;
}

static char *put_word(char *at, const char *name, struct xreg reg, u64 value)
{
	if (reg.kind == XREG_PRED)
		at = stpcpy(to_chars__decimal(reg.nr, stpcpy(at, "OPMASK[")), "]");
	else
		at = stpcpy(mempcpy(at, "     ", 5 - strnlen(name, 5)), name);
	return stpcpy(to_chars__hex(value, stpcpy(at, ":")), " ");
}

static void fprintf_reg(void *arg, const char *name, struct xreg reg, const u64 *value)
{
	const struct printer *printer = arg;
	const struct lane_type *type = xregs_types__of(printer->types, &reg);
	char text[REG_TEXT_LEN], *end;

	if (!value)
		return;

	if (type)
		end = put_lanes(text, reg, type, value);
	else if (reg.kind == XREG_VECTOR)
		end = put_qwords(text, reg, value);
	else
		end = put_word(text, name, reg, *value);
	fwrite(text, 1, end - text, printer->fp);
}

bool xregs__fprintf(struct evsel *evsel, const struct perf_sample *sample, enum xregs_side side,
		    FILE *fp)
{
	struct printer printer = { .fp = fp, .types = evsel->xregs.types };
	struct xregs_block block;

	if (!xregs_block__find(&block, evsel, sample, side) ||
	    (!block.regs->simd && !printer.types))
		return false;

	fprintf(fp, " ABI:%" PRIu64 " ", block.regs->abi);
	xregs_block__for_each(&block, fprintf_reg, &printer);
	if (!block.captured && !xregs_set__is_empty(&block.set))
		fputs("SIMD:<not captured> ", fp);
	return true;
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
bool xregs__dump(struct evsel *evsel, const struct perf_sample *sample, enum xregs_side side)
{
	const struct simd_block *simd;
	char name[XREGS_NAME_LEN];
	struct xregs_block block;
	const u64 *word;

	if (!xregs_block__find(&block, evsel, sample, side) || !block.regs->simd)
		return false;

	printf("... %s regs: mask 0x%" PRIx64 " ABI %s SIMD\n", side == XREGS_USER ? "user" : "intr",
	       block.regs->mask, block.regs->abi & PERF_SAMPLE_REGS_ABI_64 ? "64-bit" : "32-bit");
	word = block.regs->regs;
	for (u64 left = block.regs->mask; left; left &= left - 1) {
		printf(".... %-5s 0x%016" PRIx64 "\n",
		       xregs__word_name(__builtin_ctzll(left), true, name), *word++);
	}

	simd = block.regs->simd;
	printf("... SIMD nr_vectors %" PRIu64 " vector_qwords %" PRIu64
	       " nr_pred %" PRIu64 " pred_qwords %" PRIu64 "%s\n",
	       simd->nr_vectors, simd->vector_qwords, simd->nr_pred, simd->pred_qwords,
	       block.captured ? "" : " (not captured)");
	dump_regs(xregs__class_name(block.set.qwords), block.set.vectors, simd->nr_vectors,
		  simd->vector_qwords, simd->data);
	dump_regs("OPMASK", block.set.preds, simd->nr_pred, simd->pred_qwords,
		  simd->data + simd->nr_vectors * simd->vector_qwords);
	return true;
}

static void json_line(FILE *fp, bool comma, int depth)
{
	fprintf(fp, "%s\n%.*s", comma ? "," : "", depth, "\t\t\t\t\t\t\t\t");
}

/* JSON's numbers have no NaN or infinity, and many readers keep only 53 bits of them. */
static void json_lane(FILE *fp, const struct lane_type *type, u64 bits)
{
	bool number = type->kind == 'f' ? lane_type__class(type, bits) < FLOAT_INF :
					  type->kind != 'x' && type->bits < 64;
	char text[LANE_TEXT_LEN];

	fprintf(fp, number ? "%s" : "\"%s\"", lane_type__format(type, bits, text));
}

static void json_reg(void *arg, const char *name, struct xreg reg, const u64 *value)
{
	struct printer *printer = arg;
	const struct lane_type *type = xregs_types__of(printer->types, &reg);
	bool list = type || reg.kind == XREG_VECTOR;
	char narrow[XREGS_NAME_LEN];

	json_line(printer->fp, printer->comma, printer->depth);
	printer->comma = true;
	fprintf(printer->fp, "\"%s\": ", type ? xreg__name(reg, narrow) : name);
	if (!value) {
		fputs("null", printer->fp);
		return;
	}

	type = type ?: lane_type__find("x64");
	fputs(list ? "[" : "", printer->fp);
	for (unsigned int lane = 0; lane < reg.qwords * 64 / type->bits; lane++) {
		fputs(lane ? ", " : "", printer->fp);
		json_lane(printer->fp, type, lane_type__get(type, value, lane));
	}
	fputs(list ? "]" : "", printer->fp);
}

void xregs__fprintf_json(struct evsel *evsel, const struct perf_sample *sample, int depth, FILE *fp)
{
	for (int side = 0; side < NR_XREGS_SIDES; side++) {
		struct printer printer = { fp, evsel->xregs.types, depth + 1, false };
		struct xregs_block block;

		if (!xregs_block__find(&block, evsel, sample, side))
			continue;

		json_line(fp, true, depth);
		fprintf(fp, "\"%s_regs\": {", side == XREGS_USER ? "user" : "intr");
		xregs_block__for_each(&block, json_reg, &printer);
		json_line(fp, false, depth);
		fputc('}', fp);
	}
}
