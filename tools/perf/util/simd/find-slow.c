// SPDX-License-Identifier: GPL-2.0
/*
 * The findings on loops that could be faster. Each rests on the code, the samples and the
 * registers.
 */
#include <string.h>

#include "../env.h"
#include "../evsel.h"
#include "findings.h"

/* The size of the L1 data cache, if the recording does not have it */
#define DEFAULT_FIRST_CACHE	(48 * 1024)
/*
 * Scalar loops too small for a finding of their own get a joint one if together they have this
 * percentage of the time.
 */
#define MANY_LOOPS_PERCENT	20

/* A hot loop, and what the rules need to judge it */
struct suspect {
	const struct simd_part *part;
	const struct simd_facts *facts;
	const struct simd_tally *tally;
	u64 first_cache;
};

static u64 first_cache_size(const struct simd_report *report)
{
	const struct perf_env *env = evsel__env(report->profile->evsel);

	for (int i = 0; env && i < env->caches_cnt; i++) {
		const struct cpu_cache_level *cache = &env->caches[i];

		if (cache->level == 1 && cache->type && !strcmp(cache->type, "Data") && cache->sets)
			return (u64)cache->sets * cache->ways * cache->line_size;
	}
	return DEFAULT_FIRST_CACHE;
}

/* The working set counts whole pages, of which an array may use just a part. */
static bool is_in_cache(const struct suspect *loop)
{
	u64 working_set = loop->facts->measures.working_set;

	return working_set && working_set <= 2 * loop->first_cache && !loop->facts->is_indirect;
}

static bool is_scalar(const struct suspect *loop)
{
	return simd_work__is_scalar_float(&loop->part->work) &&
	       2 * loop->part->scalar_period >= loop->part->weight.period;
}

static bool is_scalar_int(const struct suspect *loop)
{
	const struct simd_work *work = &loop->part->work;

	return work->width == X86_WIDTH_SCALAR && work->element.kind == 'i' &&
	       loop->facts->is_counted && !loop->facts->has_call;
}

static bool has_stride(const struct suspect *loop)
{
	const struct simd_measures *measures = &loop->facts->measures;

	return measures->sparse_arrays && measures->elements * X86_CACHE_LINE > loop->first_cache;
}

/* If a loop has more arithmetic than accesses, that hides the cost of crossing cache lines. */
static bool is_misaligned(const struct suspect *loop)
{
	return simd_work__is_vector(&loop->part->work) && loop->facts->measures.crossing >= 50 &&
	       is_in_cache(loop) && loop->facts->nr_vector_accesses >= loop->tally->packed &&
	       !loop->facts->has_division && !loop->facts->has_root &&
	       !loop->facts->carried.vector_sums;
}

/*
 * Is the loop bound by the latency of one vector accumulator? Its runs must be long, and an
 * round must have too little other work to hide the latency of an addition.
 */
static bool has_chain(const struct suspect *loop)
{
	const struct simd_facts *facts = loop->facts;
	u64 rounds = facts->measures.rounds;

	if (!rounds && facts->per_round)
		rounds = facts->measures.elements / facts->per_round;

	return simd_work__is_vector(&loop->part->work) && facts->carried.vector_sums == 1 &&
	       facts->nr_insns <= 4U * facts->carried.vector_additions + 3 &&
	       rounds * facts->carried.vector_additions >= 32 && is_in_cache(loop) &&
	       !facts->has_division && !facts->has_root && !facts->gathering;
}

/* A division of a number in memory may be waiting for that memory. */
static bool is_dividing(const struct suspect *loop)
{
	return 2 * loop->facts->dividing > loop->part->weight.period + loop->part->libm_period &&
	       (!loop->facts->divides_memory || is_in_cache(loop));
}

static bool is_gathering(const struct suspect *loop)
{
	return 2 * loop->facts->gathering > loop->part->weight.period + loop->part->libm_period;
}

