// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "../evsel.h"
#include "../json-output.h"
#include "../x86/isa.h"
#include "causes.h"
#include "print.h"
#include "sentences.h"

static void put_number(FILE *fp, int depth, const char *key, u64 number, bool is_known)
{
	output_json_key_format(fp, true, depth, key, is_known ? "%" PRIu64 : "null", number);
}

static void put_weight(FILE *fp, int depth, struct simd_weight weight)
{
	put_number(fp, depth, "samples", weight.samples, true);
	put_number(fp, depth, "period", weight.period, true);
}

static void put_work(FILE *fp, int depth, const struct simd_work *work, bool is_known)
{
	char width_text[SIMD_WORD_LEN], type_text[SIMD_WORD_LEN];
	const char *width = simd_width__name(work->width, width_text);
	const char *type = work->width ? simd_element__name(work->element, type_text) : "-";
	const char *isa = x86_isa__name(work->isa) ?: "-";

	output_json_key_nullable(fp, true, depth, "width", is_known ? width : NULL);
	output_json_key_nullable(fp, true, depth, "type", is_known ? type : NULL);
	output_json_key_nullable(fp, true, depth, "isa", is_known ? isa : NULL);
}

static void put_counts(FILE *fp, int depth, const struct simd_counts *counts,
		       const struct simd_work *work)
{
	double lanes = simd_work__is_vector(work) ? simd_counts__lanes(counts) : -1;
	bool was_judged = counts->samples && !work->opaque;

	/* The lanes are a whole number, as the decimal point of %f depends on the locale. */
	put_number(fp, depth, "lanes", lanes + 0.5, lanes >= 0);
	put_number(fp, depth, "register_samples", counts->samples, true);
	for (int class = FLOAT_NAN; class > FLOAT_ZERO; class--) {
		if (class != FLOAT_NORMAL)
			put_number(fp, depth, float_class_names[class], counts->classes[class],
				   was_judged || counts->classes[class]);
	}
}

static void put_line(FILE *fp, bool comma, int depth, struct simd_line line)
{
	output_json_key_nullable(fp, comma, depth, "file", line.file);
	put_number(fp, depth, "line", line.line, line.file);
}

static void put_loop(FILE *fp, int depth, const struct simd_part *part)
{
	const struct simd_measures *measures = &part->facts.measures;
	const struct simd_counts *counts = &part->counts;
	const char *neighbours = "null";

	put_line(fp, false, depth, part->line);
	output_json_key_nullable(fp, true, depth, "library_file", part->library_line.file);
	put_number(fp, depth, "library_line", part->library_line.line, part->library_line.file);
	output_json_key_format(fp, true, depth, "address", "\"%#" PRIx64 "\"", part->address);
	put_number(fp, depth, "depth", part->depth, true);
	output_json_key_format(fp, true, depth, "remainder", part->is_remainder ? "true" : "false");
	put_weight(fp, depth, part->weight);
	put_work(fp, depth, &part->work, true);
	put_counts(fp, depth, counts, &part->work);
	put_number(fp, depth, "elements", measures->elements, measures->elements);
	put_number(fp, depth, "stride", measures->stride, measures->stride);
	output_json_key_nullable(fp, true, depth, "cause", simd_cause_names[part->cause]);
	put_number(fp, depth, "gather_lines",
		   (counts->gather_lines + counts->gathers / 2) / (counts->gathers ?: 1),
		   counts->gathers >= HOT_SAMPLES);
	if (counts->gathers >= HOT_SAMPLES)
		neighbours = simd_counts__gathers_neighbours(counts) ? "true" : "false";
	output_json_key_format(fp, true, depth, "gather_neighbours", "%s", neighbours);
}

