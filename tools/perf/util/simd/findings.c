// SPDX-License-Identifier: GPL-2.0
/* What deserves a look, each in a sentence that the samples prove. */
#include <inttypes.h>
#include <linux/kernel.h>

#include "../map.h"
#include "../time-utils.h"
#include "../xregs/state-keys.h"
#include "report.h"

/* A loop is hot from this share of the samples on. */
#define HOT_PERCENT	5
#define MAX_NAMED	3

const char * const simd_kind_names[KIND_NOTE] = {
	[KIND_NAN] = "nan", [KIND_INF] = "inf", [KIND_SUBNORMAL] = "subnormal", [KIND_MODE] = "mode",
	[KIND_DIRTY_UPPER] = "dirty_upper", [KIND_IDLE_LANES] = "idle_lanes", [KIND_SCALAR] = "scalar",
};

#define for_each_entry(report, entry) \
	for (const struct simd_entry *entry = (report)->entries; \
	     entry < (report)->entries + (report)->nr_entries; entry++)
#define for_each_part(entry, part) \
	for (const struct simd_part *part = (entry)->parts; \
	     part < (entry)->parts + (entry)->nr_parts; part++)

static double percent(u64 part, u64 all)
{
	return all ? 100.0 * part / all : 0;
}

static void fprintf_function(const struct simd_entry *entry, FILE *fp)
{
	if (entry->has_symbol)
		fputs(entry->name, fp);
	else if (*entry->name == '[')
		fputs(entry->file, fp);
	else
		fprintf(fp, "%s+%s", entry->file, entry->name);
}

static void fprintf_loop(const struct simd_entry *entry, const struct simd_part *part, FILE *fp)
{
	if (part->line.file)
		fprintf(fp, "%s:%u", part->line.file, part->line.line);
	else
		fprintf(fp, "%s+%#" PRIx64, entry->file, part->address);
}

void simd_moment__fprintf(const struct simd_moment *moment, FILE *fp)
{
	struct simd_entry entry = simd_entry__of(moment->row);
	struct map *map = moment->row->map;
	char time[32];

	if (entry.has_symbol)
		fprintf(fp, "%s+%#" PRIx64 " (%s)", entry.name,
			moment->addr - moment->row->function->start, entry.file);
	else
		fprintf(fp, "%s+%#" PRIx64, entry.file,
			map ? map__rip_2objdump(map, moment->addr) : moment->addr);

	/* A file need have no times. */
	if (moment->time && moment->time != ~0ULL) {
		timestamp__scnprintf_usec(moment->time, time, sizeof(time));
		fprintf(fp, " at %s", time);
	}
}

void simd_change__fprintf(const struct simd_change *change, FILE *fp)
{
	fprintf(fp, "in thread %d,\n    ", change->to.tid);
	if (change->from.row) {
		fputs("after ", fp);
		simd_moment__fprintf(&change->from, fp);
		fputs(" and before ", fp);
	} else {
		fputs(change->maybe_inherited ?
			      "or in the one that started it, before its first sample, " :
			      "before its first sample, ",
		      fp);
	}
	simd_moment__fprintf(&change->to, fp);
	fputc('.', fp);
}

static struct simd_line line_of(const struct simd_moment *moment)
{
	return simd_line__at(moment->row->map, moment->addr);
}

static void find_class(struct simd_report *report, enum float_class class, enum simd_kind kind,
		       const char *plural, const char *exceptions)
{
	const struct simd_moment *first = &report->profile->first[class];
	unsigned int named = 0;
	struct simd_line line;
	u64 cost = 0;
	FILE *fp;

	if (!first->row)
		return;

	for_each_entry(report, entry)
		cost += entry->counts.classes[class] ? entry->row->samples : 0;
	line = line_of(first);
	fp = simd_report__say(report, kind, cost, first->row->function->name, line);
	if (!fp)
		return;

	fprintf(fp, "%s were first met in ", plural);
	simd_moment__fprintf(first, fp);
	if (line.file)
		fprintf(fp, ", near %s:%u", line.file, line.line);
	fputs(",\n    and are", fp);
	for_each_entry(report, entry) {
		if (entry->counts.classes[class] && named++ < MAX_NAMED) {
			fprintf(fp, "%s in %" PRIu64 " of the %" PRIu64 " samples of ",
				named > 1 ? "," : "", entry->counts.classes[class],
				entry->counts.samples);
			fprintf_function(entry, fp);
		}
	}
	fprintf(fp, "%s.\n    To see the instruction where they begin, run: perf simd trap%s -- COMMAND",
		named > MAX_NAMED ? ", and in others" : "", exceptions);
	fclose(fp);
}

/*
 * A subnormal in memory shows in no register, but the instruction that reads it raises
 * a flag. Name the loop if the flag appeared there, and the loop has such operands.
 */
static void find_hidden_subnormals(struct simd_report *report)
{
	const struct simd_change *change = &report->profile->changes[FLAG_DENORMAL];
	const struct simd_part *likely = NULL;
	FILE *fp;

	if (report->profile->first[FLOAT_SUBNORMAL].row || change->maybe_inherited)
		return;

	for_each_entry(report, entry) {
		for_each_part(entry, part) {
			if (entry->row == report->profile->reads_denormal &&
			    part->kind == PART_LOOP && part->counts.missed_memory &&
			    (!likely || part->samples > likely->samples))
				likely = part;
		}
		if (!likely || percent(likely->samples, report->profile->samples) < HOT_PERCENT) {
			likely = NULL;
			continue;
		}

		fp = simd_report__say(report, KIND_SUBNORMAL, entry->row->samples, entry->name,
				      likely->line);
		if (!fp)
			return;
		fputs("Subnormals are likely in ", fp);
		fprintf_function(entry, fp);
		fputs(", in the loop at ", fp);
		fprintf_loop(entry, likely, fp);
		fputs(": the flag denormal\n    first shows there, and the loop has operands in memory, which a sample lacks."
		      "\n    To be sure, run: perf simd trap --on denormal -- COMMAND", fp);
		fclose(fp);
		return;
	}
}

