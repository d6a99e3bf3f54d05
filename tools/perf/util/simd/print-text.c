// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "../xregs/state-keys.h"
#include "isa.h"
#include "report.h"

static double percent(u64 part, u64 all)
{
	return 100.0 * part / all;
}

/* A dot is none at all, and nothing is rounded to that or to all. */
static void fprintf_share(u64 part, u64 all, FILE *fp)
{
	if (!part)
		fprintf(fp, " %7s", all ? "." : "?");
	else
		fprintf(fp, " %6.1f%%",
			part == all ? 100 : min(max(percent(part, all), 0.1), 99.9));
}

static void fprintf_samples(u64 samples, u64 total, FILE *fp)
{
	fprintf(fp, "%7.2f%% %8" PRIu64 "%c", percent(samples, total), samples,
		samples < FEW_SAMPLES ? '?' : ' ');
}

static void fprintf_entry(const struct simd_entry *entry, u64 total, FILE *fp)
{
	const struct simd_counts *counts = &entry->counts;
	const struct simd_row *row = entry->row;
	u64 judged = 2 * counts->blind > counts->samples ? 0 : counts->samples;
	char text[XREGS_TEXT_LEN];

	fprintf_samples(row->samples, total, fp);
	for (int width = 0; width < NR_WIDTHS; width++)
		fprintf_share(entry->widths[width], row->block_samples ? row->samples : 0, fp);

	if (row->block_samples && entry->work.width <= SIMD_SCALAR && !counts->lanes)
		fprintf(fp, " %7s", "-");
	else if (simd_counts__lanes(counts) < 0)
		fprintf(fp, " %7s", counts->unknown_masks ? "unknown" : "?");
	else
		fprintf(fp, " %6.1f%%", simd_counts__lanes(counts));

	for (int class = FLOAT_NAN; class > FLOAT_ZERO; class--) {
		if (class != FLOAT_NORMAL)
			fprintf_share(counts->classes[class],
				      counts->classes[class] ? counts->samples : judged, fp);
	}
	fprintf_share(entry->unknown, row->samples, fp);
	fprintf(fp, "  %s (%s)", entry->name, entry->file);
	if (row->mode) {
		mxcsr__format_mode(row->mode, text);
		fprintf(fp, "  [%s in %.3g%%]", text, percent(row->in_mode, row->with_mxcsr));
	}
	fputc('\n', fp);
}

static void fprintf_part(const struct simd_part *part, u64 total, FILE *fp)
{
	const struct simd_work *work = &part->work;
	char width[WORK_TEXT_LEN], type[WORK_TEXT_LEN];

	fprintf_samples(part->samples, total, fp);
	fprintf(fp, "    %*s", 2 * part->depth, "");
	if (part->kind == PART_STRAIGHT)
		fputs("outside of loops", fp);
	else if (part->line.file)
		fprintf(fp, "%s %s:%u", part->is_remainder ? "remainder of" : "loop at",
			part->line.file, part->line.line);
	else
		fprintf(fp, "loop at %#" PRIx64, part->address);

	if (!work->width)
		fputs(": no float or vector arithmetic", fp);
	else if (work->width == SIMD_UNKNOWN_WIDTH)
		fprintf(fp, ": %s", simd_isa__name(work->isa));
	else
		fprintf(fp, ": %s%s %s, %s", simd_work__width(work, width),
			work->width == SIMD_SCALAR ? "" : "-bit", simd_work__type(work, type),
			simd_isa__name(work->isa));

	if (work->width >= 128 && simd_counts__lanes(&part->counts) >= 0)
		fprintf(fp, ", lanes %.0f%%", simd_counts__lanes(&part->counts));
	fputs(work->opaque ? ", values unknown\n" : "\n", fp);
}

void simd_report__fprintf(const struct simd_report *report, float min_percent, FILE *fp)
{
	u64 total = report->profile->samples;

	for (size_t i = 0; i < report->nr_findings; i++)
		fprintf(fp, "%s\n", report->findings[i].text);

	fprintf(fp, "\n# These are shares of a function's samples, not counts of operations. ? marks under %d, or unknown.\n",
		FEW_SAMPLES);
	fputs("#  Share  Samples   Scalar     128     256     512   Lanes     NaN     Inf Subnorm Unknown  Function\n",
	      fp);
	for (const struct simd_entry *entry = report->entries;
	     entry < report->entries + report->nr_entries && entry->row->samples &&
	     percent(entry->row->samples, total) >= min_percent; entry++) {
		fprintf_entry(entry, total, fp);
		for (unsigned int i = 0; i < entry->nr_parts; i++)
			fprintf_part(&entry->parts[i], total, fp);
	}
}