static void put_entry(FILE *fp, int depth, const struct simd_entry *entry)
{
	bool comma = false;

	output_json_key_string(fp, false, depth, "name", entry->name);
	output_json_key_string(fp, true, depth, "dso", entry->file);
	put_weight(fp, depth, entry->row->weight);
	put_number(fp, depth, "unknown", entry->unknown.samples, true);
	put_work(fp, depth, &entry->work,
		 !entry->is_skipped && (entry->work.width || !entry->unknown.samples));
	put_counts(fp, depth, &entry->counts, &entry->work);

	output_json_key_format(fp, true, depth, "loops", "[");
	simd_entry__for_each_part(entry, part) {
		if (part->kind == PART_STRAIGHT)
			continue;

		output_json_format(fp, comma, depth + 1, "{");
		put_loop(fp, depth + 2, part);
		output_json_format(fp, false, depth + 1, "}");
		comma = true;
	}
	output_json_format(fp, false, depth, "]");
}

/* The words for @finding or else for @note, in one line. The caller frees them. */
static char *text_of(const struct simd_report *report, const struct simd_finding *finding,
		     const struct simd_note *note)
{
	char *text = NULL;
	size_t size;
	struct simd_writer writer = { report, open_memstream(&text, &size), " " };

	if (!writer.fp)
		return NULL;

	if (finding)
		simd_writer__finding(&writer, finding);
	else
		simd_writer__note(&writer, note);
	fclose(writer.fp);
	return text;
}

static int put_findings(FILE *fp, int depth, const struct simd_report *report)
{
	output_json_key_format(fp, true, depth, "findings", "[");
	simd_report__for_each_finding(report, finding) {
		bool has_cause = finding->part &&
				 (finding->kind == KIND_SCALAR || finding->kind == KIND_SCALAR_INT);
		char *text = text_of(report, finding, NULL);

		if (!text)
			return -ENOMEM;

		output_json_format(fp, finding != report->findings, depth + 1, "{");
		output_json_key_string(fp, false, depth + 2, "kind",
				       simd_kind_names[finding->kind]);
		output_json_key_nullable(fp, true, depth + 2, "cause",
					 has_cause ? simd_cause_names[finding->part->cause] : NULL);
		output_json_key_string(fp, true, depth + 2, "function", finding->entry->name);
		put_line(fp, true, depth + 2, finding->line);
		output_json_key_string(fp, true, depth + 2, "text", text);
		output_json_format(fp, false, depth + 1, "}");
		free(text);
	}
	output_json_format(fp, false, depth, "]");
	return 0;
}

static int put_notes(FILE *fp, int depth, const struct simd_report *report)
{
	output_json_key_format(fp, true, depth, "notes", "[");
	for (size_t i = 0; i < report->nr_notes; i++) {
		char *text = text_of(report, NULL, &report->notes[i]);

		if (!text)
			return -ENOMEM;

		output_json_delimiters(fp, i, depth + 1);
		output_json_string(fp, text);
		free(text);
	}
	output_json_format(fp, false, depth, "]");
	return 0;
}

static int put_report(FILE *fp, int depth, const struct simd_report *report, double min_percent)
{
	bool comma = false;

	output_json_key_string(fp, false, depth, "event", evsel__name(report->profile->evsel));
	put_weight(fp, depth, report->profile->weight);

	output_json_key_format(fp, true, depth, "functions", "[");
	simd_report__for_each_entry(report, entry) {
		if (!entry->row->weight.samples ||
		    simd_report__share(report, entry->row->weight.period) < min_percent)
			break;

		output_json_format(fp, comma, depth + 1, "{");
		put_entry(fp, depth + 2, entry);
		output_json_format(fp, false, depth + 1, "}");
		comma = true;
	}
	output_json_format(fp, false, depth, "]");
	return put_findings(fp, depth, report) ?: put_notes(fp, depth, report);
}

int simd_reports__fprintf_json(const struct simd_report *reports, size_t nr, double min_percent,
			       FILE *fp)
{
	int err;

	fputc('{', fp);
	err = put_report(fp, 1, reports, min_percent);
	output_json_key_format(fp, true, 1, "other_events", "[");
	for (size_t i = 1; i < nr && !err; i++) {
		output_json_format(fp, i > 1, 2, "{");
		err = put_report(fp, 3, &reports[i], min_percent);
		output_json_format(fp, false, 2, "}");
	}
	output_json_format(fp, false, 1, "]");
	fputs("\n}\n", fp);
	return err;
}
