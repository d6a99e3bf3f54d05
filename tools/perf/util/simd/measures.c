// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "measures.h"

#define PAGE		4096
#define MAX_ARRAYS	9
/* No compiler leaves more of an array to the last copy of a loop: eight of the widest vectors. */
#define REST_BYTES	512
#define MAX_UNROLLING	16
#define LONGEST_RUN	1000000000000LL
/* HotSpot cuts a loop into strips of 1,000 rounds, with a few rounds before and after them. */
#define HOTSPOT_STRIP	900
#define HOTSPOT_REST	20

/* The sums that are read. Each array has two, its address and its advance. */
enum { FIRST, NOW, DONE, ADVANCE, WHOLE, ARRAYS };

struct survey {
	const struct x86_round *round;
	const struct x86_elements *elements;
	/* One step for each array that the loop goes through */
	const struct x86_step *arrays[MAX_ARRAYS];
	int nr_arrays;
	bool has_other_arrays;
	/* A vector loop runs before this one, and may have done most of the elements. */
	bool follows_vectors;
	struct simd_readings readings;
};

#define for_each_reading(survey, reading)						\
	for (const struct simd_reading *reading = (survey)->readings.rows;		\
	     reading < (survey)->readings.rows + (survey)->readings.nr; reading++)

static void want(struct survey *survey, int nr, const struct x86_sum *sum, bool is_count)
{
	survey->readings.sums[nr] = *sum;
	survey->readings.wanted |= BIT(nr);
	survey->readings.counts |= is_count << nr;
}

static void want_counter(struct survey *survey)
{
	const struct x86_counter *counter = &survey->round->counter;
	struct x86_sum done = counter->now;

	if (!survey->round->is_counted)
		return;

	want(survey, FIRST, &counter->first, true);
	want(survey, NOW, &counter->now, true);
	want(survey, ADVANCE, &counter->advance, true);
	if (x86_sum__add(&done, &counter->first, -1))
		want(survey, DONE, &done, true);
	if (survey->elements->divisor)
		want(survey, WHOLE, &survey->elements->whole, true);
}

/* The number of the array that @step goes through, or nr_arrays */
static int array_of(const struct survey *survey, const struct x86_step *step)
{
	int i = 0;

	while (i < survey->nr_arrays && !x86_step__same_array(survey->arrays[i], step))
		i++;
	return i;
}

static bool has_advance(const struct survey *survey, const struct x86_sum *advance)
{
	for (int i = 0; i < survey->nr_arrays; i++) {
		if (x86_sum__equal(&survey->arrays[i]->advance, advance))
			return true;
	}
	return false;
}

static void want_arrays(struct survey *survey)
{
	x86_round__for_each_step(survey->round, step) {
		int nr = array_of(survey, step);

		survey->has_other_arrays |= step->movement == X86_IS_IRREGULAR;
		if (step->movement != X86_ADVANCES || nr < survey->nr_arrays)
			continue;
		if (nr == MAX_ARRAYS) {
			survey->has_other_arrays |= !has_advance(survey, &step->advance);
			continue;
		}

		survey->arrays[survey->nr_arrays++] = step;
		want(survey, ARRAYS + 2 * nr, &step->address, false);
		want(survey, ARRAYS + 2 * nr + 1, &step->advance, true);
	}
}

/* One number from each reading that has it */
struct series {
	u64 values[SIMD_MAX_READINGS];
	unsigned int nr;
};

