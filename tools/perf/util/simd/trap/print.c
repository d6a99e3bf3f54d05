// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "../../json-output.h"
#include "../../xregs/state-keys.h"
#include "../jit/environment.h"
#include "print.h"

#define UNNAMED_CODE \
	"Some generated code has no name. perf knows that of numba, and unless --no-jit is given, that of Julia, the JVM and node."

#define NOTE_LEN		1024
#define FRAME_LEN		512
/* The text shows this many of a place's instructions and paths, and of a path's callers. */
#define SHOWN_INSTRUCTIONS	4
#define SHOWN_PATHS		4
#define SHOWN_CALLERS		8

/* The notes that follow those of the gaps */
enum {
	NOTE_MISSED = NR_GAPS, NOTE_WITHHELD, NOTE_PYTHON, NOTE_JAVA, NOTE_GENERATED, NOTE_X87,
	NR_NOTES
};

static const char * const exception_names[NR_EXCEPTIONS] = EXCEPTION_NAMES;

static bool is_complete(const struct trap_result *result)
{
	return !result->gaps && !result->missed_in_x87;
}

static const char *format_frame(const struct trap_frame *frame, char text[FRAME_LEN])
{
	/* A long name is cut, as that of a C++ template can fill a screen. */
	if (frame->line.file) {
		scnprintf(text, FRAME_LEN, "%.300s at %s:%u", frame->function, frame->line.file,
			  frame->line.line);
	} else {
		scnprintf(text, FRAME_LEN, "%.300s (%s+%#" PRIx64 ")", frame->function, frame->dso,
			  frame->address);
	}
	return text;
}

static const char *format_gap(const struct trap_result *result, enum trap_gap gap,
			      char text[NOTE_LEN])
{
	static const char * const texts[NR_GAPS] = {
		[GAP_FLOOD] = "An exception came too often to follow, so it was masked for most of that time. Other places that raised it then, or just afterwards, may be missing.",
		[GAP_MASKED] = "The program masked its exceptions unseen. Until they were unmasked again, nothing could trap.",
		[GAP_BUSY_MXCSR] = "The program sets MXCSR too often to follow. While it had exceptions masked, they could not trap.",
		[GAP_GENERATED_CODE] = "The program has generated code, which can mask exceptions unseen. They would then not trap.",
		[GAP_UNWATCHED] = "A 32-bit program ran, or one that lets nobody read its memory, and was not watched.",
		[GAP_SANDBOX] = "A program has a seccomp filter and its own action for SIGFPE or SIGTRAP. Watching it could have killed it, so it was not watched from then on.",
		[GAP_UNKNOWN_JVM] = "This JVM lacks a symbol that the tracer needs, so it masks the exceptions in Java code. Most of them are missed.",
		[GAP_STOPPED] = "The program was stopped at its first bad number, and not watched from there on.",
		[GAP_OUTLIVED] = "The command has left processes running, and their later exceptions are not reported.",
		[GAP_UNFINISHED] = "The command had not ended when this was written.",
		[GAP_NO_MEMORY] = "perf ran out of memory, and could not keep all places.",
	};
	char frame[FRAME_LEN];

	if (gap == GAP_UNREAD_CODE) {
		scnprintf(text, NOTE_LEN, "Some code of %.500s may mask exceptions unseen. It could not be read, or no symbol or unwind table gives its bounds.",
			  result->unread_file);
		return text;
	}
	if (gap == GAP_SILENT_INSTRUCTIONS) {
		scnprintf(text, NOTE_LEN, "Instructions that raise no exceptions, such as rsqrt, rcp and those with {sae}, ran too often to check. They then ran unwatched, first in %s.",
			  format_frame(&result->silent_code, frame));
		return text;
	}
	return texts[gap];
}

