// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "../json-output.h"
#include "isa.h"
#include "report.h"

static void put_number(FILE *fp, int depth, const char *key, u64 number, bool known)
{
	output_json_key_format(fp, true, depth, key, known ? "%" PRIu64 : "null", number);
}

static void put_work(FILE *fp, int depth, const struct simd_work *work, bool known,
		     const struct simd_counts *counts)
{
	double lanes = work->width >= 128 ? simd_counts__lanes(counts) : -1;
	bool judged = counts->samples && !work->opaque;
	char text[WORK_TEXT_LEN];

	output_json_key_nullable(fp, true, depth, "width",
				 known ? simd_work__width(work, text) : NULL);
	output_json_key_nullable(fp, true, depth, "type",
				 known ? simd_work__type(work, text) : NULL);
	output_json_key_nullable(fp, true, depth, "isa",
				 known ? simd_isa__name(work->isa) ?: "-" : NULL);
	/* Not %f, whose decimal point depends on the locale. */
	put_number(fp, depth, "lanes", lanes + 0.5, lanes >= 0);
	put_number(fp, depth, "register_samples", counts->samples, true);
	for (int class = FLOAT_NAN; class > FLOAT_ZERO; class--) {
		if (class != FLOAT_NORMAL)
			put_number(fp, depth, float_class_names[class], counts->classes[class],
				   judged || counts->classes[class]);
	}
}

static void put_line(FILE *fp, bool comma, int depth, struct simd_line line)
{
	output_json_key_nullable(fp, comma, depth, "file", line.file);
	put_number(fp, depth, "line", line.line, line.file);
}

static void put_entry(FILE *fp, int depth, const struct simd_entry *entry)
{
	bool comma = false;

	output_json_key_string(fp, false, depth, "name", entry->name);
	output_json_key_string(fp, true, depth, "dso", entry->file);
	put_number(fp, depth, "samples", entry->row->samples, true);
	put_number(fp, depth, "unknown", entry->unknown, true);
	put_work(fp, depth, &entry->work, entry->work.width || !entry->unknown, &entry->counts);

	output_json_key_format(fp, true, depth, "loops", "[");
	for (const struct simd_part *part = entry->parts; part < entry->parts + entry->nr_parts;
	     part++) {
		if (part->kind == PART_STRAIGHT)
			continue;

		output_json_format(fp, comma, depth + 1, "{");
		put_line(fp, false, depth + 2, part->line);
		output_json_key_format(fp, true, depth + 2, "address", "\"%#" PRIx64 "\"",
				       part->address);
		put_number(fp, depth + 2, "depth", part->depth, true);
		output_json_key_format(fp, true, depth + 2, "remainder",
				       part->is_remainder ? "true" : "false");
		put_number(fp, depth + 2, "samples", part->samples, true);
		put_work(fp, depth + 2, &part->work, true, &part->counts);
		output_json_format(fp, false, depth + 1, "}");
		comma = true;
	}
	output_json_format(fp, false, depth, "]");
}

/* A sentence is broken into lines for a terminal only. */
static char *join_lines(char *text)
{
	for (char *at; (at = strstr(text, "\n    "));)
		memmove(at, at + 4, strlen(at + 4) + 1);
	return text;
}

static void put_report(FILE *fp, int depth, const struct simd_report *report, float min_percent)
{
	const struct simd_finding *finding = report->findings, *end = finding + report->nr_findings;
	u64 total = report->profile->samples;

	output_json_key_string(fp, false, depth, "event", report->event);
	put_number(fp, depth, "samples", total, true);

	output_json_key_format(fp, true, depth, "functions", "[");
	for (size_t i = 0; i < report->nr_entries && report->entries[i].row->samples &&
	     100.0 * report->entries[i].row->samples / total >= min_percent; i++) {
		output_json_format(fp, i, depth + 1, "{");
		put_entry(fp, depth + 2, &report->entries[i]);
		output_json_format(fp, false, depth + 1, "}");
	}
	output_json_format(fp, false, depth, "]");

	output_json_key_format(fp, true, depth, "findings", "[");
	for (; finding < end && finding->kind != KIND_NOTE; finding++) {
		output_json_format(fp, finding != report->findings, depth + 1, "{");
		output_json_key_string(fp, false, depth + 2, "kind",
				       simd_kind_names[finding->kind]);
		output_json_key_string(fp, true, depth + 2, "function", finding->function);
		put_line(fp, true, depth + 2, finding->line);
		output_json_key_string(fp, true, depth + 2, "text", join_lines(finding->text));
		output_json_format(fp, false, depth + 1, "}");
	}
	output_json_format(fp, false, depth, "]");

	output_json_key_format(fp, true, depth, "notes", "[");
	for (bool comma = false; finding < end; finding++, comma = true) {
		output_json_delimiters(fp, comma, depth + 1);
		output_json_string(fp, join_lines(finding->text));
	}
	output_json_format(fp, false, depth, "]");
}

void simd_reports__fprintf_json(const struct simd_report *reports, size_t nr, float min_percent,
				FILE *fp)
{
	fputc('{', fp);
	put_report(fp, 1, reports, min_percent);
	output_json_key_format(fp, true, 1, "other_events", "[");
	for (size_t i = 1; i < nr; i++) {
		output_json_format(fp, i > 1, 2, "{");
		put_report(fp, 3, &reports[i], min_percent);
		output_json_format(fp, false, 2, "}");
	}
	output_json_format(fp, false, 1, "]");
	fputs("\n}\n", fp);
}
