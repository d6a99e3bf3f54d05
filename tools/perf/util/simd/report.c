// SPDX-License-Identifier: GPL-2.0
/* From the samples of each block to functions and their loops. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "../dso.h"
#include "../evsel.h"
#include "../map.h"
#include "report.h"

/*
 * An interpreter's main loop has some of everything, so in such a loop each block
 * speaks for itself.
 */
#define MAX_UNIFORM_BLOCKS	24

/* What is added up for one function. Index 0 is for no loop, and the others for loop + 1. */
struct sums {
	struct simd_entry *entry;
	struct simd_function *function;
	struct map *map;
	struct simd_part *loops, *unrolled;
	bool with_lines;
	/* The samples that the shares count from, or 0 to show all */
	u64 total;
};

static void add_counts(struct simd_counts *sum, const struct simd_counts *more)
{
	for (size_t i = 0; i < sizeof(*sum) / sizeof(u64); i++)
		((u64 *)sum)[i] += ((const u64 *)more)[i];
}

double simd_counts__lanes(const struct simd_counts *counts)
{
	if (!counts->lanes || counts->unknown_masks)
		return -1;
	return 100.0 * counts->active_lanes / counts->lanes;
}

/* A compiler that knows how few rounds a vector loop can leave writes them out one by one. */
static bool is_unrolled_remainder(const struct sums *sums, u32 block)
{
	const struct simd_graph *graph = &sums->function->graph;
	const struct simd_bb *bb = &graph->blocks[block];

	return sums->with_lines && bb->after != NO_LOOP && bb->work.width == SIMD_SCALAR &&
	       bb->loop == graph->loops[bb->after].parent &&
	       simd_block__repeats_loop(sums->map, sums->function, block, bb->after);
}

static void add_block(struct sums *sums, u32 block, u64 samples)
{
	const struct simd_graph *graph = &sums->function->graph;
	const struct simd_bb *bb = &graph->blocks[block];
	const struct simd_work *work = &bb->work;
	struct simd_part *part = &sums->loops[bb->loop + 1];

	if (bb->unknown) {
		sums->entry->unknown += samples;
		return;
	}

	if (is_unrolled_remainder(sums, block))
		part = &sums->unrolled[bb->after + 1];
	else if (bb->loop != NO_LOOP && graph->loops[bb->loop].nr_blocks <= MAX_UNIFORM_BLOCKS)
		work = &graph->loops[bb->loop].work;

	part->samples += samples;
	part->scalar_samples += work->width == SIMD_SCALAR && work->kind == 'f' ? samples : 0;
	simd_work__merge(&part->work, work);
	simd_work__merge(&sums->entry->work, work);

	if (work->opaque)
		sums->entry->unknown += samples;
	if (work->width && work->width != SIMD_UNKNOWN_WIDTH)
		sums->entry->widths[fls(work->width / 128)] += samples;

	if (part != &sums->loops[bb->loop + 1])
		part->all_samples += samples;
	for (int loop = bb->loop; loop != NO_LOOP; loop = graph->loops[loop].parent)
		sums->loops[loop + 1].all_samples += samples;
}

static void add_part(struct sums *sums, struct simd_part part, enum simd_part_kind kind, int loop,
		     unsigned int depth)
{
	const struct simd_graph *graph = &sums->function->graph;
	const struct simd_bb *header = &graph->blocks[graph->loops[loop].header];

	part.kind = kind;
	part.depth = depth;
	part.address = map__rip_2objdump(sums->map, sums->function->start + header->start);
	part.is_remainder = kind == PART_UNROLLED;
	if (kind == PART_LOOP && !part.samples &&
	    graph->loops[loop].nr_blocks <= MAX_UNIFORM_BLOCKS)
		part.work = graph->loops[loop].work;
	if (part.all_samples <
	    (sums->entry->work.width ? MIN_LOOP_SHARE : MIN_INTEGER_SHARE) * sums->total)
		return;

	part.line = simd_line__of_loop(sums->map, sums->function, loop);
	if (kind == PART_LOOP && header->after != NO_LOOP &&
	    part.work.width < graph->loops[header->after].work.width) {
		struct simd_line wider;

		wider = simd_line__of_loop(sums->map, sums->function, header->after);
		part.is_remainder = simd_line__equal(part.line, wider);
	}
	sums->entry->parts[sums->entry->nr_parts++] = part;
}

/* The loops that have samples are few, so @hot lists just those. */
static void add_loops_in(struct sums *sums, int parent, unsigned int depth, const int *hot, int nr)
{
	for (int i = 0; i < nr; i++) {
		int loop = hot[i];

		if (sums->function->graph.loops[loop].parent != parent)
			continue;

		if (sums->loops[loop + 1].all_samples) {
			add_part(sums, sums->loops[loop + 1], PART_LOOP, loop, depth);
			if (sums->loops[loop + 1].all_samples > sums->loops[loop + 1].samples)
				add_loops_in(sums, loop, depth + 1, hot, nr);
		}
		if (sums->unrolled[loop + 1].samples)
			add_part(sums, sums->unrolled[loop + 1], PART_UNROLLED, loop, depth);
	}
}