/* Return the note @nr, or NULL if the run gives no reason for it. */
static const char *format_note(const struct trap_result *result, int nr, char text[NOTE_LEN])
{
	char flags[XREGS_TEXT_LEN];

	if (nr < NR_GAPS)
		return result->gaps & BIT(nr) ? format_gap(result, nr, text) : NULL;

	if (nr == NOTE_MISSED && result->missed) {
		mxcsr__format_flags(result->missed, flags);
		scnprintf(text, NOTE_LEN, "The flags show that %s was raised meanwhile.", flags);
		return text;
	}
	if (nr == NOTE_WITHHELD && result->withheld) {
		mxcsr__format_flags(result->withheld, flags);
		scnprintf(text, NOTE_LEN, "It is not certain whether the program had unmasked %s itself, so it was sent no SIGFPE.",
			  flags);
		return text;
	}
	if (nr == NOTE_PYTHON && (result->unknowns & UNKNOWN_PYTHON))
		return "Only CPython 3.11 to 3.14 with a GIL can be read, so the places are in C.";
	if (nr == NOTE_JAVA && (result->unknowns & UNKNOWN_JAVA))
		return jit_environment__refusals(JIT_JAVA) ?: JIT_UNSEEN_JVM;
	if (nr == NOTE_GENERATED && (result->unknowns & UNKNOWN_GENERATED))
		return jit_environment__refusals(JIT_NODE) ?: UNNAMED_CODE;
	if (nr == NOTE_X87 && result->missed_in_x87) {
		mxcsr__format_flags(result->missed_in_x87, flags);
		scnprintf(text, NOTE_LEN, "x87 code, such as that for long double, raised %s. x87 is not watched, so the place is unknown.",
			  flags);
		return text;
	}
	return nr == NOTE_X87 ? "x87 code, such as that for long double, is not watched." : NULL;
}

/* The instruction that stands for a place: the first that has made a bad number, if any has. */
static const struct trap_instruction *main_instruction(const struct trap_place *place)
{
	const struct trap_instruction *instruction;

	list_for_each_entry(instruction, &place->instructions, node) {
		if (instruction->excuse == EXCUSE_NONE)
			return instruction;
	}
	return list_first_entry(&place->instructions, struct trap_instruction, node);
}

/*
 * A runtime tests a few NaNs as it starts, which must not hide where the program makes one.
 * So the places that have an excuse come after all others.
 */
#define for_each_place(result, place)							\
	for (int excused__ = 0; excused__ < 2; excused__++)				\
		list_for_each_entry(place, &(result)->places, node)			\
			if ((main_instruction(place)->excuse != EXCUSE_NONE) == excused__)

static const char *format_instruction(const struct trap_instruction *instruction,
				      char text[X86_INSN_TEXT_LEN])
{
	const struct x86_insn *insn = &instruction->execution.insn;

	if (!insn->length)
		return "unknown";
	/* The breakpoint at the start of feraiseexcept() is on whatever instruction comes first. */
	if (!insn->vector.width)
		return "feraiseexcept()";
	return x86_insn__format(insn, text);
}

static void fprintf_operands(const struct trap_execution *execution, FILE *fp)
{
	u64 marked = execution->operands.use.lanes > 1 ? execution->raised : 0;

	for (int i = 0; i < X86_MAX_INPUTS; i++)
		simd_operands__fprintf(&execution->operands, i, execution->active, marked, fp);
}

static void fprintf_count(u64 count, FILE *fp)
{
	if (count == 1)
		fputs("once", fp);
	else
		fprintf(fp, "%" PRIu64 " times", count);
}

static void fprintf_instruction(const struct trap_instruction *instruction, bool with_count,
				FILE *fp)
{
	char text[X86_INSN_TEXT_LEN];

	if (instruction->inside.function) {
		fprintf(fp, "    inside %.300s (%s):\n", instruction->inside.function,
			instruction->inside.dso);
	}
	fprintf(fp, "    %s", format_instruction(instruction, text));
	if (instruction->execution.operands.use.width)
		fputs("   ", fp);
	fprintf_operands(&instruction->execution, fp);
	if (with_count) {
		fputs("    (", fp);
		fprintf_count(instruction->count, fp);
		fputc(')', fp);
	}
	fputc('\n', fp);

	if (instruction->excuse == EXCUSE_PADDING)
		fputs("    Only the upper lanes raised it, which are zero in each operand: they look like padding.\n",
		      fp);
	if (instruction->met_nan)
		fputs("    It did not make the NaN, but was given it.\n", fp);
	if (instruction->excuse == EXCUSE_ON_PURPOSE)
		fputs("    That function raises it on purpose.\n", fp);
}