static void find_mode(struct simd_report *report)
{
	const struct simd_change *change = &report->profile->changes[CHANGE_OF_MODE];
	const struct simd_entry *hottest = NULL;
	char text[XREGS_TEXT_LEN];
	u64 cost = 0;
	FILE *fp;

	for_each_entry(report, entry) {
		hottest = hottest ?: entry->row->in_mode ? entry : NULL;
		cost += entry->row->samples * percent(entry->row->in_mode, entry->row->with_mxcsr) /
			100;
	}
	fp = hottest && change->to.row ?
	     simd_report__say(report, KIND_MODE, cost, hottest->name, (struct simd_line) {}) : NULL;
	if (!fp)
		return;

	mxcsr__format_mode(change->mxcsr, text);
	fprintf(fp, "The mode first became %s ", text);
	simd_change__fprintf(change, fp);
	if (change->mxcsr & MXCSR_FTZ)
		fputs("\n    If that is not meant, look for a program or library that was linked with -ffast-math.",
		      fp);
	fclose(fp);
}

static bool find_dirty_upper(struct simd_report *report, const struct simd_entry *entry)
{
	const struct simd_counts *counts = &entry->counts;
	FILE *fp;

	if (counts->samples < FEW_SAMPLES || 10 * counts->dirty < counts->samples)
		return false;

	fp = simd_report__say(report, KIND_DIRTY_UPPER,
			      entry->row->samples * counts->dirty / counts->samples, entry->name,
			      (struct simd_line) {});
	if (fp) {
		fprintf_function(entry, fp);
		fprintf(fp, " runs SSE code under dirty upper halves in %.3g%% of its samples;\n"
			"    some AVX code before it lacks a vzeroupper.",
			percent(counts->dirty, counts->samples));
		fclose(fp);
	}
	return true;
}

static bool find_idle_lanes(struct simd_report *report, const struct simd_entry *entry,
			    const struct simd_part *part)
{
	double lanes = simd_counts__lanes(&part->counts);
	FILE *fp;

	if (part->counts.samples < FEW_SAMPLES || part->work.width < 128 || lanes < 0 ||
	    lanes >= 50)
		return false;
	/* It must be under 50% by two standard errors, each at most 50% / sqrt(samples). */
	if ((50 - lanes) * (50 - lanes) * part->counts.samples < 100 * 100)
		return false;
	/* memcmp() and the like take a short string with one masked instruction. */
	if (part->kind != PART_LOOP && part->work.kind != 'f')
		return false;

	fp = simd_report__say(report, KIND_IDLE_LANES, part->samples, entry->name, part->line);
	if (!fp)
		return true;

	fprintf_function(entry, fp);
	fprintf(fp, " has only %.0f%% of its lanes active", lanes);
	if (part->kind == PART_LOOP && 10 * part->samples < 9 * entry->row->samples) {
		fputs(" in the loop at ", fp);
		fprintf_loop(entry, part, fp);
	}
	fputs(".\n    Masks turn the others off; perf annotate shows at which instructions.", fp);
	fclose(fp);
	return true;
}

static void find_scalar(struct simd_report *report, const struct simd_entry *entry,
			const struct simd_part *part)
{
	double share = percent(part->samples, report->profile->samples);
	char type[WORK_TEXT_LEN];
	FILE *fp;

	if (part->kind == PART_STRAIGHT || part->work.width != SIMD_SCALAR || share < HOT_PERCENT ||
	    part->samples < HOT_SAMPLES || 2 * part->scalar_samples < part->samples)
		return;

	fp = simd_report__say(report, KIND_SCALAR, part->samples, entry->name, part->line);
	if (!fp)
		return;

	fprintf_function(entry, fp);
	fprintf(fp, " has %.0f%% of all samples in ", share);
	if (part->is_remainder)
		fputs("the scalar remainder of the vector loop at ", fp);
	else
		fprintf(fp, "a scalar %s loop at ", simd_work__type(&part->work, type));
	fprintf_loop(entry, part, fp);

	if (part->is_remainder)
		fputs(".\n    Check whether its arrays are short for its vectors, or overlap.", fp);
	else if (part->work.bits == 80)
		fputs(".\n    It computes with x87, which has no vectors.", fp);
	else
		fputs(".\n    The compiler tells why with -fopt-info-vec-missed (GCC) or -Rpass-analysis=loop-vectorize (Clang).",
		      fp);
	fclose(fp);
}

void simd_report__add_findings(struct simd_report *report)
{
	unsigned int dirty = 0, idle = 0;

	find_class(report, FLOAT_NAN, KIND_NAN, "NaNs", "");
	find_class(report, FLOAT_INF, KIND_INF, "Infinities", "");
	find_class(report, FLOAT_SUBNORMAL, KIND_SUBNORMAL, "Subnormals", " --on underflow,denormal");
	find_hidden_subnormals(report);
	find_mode(report);

	for_each_entry(report, entry) {
		dirty += dirty < MAX_NAMED && find_dirty_upper(report, entry);
		for_each_part(entry, part) {
			idle += idle < MAX_NAMED && find_idle_lanes(report, entry, part);
			find_scalar(report, entry, part);
		}
	}
}