static int list_parts(struct sums *sums)
{
	struct simd_entry *entry = sums->entry;
	u32 nr_loops = sums->function->graph.nr_loops;
	int *hot = calloc(nr_loops + 1, sizeof(*hot)), nr = 0, parts = 1;

	for (u32 loop = 0; hot && loop < nr_loops; loop++) {
		int own = !!sums->loops[loop + 1].all_samples + !!sums->unrolled[loop + 1].samples;

		hot[nr] = loop;
		nr += !!own;
		parts += own;
	}

	entry->parts = hot ? calloc(parts, sizeof(*entry->parts)) : NULL;
	if (entry->parts) {
		add_loops_in(sums, NO_LOOP, 0, hot, nr);
		if (sums->loops->work.width && sums->loops->samples >= MIN_LOOP_SHARE * sums->total)
			entry->parts[entry->nr_parts++] = *sums->loops;
	}
	free(hot);
	return entry->parts ? 0 : -ENOMEM;
}

static int fill_entry(struct simd_entry *entry, u64 total)
{
	const struct simd_row *row = entry->row;
	bool with_parts = row->samples >= MIN_FUNCTION_SHARE * total;
	struct sums sums = { entry, row->function, row->map, NULL, NULL, with_parts, total };
	u32 nr = row->function ? row->function->graph.nr_loops + 1 : 1;
	int err = 0;

	for (u32 i = 0; row->counts && i < nr; i++)
		add_counts(&entry->counts, &row->counts[i]);
	if (!row->block_samples) {
		entry->unknown = row->samples - row->nr_waiting;
		return 0;
	}

	sums.loops = calloc(2 * nr, sizeof(*sums.loops));
	if (!sums.loops)
		return -ENOMEM;

	sums.unrolled = sums.loops + nr;
	for (u32 i = 0; row->counts && i < nr; i++)
		sums.loops[i].counts = row->counts[i];
	for (u32 block = 0; block < row->function->graph.nr_blocks; block++) {
		if (row->block_samples[block])
			add_block(&sums, block, row->block_samples[block]);
	}
	if (with_parts)
		err = list_parts(&sums);
	free(sums.loops);
	return err;
}

struct simd_entry simd_entry__of(const struct simd_row *row)
{
	const struct simd_function *function = row->function;

	if (!function)
		return (struct simd_entry) { .row = row, .name = "[unknown]", .file = "[unknown]" };
	return (struct simd_entry) {
		.row = row, .name = function->name, .file = dso__short_name(map__dso(row->map)),
		.has_symbol = function->start && function->name != function->address_name,
	};
}

static int by_samples(const void *a, const void *b)
{
	const struct simd_entry *left = a, *right = b;

	if (left->row->samples != right->row->samples)
		return left->row->samples < right->row->samples ? 1 : -1;
	return strcmp(left->name, right->name) ?: strcmp(left->file, right->file);
}

static int by_cost(const void *a, const void *b)
{
	const struct simd_finding *left = a, *right = b;

	if (left->kind != right->kind && max(left->kind, right->kind) == KIND_NOTE)
		return left->kind == KIND_NOTE ? 1 : -1;
	if (left->cost != right->cost)
		return left->cost < right->cost ? 1 : -1;
	return left->order < right->order ? -1 : 1;
}

FILE *simd_report__say(struct simd_report *report, enum simd_kind kind, u64 cost,
		       const char *function, struct simd_line line)
{
	struct simd_finding *finding = reallocarray(report->findings, report->nr_findings + 1,
						    sizeof(*finding));
	static size_t unused;
	FILE *fp = NULL;

	if (finding) {
		report->findings = finding;
		finding += report->nr_findings;
		*finding = (struct simd_finding) {
			kind, cost, report->nr_findings, function, line, NULL
		};
		fp = open_memstream(&finding->text, &unused);
	}
	report->nr_findings += !!fp;
	report->err = fp ? report->err : -ENOMEM;
	return fp;
}

int simd_report__build(struct simd_report *report, const struct simd_profile *profile, bool all)
{
	struct hashmap_entry *slot;
	size_t bucket;

	*report = (struct simd_report) { .profile = profile, .event = evsel__name(profile->evsel) };
	report->entries = calloc(hashmap__size(&profile->rows) + 1, sizeof(*report->entries));
	if (!report->entries)
		return -ENOMEM;

	hashmap__for_each_entry((&profile->rows), slot, bucket)
		report->entries[report->nr_entries++] = simd_entry__of(slot->pvalue);
	qsort(report->entries, report->nr_entries, sizeof(*report->entries), by_samples);

	for (size_t i = 0; i < report->nr_entries && !report->err; i++)
		report->err = fill_entry(&report->entries[i], all ? 0 : profile->samples);
	if (!report->err) {
		simd_report__add_findings(report);
		simd_report__add_notes(report);
	}
	if (report->findings)
		qsort(report->findings, report->nr_findings, sizeof(*report->findings), by_cost);
	return report->err;
}

void simd_report__exit(struct simd_report *report)
{
	for (size_t i = 0; i < report->nr_entries; i++)
		free(report->entries[i].parts);
	for (size_t i = 0; i < report->nr_findings; i++)
		free(report->findings[i].text);
	zfree(&report->entries);
	zfree(&report->findings);
}

const char *simd_work__width(const struct simd_work *work, char text[WORK_TEXT_LEN])
{
	if (work->width <= SIMD_UNKNOWN_WIDTH)
		return !work->width ? "-" : work->width == SIMD_SCALAR ? "scalar" : NULL;
	scnprintf(text, WORK_TEXT_LEN, "%u", work->width);
	return text;
}

const char *simd_work__type(const struct simd_work *work, char text[WORK_TEXT_LEN])
{
	if (!work->kind)
		return work->width ? NULL : "-";
	scnprintf(text, WORK_TEXT_LEN, "%c%u", work->kind, work->bits);
	return text;
}
