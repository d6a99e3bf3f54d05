// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../json-output.h"
#include "../../xregs/state-keys.h"
#include "trap.h"

#define NOTE_LEN	256
#define MAX_CALLERS	8

static bool is_complete(const struct trap_run *run)
{
	return !run->gaps && !run->missed_in_x87;
}

/* Get note @nr, or NULL if there is no call for it. The last one is always there. */
static const char *get_note(const struct trap_run *run, int nr, char text[NOTE_LEN])
{
	static const char * const gaps[NR_GAPS] = {
		[GAP_FLOOD] = "An exception came too often to follow, so it was masked for most of that time. Other places that raised it then may be missing.",
		[GAP_MASKED] = "The program masked its exceptions unseen, as generated code can. Until they were unmasked again, nothing could trap.",
		[GAP_BUSY_MXCSR] = "The program sets MXCSR too often to follow. While it had exceptions masked, they could not trap.",
		[GAP_UNWATCHED] = "A 32-bit program ran, or one that lets nobody read its memory, and was not watched.",
		[GAP_OUTLIVED] = "The command has left processes running, and their later exceptions are not reported.",
	};
	char flags[XREGS_TEXT_LEN];

	if (nr < NR_GAPS)
		return run->gaps & BIT(nr) ? gaps[nr] : NULL;

	mxcsr__format_flags(nr == NR_GAPS ? run->missed : run->missed_in_x87, flags);
	if (nr == NR_GAPS)
		scnprintf(text, NOTE_LEN, "The flags show that %s was raised meanwhile.", flags);
	else
		scnprintf(text, NOTE_LEN, "x87 code, such as that for long double, raised %s. x87 is not watched, so the place is unknown.",
			  flags);
	return *flags != '-' ? text :
	       nr == NR_GAPS ? NULL :
			       "x87 code, such as that for long double, is not watched.";
}

static void fprintf_frame(const char *before, const struct trap_frame *frame, FILE *fp)
{
	if (frame->line.file)
		fprintf(fp, "%s%s at %s:%u\n", before, frame->function, frame->line.file,
			frame->line.line);
	else
		fprintf(fp, "%s%s (%s+%#" PRIx64 ")\n", before, frame->function, frame->dso,
			frame->address);
}

void trap_run__fprintf(const struct trap_run *run, FILE *fp)
{
	const struct trap_place *place;
	char text[NOTE_LEN];

	list_for_each_entry(place, &run->places, node) {
		fprintf(fp, "%s, %s", trap_exception_names[place->exception],
			run->gaps ? "at least " : "");
		fprintf(fp, place->count == 1 ? "once" : "%" PRIu64 " times", place->count);
		fprintf_frame(", in ", place->frames, fp);
		if (place->library.function)
			fprintf(fp, "    inside %s (%s):\n", place->library.function,
				place->library.dso);
		fprintf(fp, "    %s   %s\n", place->instruction, place->operands ?: "");
		if (place->is_padding)
			fputs("    Only the upper lanes raised it, which are zero in each operand: they look like padding.\n",
			      fp);
		if (place->met_nan)
			fputs("    It did not make the NaN, but was given it.\n", fp);
		if (trap_place__is_deliberate(place))
			fputs("    That function raises it on purpose.\n", fp);
		for (int i = 1; i < min(place->nr_frames, 1 + MAX_CALLERS); i++)
			fprintf_frame("    called from ", &place->frames[i], fp);
		fputc('\n', fp);
	}

	mxcsr__format_flags(run->watched, text);
	if (list_empty(&run->places))
		fprintf(fp, "Nothing trapped on %s%s.\n", text,
			is_complete(run) ? "" : ", but not all of the run was watched");
	for (int nr = 0; nr < NR_GAPS + 2; nr++) {
		if (get_note(run, nr, text))
			fprintf(fp, "%s\n", get_note(run, nr, text));
	}
}

static void put_frame(FILE *fp, bool comma, int depth, const struct trap_frame *frame)
{
	output_json_key_string(fp, comma, depth, "function", frame->function);
	output_json_key_string(fp, true, depth, "dso", frame->dso);
	output_json_key_format(fp, true, depth, "address", "\"%#" PRIx64 "\"", frame->address);
	output_json_key_nullable(fp, true, depth, "file", frame->line.file);
	output_json_key_format(fp, true, depth, "line", frame->line.file ? "%u" : "null",
			       frame->line.line);
}

static void put_place(FILE *fp, const struct trap_place *place)
{
	output_json_key_string(fp, false, 3, "exception", trap_exception_names[place->exception]);
	output_json_key_format(fp, true, 3, "count", "%" PRIu64, place->count);
	put_frame(fp, true, 3, place->frames);
	output_json_key_nullable(fp, true, 3, "inside", place->library.function);
	output_json_key_string(fp, true, 3, "instruction", place->instruction);
	output_json_key_nullable(fp, true, 3, "operands",
				 place->operands ? skip_spaces(place->operands) : NULL);
	output_json_key_format(fp, true, 3, "padding", place->is_padding ? "true" : "false");

	output_json_key_format(fp, true, 3, "callers", "[");
	for (int i = 1; i < place->nr_frames; i++) {
		output_json_format(fp, i > 1, 4, "{");
		put_frame(fp, false, 5, &place->frames[i]);
		output_json_format(fp, false, 4, "}");
	}
	output_json_format(fp, false, 3, "]");
}

void trap_run__fprintf_json(const struct trap_run *run, FILE *fp)
{
	const struct trap_place *place;
	char text[NOTE_LEN];
	bool comma = false;

	fputc('{', fp);
	output_json_key_format(fp, false, 1, "places", "[");
	list_for_each_entry(place, &run->places, node) {
		output_json_format(fp, place->node.prev != &run->places, 2, "{");
		put_place(fp, place);
		output_json_format(fp, false, 2, "}");
	}
	output_json_format(fp, false, 1, "]");
	output_json_key_format(fp, true, 1, "complete", is_complete(run) ? "true" : "false");

	output_json_key_format(fp, true, 1, "notes", "[");
	for (int nr = 0; nr < NR_GAPS + 2; nr++) {
		if (!get_note(run, nr, text))
			continue;
		output_json_delimiters(fp, comma, 2);
		output_json_string(fp, get_note(run, nr, text));
		comma = true;
	}
	output_json_format(fp, false, 1, "]");
	fputs("\n}\n", fp);
}
