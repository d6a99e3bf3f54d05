// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "../x86/isa.h"
#include "../xregs/state-keys.h"
#include "print.h"
#include "sentences.h"

/* The columns of the table. The first ones are the widths. */
enum { LANES = NR_WIDTHS, NANS, INFINITIES, SUBNORMALS, UNKNOWN, NR_COLUMNS };

struct table {
	const struct simd_report *report;
	bool has_column[NR_COLUMNS];
	FILE *fp;
};

static void print_overview(const struct simd_report *report, FILE *fp)
{
	static const char * const names[NR_WIDTHS] = {
		"scalar", "128-bit", "256-bit", "512-bit", "tiles",
	};
	const struct simd_entry *total = &report->total;
	u64 other = report->profile->weight.period, unknown = 0;

	if (!other)
		return;

	fputs("Time:", fp);
	for (int width = 0; width < NR_WIDTHS; width++) {
		if (simd_report__share(report, total->widths[width]) < 0.5)
			continue;

		fprintf(fp, " %.0f%% %s", simd_report__share(report, total->widths[width]),
			names[width]);
		if (total->isas[width])
			fprintf(fp, " (%s)", x86_isa__name(total->isas[width]));
		fputc(',', fp);
		other -= total->widths[width];
	}

	for (int lack = LACKS_FILE; lack < NR_SIMD_LACKS; lack++)
		unknown += report->lacks[lack].period;
	if (simd_report__share(report, unknown) >= 0.5) {
		fprintf(fp, " %.0f%% unknown,", simd_report__share(report, unknown));
		other -= unknown;
	}
	fprintf(fp, " %.0f%% other code.\n\n", simd_report__share(report, other));
}

/* The cause of a scalar loop may say all that its finding on the stride would. */
static bool is_said_already(const struct simd_report *report, const struct simd_finding *finding)
{
	if (finding->kind != KIND_STRIDE || finding->part->cause != CAUSE_STRIDE)
		return false;

	simd_report__for_each_finding(report, other) {
		if (other->part == finding->part &&
		    (other->kind == KIND_SCALAR || other->kind == KIND_SCALAR_INT))
			return true;
	}
	return false;
}

static void print_sentences(const struct simd_report *report, FILE *fp)
{
	struct simd_writer writer = { report, fp, "\n    " };

	simd_report__for_each_finding(report, finding) {
		if (!is_said_already(report, finding)) {
			simd_writer__finding(&writer, finding);
			fputc('\n', fp);
		}
	}
	for (size_t i = 0; i < report->nr_notes; i++) {
		simd_writer__note(&writer, &report->notes[i]);
		fputc('\n', fp);
	}
}

static enum float_class class_of(int column)
{
	static const enum float_class classes[] = { FLOAT_NAN, FLOAT_INF, FLOAT_SUBNORMAL };

	return classes[column - NANS];
}

static bool can_fill(const struct simd_entry *entry, int column)
{
	if (column < NR_WIDTHS)
		return entry->widths[column];
	if (column == LANES)
		return entry->counts.lanes || entry->counts.unknown_masks;
	if (column == UNKNOWN)
		return entry->unknown.samples;
	return entry->counts.samples;
}

/* Print a dot for exactly 0. Never round another share to 0% or to 100%. */
static void print_share(u64 part, u64 all, FILE *fp)
{
	double percent = simd_percent(part, all);

	if (!part) {
		fprintf(fp, " %7s", all ? "." : "?");
		return;
	}

	if (percent < 0.1)
		percent = 0.1;
	if (percent > 99.9 && part != all)
		percent = 99.9;
	fprintf(fp, " %6.1f%%", percent);
}

static void print_cell(const struct simd_entry *entry, int column, FILE *fp)
{
	const struct simd_counts *counts = &entry->counts;
	bool has_code = entry->row->function && !entry->row->function->lack;
	u64 period = entry->row->weight.period;

	if (column < NR_WIDTHS) {
		print_share(entry->widths[column], has_code ? period : 0, fp);
	} else if (column == UNKNOWN) {
		print_share(entry->unknown.period, period, fp);
	} else if (column != LANES) {
		u64 found = counts->classes[class_of(column)];

		print_share(found,
			    found || 2 * counts->blind <= counts->samples ? counts->samples : 0,
			    fp);
	} else if (has_code && entry->work.width <= X86_WIDTH_SCALAR && !counts->lanes) {
		fprintf(fp, " %7s", "-");
	} else if (simd_counts__lanes(counts) < 0) {
		fprintf(fp, " %7s", counts->unknown_masks ? "unknown" : "?");
	} else {
		fprintf(fp, " %6.1f%%", simd_counts__lanes(counts));
	}
}

static void print_weight(const struct table *table, struct simd_weight weight)
{
	fprintf(table->fp, "%7.2f%% %8" PRIu64 "%c",
		simd_report__share(table->report, weight.period), weight.samples,
		weight.samples < FEW_SAMPLES ? '?' : ' ');
}