static void fprintf_instructions(const struct trap_place *place, FILE *fp)
{
	const struct trap_instruction *first = main_instruction(place), *other;
	bool has_others = !list_is_singular(&place->instructions);
	int nr = 1;

	fprintf_instruction(first, has_others, fp);
	list_for_each_entry(other, &place->instructions, node) {
		if (other != first && nr++ < SHOWN_INSTRUCTIONS)
			fprintf_instruction(other, true, fp);
	}
	if (nr > SHOWN_INSTRUCTIONS)
		fprintf(fp, "    and %d more instructions\n", nr - SHOWN_INSTRUCTIONS);
}

static void fprintf_paths(const struct trap_place *place, FILE *fp)
{
	bool has_others = place->nr_paths > 1;
	const struct trap_path *path;
	u64 left = place->count;
	char text[FRAME_LEN];
	int nr = 0;

	list_for_each_entry(path, &place->paths, node) {
		if (nr++ == SHOWN_PATHS)
			break;

		for (int i = 0; i < min(path->nr_callers, SHOWN_CALLERS); i++) {
			fprintf(fp, "    %scalled from %s", has_others && i ? "    " : "",
				format_frame(&path->callers[i], text));
			if (has_others && !i) {
				fputs(", ", fp);
				fprintf_count(path->count, fp);
			}
			fputc('\n', fp);
		}
		if (path->nr_callers)
			left -= path->count;
	}
	if (has_others && left) {
		fputs("    called in other ways, ", fp);
		fprintf_count(left, fp);
		fputc('\n', fp);
	}
}