static int by_value(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

/*
 * Return the median, or 0 if chance may have moved it by more than @percent. The true median
 * is within three standard deviations of the middle rank.
 */
static u64 series__median(struct series *series, unsigned int percent)
{
	unsigned int middle = series->nr / 2, doubt = 1.5 * sqrt(series->nr);
	u64 median, low, high;

	if (series->nr < FEW_READINGS)
		return 0;

	qsort(series->values, series->nr, sizeof(u64), by_value);
	median = series->values[middle];
	low = series->values[middle - min(doubt, middle)];
	high = series->values[min(middle + doubt, series->nr - 1)];
	return 100 * max(median - low, high - median) <= percent * median ? median : 0;
}

/* Divide a difference of counters by the counter's advance. Return -1 if that makes no sense. */
static s64 in_rounds(const struct simd_reading *reading, int sum, int sign)
{
	s64 advance = reading->values[ADVANCE], distance;

	if (!simd_reading__has(reading, sum) || !simd_reading__has(reading, ADVANCE) || !advance)
		return -1;

	distance = reading->values[sum] * (advance < 0 ? -sign : sign);
	advance = llabs(advance);
	if (distance <= -advance || distance / advance > LONGEST_RUN)
		return -1;
	return (distance + advance - 1) / advance;
}

/* The rounds of the run that @reading is from, or 0 */
static u64 rounds_of(const struct survey *survey, const struct simd_reading *reading)
{
	const struct x86_counter *counter = &survey->round->counter;
	s64 rounds = in_rounds(reading, FIRST, -1);

	if (rounds < 0 || in_rounds(reading, NOW, -1) > rounds)
		return 0;

	/* With >= or <=, a counter that lands exactly on 0 gives one more round. */
	if (counter->condition == X86_IF_NOT_LESS || counter->condition == X86_IF_NOT_GREATER)
		rounds += reading->values[FIRST] % reading->values[ADVANCE] == 0;
	return rounds + !counter->is_at_top;
}

/* The bytes that one round moves on in an array, or 0 */
static u64 advance_in(const struct survey *survey, int array)
{
	const struct x86_sum *advance = &survey->arrays[array]->advance;
	int sum = ARRAYS + 2 * array + 1;
	struct series series = { .nr = 0 };

	if (!advance->nr)
		return llabs(advance->constant);

	for_each_reading(survey, reading) {
		if (simd_reading__has(reading, sum))
			series.values[series.nr++] = llabs(reading->values[sum]);
	}
	return series__median(&series, 0);
}

/*
 * The fewest rounds for which a run's length is estimated. In a short run, an interrupt may
 * never land in the first or the last round. If each round waits for a new page,
 * several may be missed, so the minimum is higher.
 */
static unsigned int fewest_to_estimate(const struct survey *survey)
{
	for (int i = 0; i < survey->nr_arrays; i++) {
		if (advance_in(survey, i) >= PAGE)
			return 100;
	}
	return 12;
}

/*
 * Estimate a run's rounds when the registers show only the rounds left, or only those done. If
 * all runs are equally long, those numbers are spread evenly, and the largest is twice the
 * mean. Return 0 if it is not.
 */
static u64 estimate_rounds(const struct survey *survey, int sum, int sign)
{
	double total = 0, most = 0, nr = 0;

	for_each_reading(survey, reading) {
		s64 rounds = in_rounds(reading, sum, sign);

		if (rounds >= 0) {
			total += rounds;
			most = fmax(most, rounds);
			nr++;
		}
	}
	if (most < fewest_to_estimate(survey) || nr < MANY_READINGS ||
	    2 * nr < survey->readings.nr || fabs(2 * total / nr - most) > 0.12 * most)
		return 0;
	return most * (nr + 1) / nr + !survey->round->counter.is_at_top;
}

/* The most elements that a compiler leaves to the last copy of this loop */
static u64 longest_rest(const struct survey *survey)
{
	unsigned int size = survey->nr_arrays ? 8 : 1;

	if (!survey->follows_vectors)
		return survey->elements->per_round > 1 ? 0 : MAX_UNROLLING;

	for (int i = 0; i < survey->nr_arrays; i++) {
		const struct x86_insn *insn = &survey->arrays[i]->insn;
		unsigned int own = insn->vector.element.bits / 8 ?: insn->memory.size;

		size = min(size, own ?: 1);
	}
	return REST_BYTES / size;
}

/* The elements of all copies, if one copy's @rounds are nearly all of them. Otherwise 0. */
static u64 elements_in(const struct survey *survey, u64 rounds)
{
	const struct x86_elements *elements = survey->elements;
	u64 own = rounds * elements->per_round;

	if (elements->may_be_rest && own < longest_rest(survey))
		return 0;
	if (rounds >= 12 || elements->per_round == 1 ||
	    !(elements->leaves_rest || elements->may_be_rest))
		return own;

	/*
	 * The other copies of the loop do less than one round's elements, so add half an
	 * round. From 6 rounds on, the error is under 10%.
	 */
	return rounds >= 6 ? own + elements->per_round / 2 : 0;
}

static u64 whole_of(const struct survey *survey, const struct simd_reading *reading)
{
	const struct x86_elements *elements = survey->elements;
	s64 whole = reading->values[WHOLE], taken_off = -elements->whole.constant;

	if (!simd_reading__has(reading, WHOLE) || whole <= 0)
		return 0;

	/* Where an array has gaps, a compiler takes up to one round off the count. */
	if (elements->whole.nr && taken_off <= elements->per_round * elements->divisor &&
	    whole < 10 * taken_off)
		return 0;

	whole /= elements->divisor;
	return whole <= LONGEST_RUN ? whole : 0;
}

static void measure_length(struct simd_measures *measures, const struct survey *survey)
{
	struct series rounds = { .nr = 0 }, elements = { .nr = 0 };

	for_each_reading(survey, reading) {
		u64 own = rounds_of(survey, reading), whole = whole_of(survey, reading);
		u64 own_elements = own * survey->elements->per_round;

		/* A copy does no more than the whole, and leaves little to the other copies. */
		if (own && (whole + survey->elements->per_round <= own_elements ||
			    (!survey->elements->may_be_rest && whole > own_elements + REST_BYTES)))
			whole = 0;
		whole = whole ?: elements_in(survey, own);

		if (own)
			rounds.values[rounds.nr++] = own;
		if (whole)
			elements.values[elements.nr++] = whole;
	}

	/*
	 * Use the median only if at least a quarter of the readings give a count, as those
	 * without one may be all the short runs.
	 */
	if (4 * rounds.nr >= survey->readings.nr)
		measures->rounds = series__median(&rounds, 10);
	else
		measures->rounds = estimate_rounds(survey, NOW, -1) ?:
					   estimate_rounds(survey, DONE, 1);

	if (4 * elements.nr >= survey->readings.nr && 10 * elements.nr >= 9 * rounds.nr)
		measures->elements = series__median(&elements, 10);
	else if (4 * rounds.nr < survey->readings.nr)
		measures->elements = elements_in(survey, measures->rounds);
}

/* Does this copy of a Java loop do nearly all of that loop? */
static bool is_whole_java_loop(const struct simd_measures *measures, const struct x86_loop *loop)
{
	return measures->rounds >= HOTSPOT_REST && measures->elements >= REST_BYTES &&
	       (measures->rounds < HOTSPOT_STRIP || loop->parent == X86_NO_LOOP);
}

/* The bytes of @array that one round reads, or those that it writes if they are more */
static u64 bytes_used_in(const struct survey *survey, int array)
{
	u64 read = 0, written = 0;

	x86_round__for_each_step(survey->round, step) {
		if (step->movement == X86_ADVANCES && array_of(survey, step) == array) {
			read += step->insn.memory.is_read * step->insn.memory.size;
			written += step->insn.memory.is_written * step->insn.memory.size;
		}
	}
	return max(read, written);
}

static void measure_stride(struct simd_measures *measures, const struct survey *survey)
{
	unsigned int per_round = survey->elements->per_round, sparse_arrays = 0;
	u64 largest = 0;

	if (!per_round || survey->has_other_arrays)
		return;

	for (int i = 0; i < survey->nr_arrays; i++) {
		u64 advance = advance_in(survey, i);

		if (!advance || advance % per_round)
			return;

		largest = max(largest, advance / per_round);
		if (advance / per_round >= X86_CACHE_LINE &&
		    bytes_used_in(survey, i) <= per_round * X86_CACHE_LINE / 4)
			sparse_arrays++;
	}
	measures->stride = largest;
	measures->sparse_arrays = sparse_arrays;
}

/* An access meets the cache lines in a pattern that repeats, so look at several rounds of it. */
static void count_crossings(const struct survey *survey, const struct x86_step *step,
			    u64 *crossings, u64 *accesses)
{
	int array = array_of(survey, step), sum = ARRAYS + 2 * array;

	if (array == survey->nr_arrays)
		return;

	for_each_reading(survey, reading) {
		u64 address = reading->values[sum] + step->address.constant -
			      survey->arrays[array]->address.constant;

		if (!simd_reading__has(reading, sum) || !simd_reading__has(reading, sum + 1))
			continue;

		for (int i = 0; i < 16; i++, address += reading->values[sum + 1]) {
			if (address % X86_CACHE_LINE + step->insn.memory.size > X86_CACHE_LINE)
				++*crossings;
		}
		*accesses += 16;
	}
}

static void measure_crossing(struct simd_measures *measures, const struct survey *survey)
{
	u64 crossings = 0, accesses = 0, all = 0;

	x86_round__for_each_step(survey->round, step) {
		if (step->movement == X86_ADVANCES && step->insn.memory.size >= 16) {
			count_crossings(survey, step, &crossings, &accesses);
			all += 16 * survey->readings.nr;
		}
	}
	if (accesses && survey->readings.nr >= MANY_READINGS && 2 * accesses >= all)
		measures->crossing = (100 * crossings + accesses / 2) / accesses;
}

/* If the readings keep hitting the same few pages of each array, take those for all it uses. */
static void measure_working_set(struct simd_measures *measures, const struct survey *survey)
{
	u64 pages = 0;

	for (int array = 0; array < survey->nr_arrays; array++) {
		struct series series = { .nr = 0 };
		unsigned int different = 1;

		for_each_reading(survey, reading) {
			if (simd_reading__has(reading, ARRAYS + 2 * array))
				series.values[series.nr++] =
					reading->values[ARRAYS + 2 * array] / PAGE;
		}
		qsort(series.values, series.nr, sizeof(u64), by_value);
		for (unsigned int i = 1; i < series.nr; i++)
			different += series.values[i] != series.values[i - 1];

		if (series.nr < MANY_READINGS || 4 * different > series.nr)
			return;
		pages += different;
	}
	measures->working_set = survey->has_other_arrays ? 0 : pages * PAGE;
}

void simd_measures__of_loop(struct simd_measures *measures, const struct x86_round *round,
			    const struct x86_elements *elements,
			    const struct simd_function *function,
			    const struct simd_snapshots *snapshots)
{
	const struct x86_loop *loop = &function->nest.loops[round->loop];
	struct survey survey = { .round = round, .elements = elements };

	survey.follows_vectors = function->blocks[loop->header].after != X86_NO_LOOP;
	survey.readings.identities = round->identities;
	survey.readings.nr_identities = round->nr_identities;
	want_counter(&survey);
	want_arrays(&survey);
	simd_readings__take(&survey.readings, round->flow, function, snapshots, loop->blocks,
			    loop->nr_blocks);

	*measures = (struct simd_measures) { .readings = survey.readings.nr };
	measure_length(measures, &survey);
	if (function->binary->image.runtime == X86_HOTSPOT && !is_whole_java_loop(measures, loop))
		measures->elements = 0;
	measure_stride(measures, &survey);
	measure_crossing(measures, &survey);
	measure_working_set(measures, &survey);
}

u64 simd_measures__elements_around(const struct x86_round *round,
				   const struct x86_elements *elements,
				   const struct simd_function *function,
				   const struct simd_snapshots *snapshots, const u32 *blocks,
				   u32 nr_blocks)
{
	struct survey survey = { .round = round, .elements = elements };
	struct series series = { .nr = 0 };

	if (!elements->divisor)
		return 0;

	want(&survey, WHOLE, &elements->whole, true);
	simd_readings__take(&survey.readings, round->flow, function, snapshots, blocks, nr_blocks);
	for_each_reading(&survey, reading) {
		if (whole_of(&survey, reading))
			series.values[series.nr++] = whole_of(&survey, reading);
	}
	return series__median(&series, 10);
}
