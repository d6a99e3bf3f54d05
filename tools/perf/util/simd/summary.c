// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../addr_location.h"
#include "../dso.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../hashmap.h"
#include "../map.h"
#include "../parse-events.h"
#include "../record.h"
#include "../sample.h"
#include "../symbol.h"
#include "../time-utils.h"
#include "../xregs/state-keys.h"
#include "op.h"
#include "summary.h"

/* With fewer samples, a share can be off by 20 points. */
#define FEW_SAMPLES	30
#define MAX_NAMED	3
#define NR_MXCSR_FLAGS	5
/* A change of the mode is kept beside those of the flags. */
#define MODE		NR_MXCSR_FLAGS

enum { SCALAR, BITS_128, BITS_256, BITS_512, NR_WIDTHS };

struct function {
	/* In a sentence, code without a symbol goes by its file. */
	const char *name, *file, *label;
	struct simd_counts counts;
	u64 widths[NR_WIDTHS], unknown, dirty;
	/* The first mode that was not the default, and the samples that had it */
	u32 mode;
	u64 in_mode;
};

struct place {
	const struct function *function;
	u64 offset, time;
	pid_t tid;
};

struct thread_state {
	struct place last;
	u32 mxcsr;
};

struct simd_summary {
	/* struct function by symbol or dso, and struct thread_state by tid */
	struct hashmap functions, threads;
	u64 samples, without_code, unrelated, with_mxcsr;
	struct place first[NR_FLOAT_CLASSES];
	struct change {
		struct place from, to;
		u32 mxcsr;
	} changes[MODE + 1];
};

static size_t hash_key(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool same_key(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

int simd__config_record(struct record_opts *opts, struct evlist *evlist)
{
	const char *vectors = xregs__can_sample("zmm") ? "zmm" : xregs__can_sample("ymm") ? "ymm" :
			      "xmm";
	bool precise = false;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		precise |= evsel->core.attr.precise_ip;
		/* A tracepoint's own IP is the kernel's. */
		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT)
			opts->sample_user_regs |= 1ULL << PERF_REG_X86_IP;
	}

	if (!xregs_request__add(&opts->xregs, vectors, XREGS_USER))
		return xregs__mistake("perf simd can record on x86 only.");
	if (*vectors == 'z')
		xregs_request__add(&opts->xregs, "opmask", XREGS_USER);
	if (!precise && xregs__can_sample("mxcsr"))
		xregs_request__add(&opts->xregs, "mxcsr", XREGS_USER);

	/* Not precise: PEBS has no MXCSR, and IBS not the registers of its IP. */
	return evlist__empty(evlist) ? parse_event(evlist, "cycles:u") : 0;
}

int simd_summary__new(struct simd_summary **summary, struct evlist *evlist)
{
	const struct xregs_set vectors = { .vectors = ~0U, .qwords = 2 };
	const char *missing = SIMD_MISSING;

	if (missing)
		return xregs__mistake("perf simd: %s.", missing);
	if (!evlist__empty(evlist) && !evlist__has_xregs(evlist, &vectors))
		return xregs__mistake("This file has no vector registers; record with perf simd record.");

	*summary = zalloc(sizeof(**summary));
	if (!*summary)
		return -ENOMEM;

	hashmap__init(&(*summary)->functions, hash_key, same_key, NULL);
	hashmap__init(&(*summary)->threads, hash_key, same_key, NULL);
	return 0;
}