void trap_result__fprintf(const struct trap_result *result, FILE *fp)
{
	const struct trap_place *place;
	char text[NOTE_LEN];

	for_each_place(result, place) {
		fprintf(fp, "%s, %s", exception_names[place->exception],
			result->gaps & ~BIT(GAP_UNFINISHED) ? "at least " : "");
		fprintf_count(place->count, fp);
		fprintf(fp, ", in %s", format_frame(&place->frame, text));
		if (place->rank != TRAP_NO_RANK)
			fprintf(fp, ", in rank %d", place->rank);
		fputc('\n', fp);
		fprintf_instructions(place, fp);
		if (place->frame.is_in_runtime)
			fputs("    That is the runtime's interpreter or other code of its own, which has no line of your program.\n",
			      fp);
		fprintf_paths(place, fp);
		fputc('\n', fp);
	}

	if (list_empty(&result->places)) {
		mxcsr__format_flags(result->watched, text);
		fprintf(fp, "Nothing trapped on %s%s.\n", text,
			is_complete(result) ? "" : ", but not all of the run was watched");
		fputs("A NaN or an infinity that comes from constants or from input raises nothing.\n",
		      fp);
	}
	for (int nr = 0; nr < NR_NOTES; nr++) {
		const char *note = format_note(result, nr, text);

		if (note)
			fprintf(fp, "%s\n", note);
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

static void put_instruction(FILE *fp, int depth, const struct trap_instruction *instruction)
{
	char text[X86_INSN_TEXT_LEN], *operands = NULL;
	size_t size;
	FILE *memory = open_memstream(&operands, &size);

	if (memory) {
		fprintf_operands(&instruction->execution, memory);
		fclose(memory);
	}
	output_json_key_nullable(fp, true, depth, "inside", instruction->inside.function);
	output_json_key_string(fp, true, depth, "instruction",
			       format_instruction(instruction, text));
	output_json_key_nullable(fp, true, depth, "operands",
				 operands && *operands ? skip_spaces(operands) : NULL);
	output_json_key_format(fp, true, depth, "padding", "%s",
			       instruction->excuse == EXCUSE_PADDING ? "true" : "false");
	free(operands);
}

static void put_callers(FILE *fp, int depth, const struct trap_path *path)
{
	output_json_key_format(fp, true, depth, "callers", "[");
	for (int i = 0; path && i < path->nr_callers; i++) {
		output_json_format(fp, i, depth + 1, "{");
		put_frame(fp, false, depth + 2, &path->callers[i]);
		output_json_format(fp, false, depth + 1, "}");
	}
	output_json_format(fp, false, depth, "]");
}

static void put_lists(FILE *fp, const struct trap_place *place)
{
	const struct trap_instruction *instruction;
	const struct trap_path *path;

	output_json_key_format(fp, true, 3, "instructions", "[");
	list_for_each_entry(instruction, &place->instructions, node) {
		output_json_format(fp, instruction->node.prev != &place->instructions, 4, "{");
		output_json_key_format(fp, false, 5, "count", "%" PRIu64, instruction->count);
		output_json_key_string(fp, true, 5, "dso", instruction->innermost.dso);
		output_json_key_format(fp, true, 5, "address", "\"%#" PRIx64 "\"",
				       instruction->innermost.address);
		put_instruction(fp, 5, instruction);
		output_json_format(fp, false, 4, "}");
	}
	output_json_format(fp, false, 3, "]");

	output_json_key_format(fp, true, 3, "paths", "[");
	list_for_each_entry(path, &place->paths, node) {
		output_json_format(fp, path->node.prev != &place->paths, 4, "{");
		output_json_key_format(fp, false, 5, "count", "%" PRIu64, path->count);
		put_callers(fp, 5, path);
		output_json_format(fp, false, 4, "}");
	}
	output_json_format(fp, false, 3, "]");
}

static void put_place(FILE *fp, const struct trap_place *place)
{
	u64 microseconds = place->time / NSEC_PER_USEC;

	output_json_key_string(fp, false, 3, "exception", exception_names[place->exception]);
	output_json_key_format(fp, true, 3, "count", "%" PRIu64, place->count);
	put_frame(fp, true, 3, &place->frame);
	output_json_key_format(fp, true, 3, "in_runtime", "%s",
			       place->frame.is_in_runtime ? "true" : "false");
	put_instruction(fp, 3, main_instruction(place));
	put_callers(fp, 3, list_first_entry_or_null(&place->paths, struct trap_path, node));

	output_json_key_format(fp, true, 3, "pid", "%d", place->pid);
	output_json_key_format(fp, true, 3, "tid", "%d", place->tid);
	/* The decimal point of %f would depend on the locale. */
	output_json_key_format(fp, true, 3, "time", "%" PRIu64 ".%06" PRIu64,
			       microseconds / USEC_PER_SEC, microseconds % USEC_PER_SEC);
	output_json_key_format(fp, true, 3, "rank", place->rank == TRAP_NO_RANK ? "null" : "%d",
			       place->rank);
	put_lists(fp, place);
}

void trap_result__fprintf_json(const struct trap_result *result, FILE *fp)
{
	const struct trap_place *place;
	char text[NOTE_LEN];
	bool comma = false;

	fputc('{', fp);
	output_json_key_format(fp, false, 1, "places", "[");
	for_each_place(result, place) {
		output_json_format(fp, comma, 2, "{");
		put_place(fp, place);
		output_json_format(fp, false, 2, "}");
		comma = true;
	}
	output_json_format(fp, false, 1, "]");
	output_json_key_format(fp, true, 1, "complete", "%s",
			       is_complete(result) ? "true" : "false");

	output_json_key_format(fp, true, 1, "notes", "[");
	comma = false;
	for (int nr = 0; nr < NR_NOTES; nr++) {
		const char *note = format_note(result, nr, text);

		if (note) {
			output_json_delimiters(fp, comma, 2);
			output_json_string(fp, note);
			comma = true;
		}
	}
	output_json_format(fp, false, 1, "]");
	fputs("\n}\n", fp);
}