static void print_entry(const struct table *table, const struct simd_entry *entry)
{
	const struct simd_row *row = entry->row;
	char text[XREGS_TEXT_LEN];
	FILE *fp = table->fp;

	print_weight(table, row->weight);
	for (int column = 0; column < NR_COLUMNS; column++) {
		if (table->has_column[column])
			print_cell(entry, column, fp);
	}

	fputs("  ", fp);
	simd_name__fprintf(entry->name, fp);
	fprintf(fp, " (%s)", entry->file);
	if (row->mode) {
		mxcsr__format_mode(row->mode, text);
		fprintf(fp, "  [%s in %.3g%%]", text, simd_percent(row->in_mode, row->with_mxcsr));
	}
	fputc('\n', fp);
}

static void print_work(const struct simd_work *work, FILE *fp)
{
	char width[SIMD_WORD_LEN], type[SIMD_WORD_LEN];
	bool has_bits = simd_work__is_vector(work) && work->width != X86_WIDTH_TILE;

	if (!work->width) {
		fputs("no float or vector arithmetic", fp);
	} else if (work->width == X86_WIDTH_UNKNOWN) {
		fputs(x86_isa__name(work->isa), fp);
	} else {
		fprintf(fp, "%s%s %s", simd_width__name(work->width, width), has_bits ? "-bit" : "",
			simd_element__name(work->element, type) ?: "?");
		if (work->isa)
			fprintf(fp, ", %s", x86_isa__name(work->isa));
	}
}

static void print_part(const struct table *table, const struct simd_part *part)
{
	const struct simd_measures *measures = &part->facts.measures;
	char number[SIMD_NUMBER_LEN];
	FILE *fp = table->fp;

	print_weight(table, part->weight);
	fprintf(fp, "    %*s", 2 * part->depth, "");
	if (part->kind == PART_STRAIGHT)
		fputs("outside of loops", fp);
	else if (part->line.file)
		fprintf(fp, "%s %s:%u", part->is_remainder ? "remainder of" : "loop at",
			part->line.file, part->line.line);
	else
		fprintf(fp, "loop at %#" PRIx64, part->address);
	if (part->library_line.file)
		fprintf(fp, " (in %s:%u)", part->library_line.file, part->library_line.line);

	fputs(": ", fp);
	print_work(&part->work, fp);
	if (simd_work__is_vector(&part->work) && simd_counts__lanes(&part->counts) >= 0)
		fprintf(fp, ", lanes %.0f%%", simd_counts__lanes(&part->counts));
	if (measures->elements)
		fprintf(fp, ", %s element%s", simd_number__format(measures->elements, number),
			measures->elements > 1 ? "s" : "");
	if (8 * measures->stride > part->work.element.bits)
		fprintf(fp, ", stride %s", simd_number__format(measures->stride, number));
	fputs(part->work.opaque && part->counts.samples ? ", values unknown\n" : "\n", fp);
}

/* The time that a function's loops spend in libm counts too. */
static bool gets_row(const struct simd_report *report, const struct simd_entry *entry,
		     double min_percent)
{
	u64 period = entry->row->weight.period;

	simd_entry__for_each_part(entry, part)
		period += part->libm_period;
	return entry->row->weight.samples && simd_report__share(report, period) >= min_percent;
}

static void print_table(const struct simd_report *report, double min_percent, FILE *fp)
{
	static const char * const titles[NR_COLUMNS] = {
		"Scalar", "128", "256", "512", "Tile", "Lanes", "NaN", "Inf", "Subnorm", "Unknown",
	};
	struct table table = { .report = report, .fp = fp };
	struct simd_weight rest = { 0, 0 };
	size_t nr_rest = 0;

	simd_report__for_each_entry(report, entry) {
		for (int column = 0; gets_row(report, entry, min_percent) && column < NR_COLUMNS;
		     column++)
			table.has_column[column] |= can_fill(entry, column);
	}

	fprintf(fp, "\n# These are shares of a function's time, not counts of operations. ? marks under %d samples, or unknown.\n",
		FEW_SAMPLES);
	fputs("#  Share  Samples ", fp);
	for (int column = 0; column < NR_COLUMNS; column++) {
		if (table.has_column[column])
			fprintf(fp, " %7s", titles[column]);
	}
	fputs("  Function\n", fp);

	simd_report__for_each_entry(report, entry) {
		if (gets_row(report, entry, min_percent)) {
			print_entry(&table, entry);
			simd_entry__for_each_part(entry, part)
				print_part(&table, part);
		} else if (entry->row->weight.samples) {
			simd_weight__add(&rest, entry->row->weight);
			nr_rest++;
		}
	}
	if (nr_rest) {
		print_weight(&table, rest);
		fprintf(fp, "  in %zu more function%s\n", nr_rest, nr_rest > 1 ? "s" : "");
	}
}

void simd_report__fprintf(const struct simd_report *report, double min_percent, FILE *fp)
{
	print_overview(report, fp);
	print_sentences(report, fp);
	print_table(report, min_percent, fp);
}