static const struct rule {
	enum simd_kind kind;
	bool (*holds)(const struct suspect *loop);
} rules[] = {
	{ KIND_SCALAR,		is_scalar },
	{ KIND_SCALAR_INT,	is_scalar_int },
	{ KIND_STRIDE,		has_stride },
	{ KIND_MISALIGNED,	is_misaligned },
	{ KIND_CHAIN,		has_chain },
	{ KIND_DIVIDE,		is_dividing },
	{ KIND_GATHER,		is_gathering },
};

static bool is_same_source(const struct simd_part *a, const struct simd_part *b)
{
	return a == b || (simd_line__equal(a->line, b->line) && a->depth == b->depth &&
			  a->library_line.file == b->library_line.file &&
			  a->library_line.line == b->library_line.line);
}

/* The copies of one source loop get one finding, which is about the hottest of them. */
static void apply_rule(struct simd_report *report, const struct simd_entry *entry,
		       const struct simd_part *part, const struct rule *rule)
{
	struct simd_finding finding = { rule->kind, 0, entry, part, part->line, 0 };
	u64 own = part->weight.period + part->libm_period, samples = 0;
	bool holds = false;

	simd_entry__for_each_part(entry, copy) {
		u64 period = copy->weight.period + copy->libm_period;
		struct suspect suspect = { copy, &copy->facts, NULL, 0 };

		if (copy->kind == PART_STRAIGHT || !is_same_source(part, copy))
			continue;

		suspect.tally = &entry->row->function->loops[copy->loop].tally;
		suspect.first_cache = first_cache_size(report);
		if (!rule->holds(&suspect))
			continue;
		if (period > own || (period == own && copy < part))
			return;

		holds |= copy == part;
		finding.period += period;
		samples += copy->weight.samples + (copy->libm_period ? HOT_SAMPLES : 0);
	}
	if (holds && samples >= HOT_SAMPLES &&
	    simd_report__share(report, finding.period) >= HOT_PERCENT)
		simd_report__add_finding(report, finding);
}

static void find_many_small_loops(struct simd_report *report)
{
	struct simd_finding many = { .kind = KIND_SCALAR };
	u64 hottest = 0;

	simd_report__for_each_entry(report, entry) {
		u64 period = entry->scalar_loops_period, nr = entry->nr_scalar_loops;

		if (entry->row->function && entry->row->function->is_in_libm)
			continue;

		simd_report__for_each_finding(report, finding) {
			if (finding->kind == KIND_SCALAR && finding->entry == entry) {
				period -= min(period, finding->period);
				nr -= !!nr;
			}
		}
		many.period += period;
		many.nr_loops += nr;
		if (period > hottest) {
			hottest = period;
			many.entry = entry;
		}
	}
	if (many.nr_loops > 1 && report->profile->weight.samples >= FEW_SAMPLES &&
	    simd_report__share(report, many.period) >= MANY_LOOPS_PERCENT)
		simd_report__add_finding(report, many);
}

void simd_report__find_slow_loops(struct simd_report *report)
{
	simd_report__for_each_entry(report, entry) {
		const struct simd_short_runs *runs = &entry->short_runs;

		/* The time in libm counts for its caller, which is what the user can change. */
		if (entry->row->function && entry->row->function->is_in_libm)
			continue;

		simd_entry__for_each_part(entry, part) {
			u64 period = part->weight.period + part->libm_period;

			/* Skip cold copies. A hot source loop always has one with at least 0.5%. */
			if (part->kind == PART_STRAIGHT || simd_report__share(report, period) < 0.5)
				continue;

			for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
				apply_rule(report, entry, part, &rules[i]);
		}
		if (runs->period) {
			simd_report__add_finding(report, (struct simd_finding) {
				KIND_SHORT, runs->period, entry, NULL, runs->line, 0,
			});
		}
	}
	find_many_small_loops(report);
}
