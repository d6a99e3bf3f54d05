// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "../dso.h"
#include "../x86/isa.h"
#include "causes.h"
#include "report.h"

#define COLD_PERCENT	0.2

const char * const simd_kind_names[NR_KINDS] = {
	[KIND_NAN]		= "nan",
	[KIND_INF]		= "inf",
	[KIND_SUBNORMAL]	= "subnormal",
	[KIND_MODE]		= "mode",
	[KIND_DIRTY_UPPER]	= "dirty_upper",
	[KIND_IDLE_LANES]	= "idle_lanes",
	[KIND_SCALAR]		= "scalar",
	[KIND_SCALAR_INT]	= "scalar_int",
	[KIND_SHORT]		= "short",
	[KIND_STRIDE]		= "stride",
	[KIND_MISALIGNED]	= "misaligned",
	[KIND_CHAIN]		= "chain",
	[KIND_DIVIDE]		= "divide",
	[KIND_GATHER]		= "gather",
};

static struct simd_entry entry_of(const struct simd_row *row)
{
	struct simd_entry entry = { .row = row, .name = "[unknown]", .file = "[unknown]" };

	if (row->function) {
		entry.name = row->function->name;
		entry.file = dso__short_name(row->function->binary->dso);
	}
	return entry;
}

static int by_period(const void *a, const void *b)
{
	const struct simd_entry *left = a, *right = b;

	if (left->row->weight.period != right->row->weight.period)
		return left->row->weight.period < right->row->weight.period ? 1 : -1;
	return strcmp(left->name, right->name) ?: strcmp(left->file, right->file);
}

static void add_to_total(struct simd_entry *total, const struct simd_entry *entry)
{
	for (int width = 0; width < NR_WIDTHS; width++) {
		total->widths[width] += entry->widths[width];
		/*
		 * Take a function's ISA only if it has over a tenth of this width's time so
		 * far, so that a few samples do not decide the total's ISA. The hottest
		 * functions come first.
		 */
		if (entry->widths[width] > total->widths[width] / 10)
			total->isas[width] = x86_isa__newer(total->isas[width], entry->isas[width]);
	}

	total->opaque += entry->opaque;
	total->counts.missed_memory += entry->counts.missed_memory;
	total->counts.unknown_masks += entry->counts.unknown_masks;
	total->counts.blind += entry->counts.blind;
}

static void add_lacks(struct simd_weight lacks[NR_SIMD_LACKS], const struct simd_entry *entry)
{
	const struct simd_row *row = entry->row;

	/* A function without a lack of its own may still have blocks that do not decode. */
	if (row->function) {
		simd_weight__add(&lacks[row->function->lack ?: LACKS_DECODING], entry->lacking);
		return;
	}
	simd_weight__add(&lacks[LACKS_KERNEL], row->in_kernel);
	lacks[LACKS_FILE].samples += row->weight.samples - row->in_kernel.samples;
	lacks[LACKS_FILE].period += row->weight.period - row->in_kernel.period;
}

static int fill_entry(struct simd_report *report, struct simd_entry *entry, enum simd_detail detail)
{
	struct simd_analysis analysis = { .profile = report->profile, .row = entry->row };
	int err = simd_entry__fill(entry, &analysis, detail);

	if (!err)
		err = simd_entry__find_causes(entry, &analysis);
	simd_analysis__exit(&analysis);
	add_to_total(&report->total, entry);
	add_lacks(report->lacks, entry);
	return err;
}

/* Once its entry is filled, the samples of @function by address are not needed any more. */
static void free_hits(struct simd_profile *profile, const struct simd_function *function)
{
	struct simd_row *row = simd_table__find(&profile->rows, (long)function);

	free(row->hits.slots);
	row->hits = (struct simd_hits) { .nr = 0 };
}

int simd_report__init(struct simd_report *report, struct simd_profile *profile,
		      enum simd_detail detail)
{
	*report = (struct simd_report) { .profile = profile };
	report->entries = calloc(simd_table__size(&profile->rows) + 1, sizeof(*report->entries));
	if (!report->entries)
		return -ENOMEM;

	simd_snapshots__sort(&profile->snapshots);
	simd_table__for_each(&profile->rows, slot)
		report->entries[report->nr_entries++] = entry_of(slot->pvalue);
	qsort(report->entries, report->nr_entries, sizeof(*report->entries), by_period);

	for (size_t i = 0; i < report->nr_entries && !report->err; i++) {
		struct simd_entry *entry = &report->entries[i];
		struct simd_function *function = entry->row->function;

		report->err = fill_entry(report, entry, detail);
		free_hits(profile, function);
		if (!function)
			continue;

		/* No finding will need the code of a cold function. */
		if (!entry->row->calls && !entry->row->counts &&
		    simd_report__share(report, entry->row->weight.period) < COLD_PERCENT)
			simd_function__exit(function);
		simd_binary__has_read(function->binary);
	}
	return report->err;
}

void simd_report__exit(struct simd_report *report)
{
	for (size_t i = 0; i < report->nr_entries; i++)
		free(report->entries[i].parts);
	zfree(&report->entries);
	zfree(&report->findings);
}

void simd_report__add_finding(struct simd_report *report, struct simd_finding finding)
{
	size_t at = report->nr_findings;
	struct simd_finding *all = reallocarray(report->findings, at + 1, sizeof(*all));

	if (!all) {
		report->err = -ENOMEM;
		return;
	}

	for (; at && all[at - 1].period < finding.period; at--)
		all[at] = all[at - 1];
	all[at] = finding;
	report->findings = all;
	report->nr_findings++;
}