static void free_values(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

void simd_summary__delete(struct simd_summary *summary)
{
	if (!summary)
		return;

	free_values(&summary->functions);
	free_values(&summary->threads);
	free(summary);
}

static void *find_or_add(struct hashmap *map, long key, size_t size)
{
	void *value;

	if (hashmap__find(map, key, &value))
		return value;

	value = zalloc(size);
	if (value && hashmap__add(map, key, value))
		zfree(&value);
	return value;
}

static int follow_mxcsr(struct simd_summary *summary, struct function *function,
			const struct place *here, u32 mxcsr)
{
	struct thread_state *thread = find_or_add(&summary->threads, here->tid, sizeof(*thread));
	u32 mode = mxcsr & MXCSR_MODE;

	if (!thread)
		return -ENOMEM;

	/* A thread counts as starting in the default mode, with no flag. */
	for (int i = 0; i <= MODE; i++) {
		if (!summary->changes[i].to.function &&
		    (i == MODE ? mode != (thread->mxcsr & MXCSR_MODE) : mxcsr >> i & 1))
			summary->changes[i] = (struct change) { thread->last, *here, mxcsr };
	}
	*thread = (struct thread_state) { *here, mxcsr };

	summary->with_mxcsr++;
	function->mode = function->mode ?: mode;
	function->in_mode += mode && mode == function->mode;
	return 0;
}

int simd_summary__add(struct simd_summary *summary, const struct xregs_sample *at)
{
	const struct addr_location *al = at->al;
	struct dso *dso = al->map ? map__dso(al->map) : NULL;
	u64 mxcsr[XREGS_MAX_QWORDS];
	struct function *function;
	unsigned int class;
	struct simd_op op;
	struct place here;

	if (!evsel__has_vectors(at->evsel))
		return 0;

	function = find_or_add(&summary->functions, al->sym ? (long)al->sym : (long)dso,
			       sizeof(*function));
	if (!function)
		return -ENOMEM;

	function->name = al->sym ? al->sym->name : "[unknown]";
	function->file = dso ? dso__short_name(dso) : "[unknown]";
	function->label = al->sym ? function->name : function->file;
	here = (struct place) {
		function, al->addr - (al->sym ? al->sym->start : 0), at->sample->time,
		at->sample->tid
	};

	simd_op__init(&op, at);
	class = simd_op__count(&op, &function->counts);
	summary->samples++;
	summary->without_code += !op.site;
	summary->unrelated += op.site && op.moment == REGS_UNRELATED;
	if (class == OP_UNKNOWN)
		function->unknown++;
	else if (!summary->first[class].function)
		summary->first[class] = here;

	if (op.site && op.site->insn.width)
		function->widths[fls(op.site->insn.width / 128)]++;
	if (op.moment == REGS_UNRELATED && !op.block.regs)
		return 0;

	if (op.site && op.site->insn.arch == SIMD_OP_FLAGS_ARCH_SSE &&
	    op.moment != REGS_UNRELATED &&
	    op.block.captured && op.block.regs->simd)
		function->dirty += xregs_block__width_in_use(&op.block) > 128;
	if (xregs_block__get(&op.block, xreg_mxcsr, mxcsr) != XREG_VALID)
		return 0;
	return follow_mxcsr(summary, function, &here, mxcsr[0]);
}

static double percent(u64 part, u64 all)
{
	return 100.0 * part / all;
}

static void fprintf_place(const struct place *place, FILE *fp)
{
	char time[32];

	fprintf(fp, "%s+%#" PRIx64, place->function->label, place->offset);
	if (place->function->label != place->function->file)
		fprintf(fp, " (%s)", place->function->file);
	/* A file need have no times. */
	if (place->time && place->time != ~0ULL) {
		timestamp__scnprintf_usec(place->time, time, sizeof(time));
		fprintf(fp, " at %s", time);
	}
}

static void say_change(const struct change *change, int which, FILE *fp)
{
	char text[XREGS_TEXT_LEN];

	if (which == MODE) {
		mxcsr__format_mode(change->mxcsr, text);
		fprintf(fp, "The mode first became %s", text);
	} else {
		mxcsr__format_flags(1 << which, text);
		fprintf(fp, "The flag %s was first raised", text);
	}
	fprintf(fp, " in thread %d,\n    ", change->to.tid);
	if (change->from.function) {
		fputs("after ", fp);
		fprintf_place(&change->from, fp);
		fputs(" and before ", fp);
	} else {
		fputs("before its first sample, ", fp);
	}
	fprintf_place(&change->to, fp);
	fputs(".\n", fp);
}

static void say_class(const struct simd_summary *summary, struct function **rows, size_t nr,
		      int class, const char *plural, FILE *fp)
{
	unsigned int named = 0;

	if (!summary->first[class].function)
		return;

	fprintf(fp, "%s were first met in ", plural);
	fprintf_place(&summary->first[class], fp);
	fputs(",\n    and are", fp);
	for (size_t i = 0; i < nr; i++) {
		const struct simd_counts *counts = &rows[i]->counts;

		if (counts->classes[class] && named++ < MAX_NAMED) {
			fprintf(fp, "%s in %" PRIu64 " of the %" PRIu64 " samples of %s",
				named > 1 ? "," : "", counts->classes[class], counts->samples,
				rows[i]->label);
		}
	}
	fputs(named > MAX_NAMED ? ", and in others.\n" : ".\n", fp);
}

static void say_functions(struct function **rows, size_t nr, FILE *fp)
{
	unsigned int dirty = 0, idle = 0;

	for (size_t i = 0; i < nr && rows[i]->counts.samples >= FEW_SAMPLES; i++) {
		const struct simd_counts *counts = &rows[i]->counts;

		if (rows[i]->dirty && dirty++ < MAX_NAMED) {
			fprintf(fp, "%s runs SSE code under dirty upper halves in %.3g%% of its samples;\n"
				"    some AVX code before it lacks a vzeroupper.\n",
				rows[i]->label, percent(rows[i]->dirty, counts->samples));
		}
		if (2 * counts->active_lanes < counts->lanes && !counts->unknown_masks &&
		    idle++ < MAX_NAMED) {
			fprintf(fp, "%s has only %.0f%% of its lanes active.\n", rows[i]->label,
				percent(counts->active_lanes, counts->lanes));
		}
	}
}

static void say_limits(const struct simd_summary *summary, FILE *fp)
{
	if (summary->samples < 10 * FEW_SAMPLES) {
		fprintf(fp, "%" PRIu64 " samples are too few to show what is rare; record for longer, or with a higher -F.\n",
			summary->samples);
	}
	if (summary->without_code) {
		fprintf(fp, "The code of %" PRIu64 " samples is unknown: its file is missing, has changed, or is none.\n",
			summary->without_code);
	}
	if (summary->unrelated) {
		fprintf(fp, "The registers of %" PRIu64 " samples are not their instruction's, as with IBS or in the kernel.\n",
			summary->unrelated);
	}
	if (!summary->with_mxcsr)
		fputs("MXCSR was not recorded, so flags and modes are unknown.\n", fp);
}

/* A dot is none at all, and nothing is rounded to that or to all. */
static void fprintf_share(u64 part, u64 all, FILE *fp)
{
	if (!part)
		fprintf(fp, " %7s", ".");
	else
		fprintf(fp, " %6.1f%%",
			part == all ? 100 : min(max(percent(part, all), 0.1), 99.9));
}

static void fprintf_row(const struct function *row, u64 total, FILE *fp)
{
	const struct simd_counts *counts = &row->counts;
	char text[XREGS_TEXT_LEN];

	fprintf(fp, "%7.2f%% %8" PRIu64 "%c", percent(counts->samples, total), counts->samples,
		counts->samples < FEW_SAMPLES ? '?' : ' ');
	for (int width = 0; width < NR_WIDTHS; width++)
		fprintf_share(row->widths[width], counts->samples, fp);
	if (counts->lanes && !counts->unknown_masks)
		fprintf(fp, " %6.1f%%", percent(counts->active_lanes, counts->lanes));
	else
		fprintf(fp, " %7s", counts->lanes ? "unknown" : "-");
	fprintf_share(counts->classes[FLOAT_NAN], counts->samples, fp);
	fprintf_share(counts->classes[FLOAT_INF], counts->samples, fp);
	fprintf_share(counts->classes[FLOAT_SUBNORMAL], counts->samples, fp);
	fprintf_share(row->unknown, counts->samples, fp);
	fprintf(fp, "  %s (%s)", row->name, row->file);
	if (row->mode) {
		mxcsr__format_mode(row->mode, text);
		fprintf(fp, "  [%s in %.3g%%]", text, percent(row->in_mode, counts->samples));
	}
	fputc('\n', fp);
}

static int by_samples(const void *a, const void *b)
{
	const struct function *left = *(void * const *)a, *right = *(void * const *)b;

	if (left->counts.samples != right->counts.samples)
		return left->counts.samples < right->counts.samples ? 1 : -1;
	return strcmp(left->name, right->name) ?: strcmp(left->file, right->file);
}

int simd_summary__fprintf(struct simd_summary *summary, float min_percent, FILE *fp)
{
	struct function **rows = calloc(hashmap__size(&summary->functions) + 1, sizeof(*rows));
	struct hashmap_entry *entry;
	size_t nr = 0, bucket;

	if (!rows)
		return -ENOMEM;

	hashmap__for_each_entry((&summary->functions), entry, bucket)
		rows[nr++] = entry->pvalue;
	qsort(rows, nr, sizeof(*rows), by_samples);

	say_class(summary, rows, nr, FLOAT_NAN, "NaNs", fp);
	say_class(summary, rows, nr, FLOAT_INF, "Infinities", fp);
	say_class(summary, rows, nr, FLOAT_SUBNORMAL, "Subnormals", fp);
	for (int i = 0; i <= MODE; i++) {
		if (summary->changes[i].to.function)
			say_change(&summary->changes[i], i, fp);
	}
	say_functions(rows, nr, fp);
	say_limits(summary, fp);

	fprintf(fp, "\n# These are shares of a function's samples, not counts of operations. ? marks under %d.\n",
		FEW_SAMPLES);
	fputs("#  Share  Samples   Scalar     128     256     512   Lanes     NaN     Inf Subnorm Unknown  Function\n",
	      fp);
	for (size_t i = 0;
	     i < nr && percent(rows[i]->counts.samples, summary->samples) >= min_percent; i++)
		fprintf_row(rows[i], summary->samples, fp);
	free(rows);
	return 0;
}
