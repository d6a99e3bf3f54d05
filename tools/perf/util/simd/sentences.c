// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <linux/kernel.h>

#include "../debug.h"
#include "../dso.h"
#include "../time-utils.h"
#include "../xregs/state-keys.h"
#include "advice.h"
#include "sentences.h"

/* A finding on bad numbers names at most so many functions. */
#define MAX_NAMED	3

#define say(writer, ...)	fprintf((writer)->fp, __VA_ARGS__)

/* Go on in a new line. */
static __printf(2, 3) void say_below(const struct simd_writer *writer, const char *format, ...)
{
	va_list args;

	fputs(writer->next_line, writer->fp);
	va_start(args, format);
	vfprintf(writer->fp, format, args);
	va_end(args);
}

const char *simd_number__format(u64 number, char text[SIMD_NUMBER_LEN])
{
	char *at = text + SIMD_NUMBER_LEN;

	*--at = '\0';
	for (int digits = 0; number || !digits; digits++, number /= 10) {
		if (digits && digits % 3 == 0)
			*--at = ',';
		*--at = '0' + number % 10;
	}
	return at;
}

void simd_name__fprintf(const char *name, FILE *fp)
{
	const char *at = strrchr(name, ')');
	int depth = 0;

	/* Behind the parameters there may be "const" or the like, but no more of the name. */
	if (verbose > 0 || !at || strpbrk(at, ":.>")) {
		fputs(name, fp);
		return;
	}

	do {
		depth += (*at == ')') - (*at == '(');
	} while (depth && at-- > name);
	fprintf(fp, "%.*s", (int)(at > name ? (size_t)(at - name) : strlen(name)), name);
}

static void say_function(const struct simd_writer *writer, const struct simd_entry *entry)
{
	const struct simd_function *function = entry->row->function;

	if (function && function->has_symbol)
		simd_name__fprintf(entry->name, writer->fp);
	else if (function && function->code.size)
		say(writer, "%s+%s", entry->file, entry->name);
	else
		say(writer, "%s", entry->file);
}

static void say_line(const struct simd_writer *writer, const struct simd_entry *entry,
		     struct simd_line line, u64 address)
{
	if (line.file)
		say(writer, "%s:%u", line.file, line.line);
	else
		say(writer, "%s+%#" PRIx64, entry->file, address);
}

static void say_loop(const struct simd_writer *writer, const struct simd_entry *entry,
		     const struct simd_part *part)
{
	say_line(writer, entry, part->line, part->address);
	if (part->library_line.file)
		say(writer, " (in %s:%u)", part->library_line.file, part->library_line.line);
}

static void say_moment(const struct simd_writer *writer, const struct simd_moment *moment)
{
	const struct simd_function *function = moment->spot.function;
	const char *file = function ? dso__short_name(function->binary->dso) : "[unknown]";
	char time[32];

	if (function && function->has_symbol) {
		simd_name__fprintf(function->name, writer->fp);
		say(writer, "+%#" PRIx64 " (%s)", moment->spot.address - function->code.address,
		    file);
	} else {
		say(writer, "%s+%#" PRIx64, file, moment->spot.address);
	}

	/* A recording may have no timestamps. */
	if (moment->time && moment->time != ~0ULL) {
		timestamp__scnprintf_usec(moment->time, time, sizeof(time));
		say(writer, " at %s", time);
	}
}

static void say_change(const struct simd_writer *writer, const struct simd_change *change)
{
	say(writer, "in thread %d,", change->to.tid);
	if (change->from.is_set) {
		say_below(writer, "after ");
		say_moment(writer, &change->from);
		say(writer, " and before ");
	} else if (change->may_be_inherited) {
		say_below(writer, "or in the one that started it, before its first sample, ");
	} else {
		say_below(writer, "before its first sample, ");
	}
	say_moment(writer, &change->to);
	say(writer, ".");
}

static void say_class(const struct simd_writer *writer, const struct simd_finding *finding,
		      enum float_class class, const char *plural)
{
	unsigned int named = 0;

	say(writer, "%s were first met in ", plural);
	say_moment(writer, &writer->report->profile->first[class]);
	if (finding->line.file)
		say(writer, ", near %s:%u", finding->line.file, finding->line.line);
	say(writer, ",");

	say_below(writer, "and are");
	simd_report__for_each_entry(writer->report, entry) {
		if (entry->counts.classes[class] && named++ < MAX_NAMED) {
			say(writer, "%s in %" PRIu64 " of the %" PRIu64 " samples of ",
			    named > 1 ? "," : "", entry->counts.classes[class],
			    entry->counts.samples);
			say_function(writer, entry);
		}
	}
	say(writer, "%s.", named > MAX_NAMED ? ", and in others" : "");
	say_below(writer, "To see the instruction where they begin, run: perf simd trap%s -- COMMAND",
		  class == FLOAT_SUBNORMAL ? " --on underflow,denormal" : "");
}

static void say_hidden_subnormals(const struct simd_writer *writer,
				  const struct simd_finding *finding)
{
	say(writer, "Subnormals are likely in ");
	say_function(writer, finding->entry);
	say(writer, ", in the loop at ");
	say_loop(writer, finding->entry, finding->part);
	say(writer, ": the flag denormal");
	say_below(writer, "first shows there, and the loop has operands in memory, which a sample lacks.");
	say_below(writer, "To be sure, run: perf simd trap --on denormal -- COMMAND");
}

static void say_mode(const struct simd_writer *writer)
{
	const struct simd_change *change = &writer->report->profile->modes.mode;
	char text[XREGS_TEXT_LEN];

	mxcsr__format_mode(change->mxcsr, text);
	say(writer, "The mode first became %s ", text);
	say_change(writer, change);
	if (change->mxcsr & MXCSR_FTZ)
		say_below(writer, "If that is not meant, look for a program or library that was linked with -ffast-math.");
}

static void say_dirty_upper(const struct simd_writer *writer, const struct simd_entry *entry)
{
	say_function(writer, entry);
	say(writer, " runs SSE code under dirty upper halves in %.3g%% of its samples;",
	    simd_percent(entry->counts.dirty, entry->counts.samples));
	say_below(writer, "some AVX code before it lacks a vzeroupper.");
}

static void say_idle_lanes(const struct simd_writer *writer, const struct simd_finding *finding)
{
	const struct simd_part *part = finding->part;

	say_function(writer, finding->entry);
	say(writer, " has only %.0f%% of its lanes active", simd_counts__lanes(&part->counts));
	if (part->kind == PART_LOOP &&
	    simd_percent(part->weight.period, finding->entry->row->weight.period) < 90) {
		say(writer, " in the loop at ");
		say_loop(writer, finding->entry, part);
	}
	say(writer, ".");
	say_below(writer, "Masks turn the others off; perf annotate shows at which instructions.");
}

/* As in "scale has 99% of the time in a scalar f64 loop at why.c:19, of 2,048 elements." */
static void say_headline(const struct simd_writer *writer, const struct simd_finding *finding)
{
	const struct simd_part *part = finding->part;
	char width[SIMD_WORD_LEN], type[SIMD_WORD_LEN], number[SIMD_NUMBER_LEN];

	say_function(writer, finding->entry);
	say(writer, " has %.0f%% of the time in ",
	    simd_report__share(writer->report, finding->period));
	if (part->cause == CAUSE_REMAINDER) {
		say(writer, "the scalar remainder of the vector loop at ");
	} else if (part->work.element.kind && part->work.width != X86_WIDTH_UNKNOWN) {
		say(writer, "a %s%s %s loop at ", simd_width__name(part->work.width, width),
		    simd_work__is_vector(&part->work) ? "-bit" : "",
		    simd_element__name(part->work.element, type));
	} else {
		say(writer, "a loop at ");
	}

	say_loop(writer, finding->entry, part);
	if (part->facts.measures.elements > 1)
		say(writer, ", of %s elements",
		    simd_number__format(part->facts.measures.elements, number));
	say(writer, ".");
}

static void say_stride(const struct simd_writer *writer, const struct simd_measures *measures)
{
	char number[SIMD_NUMBER_LEN];

	if (!measures->stride) {
		say_below(writer, "Its stride is known only at run time, and its vector copy does not run.");
		return;
	}

	say_below(writer, "Its elements are %s bytes apart, so %s.",
		  simd_number__format(measures->stride, number),
		  measures->sparse_arrays ? "each takes a cache line of its own" :
					    "one load cannot get several");
}

static void say_cause(const struct simd_writer *writer, const struct simd_part *part)
{
	static const char * const reasons[NR_CAUSES] = {
		[CAUSE_ORDERED_SUM] = "It adds floats in their order, so each addition waits for the last.",
		[CAUSE_RECURRENCE] = "Each element needs the result of the one before it.",
		[CAUSE_CALL] = "It calls a function for each element.",
		[CAUSE_OVERLAP] = "It has a vector copy, which does not run: the compiler's check says that its arrays may overlap.",
		[CAUSE_REMAINDER] = "Its runs are short, or no multiple of what one round of vectors does.",
		[CAUSE_INDIRECT] = "It reaches its elements through indices or pointers that it loads.",
		[CAUSE_BRANCH] = "It branches for each element.",
		[CAUSE_X87] = "It computes with x87, which has no vectors.",
	};

	if (part->cause == CAUSE_STRIDE) {
		say_stride(writer, &part->facts.measures);
	} else if (part->cause == CAUSE_CALL && part->libm_period > part->weight.period) {
		say_below(writer, "Most of that is in libm, whose %s takes one number at a time.",
			  part->facts.libm_callee);
	} else if (part->cause == CAUSE_CALL && part->facts.libm_callee) {
		say_below(writer, "It has a call of %s, which takes one number at a time.",
			  part->facts.libm_callee);
	} else if (part->cause) {
		say_below(writer, "%s", reasons[part->cause]);
	}
}

static void say_division(const struct simd_writer *writer, const struct simd_part *part)
{
	const char *what = "Divisions and roots";

	if (!part->facts.has_root)
		what = "Divisions";
	else if (!part->facts.has_division)
		what = "Roots";

	say_below(writer, "%s take %.0f%% of that%s.", what,
		  simd_percent(part->facts.dividing, part->weight.period),
		  part->facts.has_fixed_divisor ? ", and the divisor never changes" : "");
}

static void say_gather(const struct simd_writer *writer, const struct simd_part *part)
{
	const struct simd_counts *counts = &part->counts;

	say_below(writer, "Gathers or scatters take %.0f%% of that.",
		  simd_percent(part->facts.gathering, part->weight.period));
	if (counts->gathers < HOT_SAMPLES)
		return;

	say(writer, " One touches %.2g cache lines",
	    (double)counts->gather_lines / counts->gathers);
	if (simd_counts__gathers_neighbours(counts))
		say(writer, ", and its indices are neighbours");
	say(writer, ".");
}

static void say_short_runs(const struct simd_writer *writer, const struct simd_finding *finding)
{
	const struct simd_short_runs *runs = &finding->entry->short_runs;

	say_function(writer, finding->entry);
	say(writer, " has %.0f%% of the time before and behind the vector loop at ",
	    simd_report__share(writer->report, finding->period));
	say_line(writer, finding->entry, runs->line, runs->address);
	say(writer, ".");
	say_below(writer,
		  "Its runs have %" PRIu64 " elements, and one round of its vectors does %u.",
		  runs->elements, runs->per_round);
}

static void say_many_loops(const struct simd_writer *writer, const struct simd_finding *finding)
{
	say(writer, "%" PRIu64 " small scalar loops have %.0f%% of the time together, most of all in ",
	    finding->nr_loops, simd_report__share(writer->report, finding->period));
	say_function(writer, finding->entry);
	say(writer, ".");
}

static void say_slow_loop(const struct simd_writer *writer, const struct simd_finding *finding)
{
	const struct simd_part *part = finding->part;
	enum simd_kind kind = finding->kind;

	if (kind == KIND_SHORT)
		say_short_runs(writer, finding);
	else if (!part)
		say_many_loops(writer, finding);
	else
		say_headline(writer, finding);

	if (part && (kind == KIND_SCALAR || kind == KIND_SCALAR_INT))
		say_cause(writer, part);
	else if (kind == KIND_STRIDE)
		say_stride(writer, &part->facts.measures);
	else if (kind == KIND_MISALIGNED)
		say_below(writer, "Its data is in the cache, but %u%% of its accesses cross a cache line.",
			  part->facts.measures.crossing);
	else if (kind == KIND_CHAIN)
		say_below(writer, "It has one sum, so each addition waits for the last.");
	else if (kind == KIND_DIVIDE)
		say_division(writer, part);
	else if (kind == KIND_GATHER)
		say_gather(writer, part);

	say_below(writer, "%s", simd_finding__advice(finding));
}

void simd_writer__finding(const struct simd_writer *writer, const struct simd_finding *finding)
{
	if (finding->kind == KIND_NAN)
		say_class(writer, finding, FLOAT_NAN, "NaNs");
	else if (finding->kind == KIND_INF)
		say_class(writer, finding, FLOAT_INF, "Infinities");
	else if (finding->kind == KIND_SUBNORMAL && !finding->part)
		say_class(writer, finding, FLOAT_SUBNORMAL, "Subnormals");
	else if (finding->kind == KIND_SUBNORMAL)
		say_hidden_subnormals(writer, finding);
	else if (finding->kind == KIND_MODE)
		say_mode(writer);
	else if (finding->kind == KIND_DIRTY_UPPER)
		say_dirty_upper(writer, finding->entry);
	else if (finding->kind == KIND_IDLE_LANES)
		say_idle_lanes(writer, finding);
	else
		say_slow_loop(writer, finding);
}

static void say_flag(const struct simd_writer *writer, int flag)
{
	const struct simd_modes *modes = &writer->report->profile->modes;
	char text[XREGS_TEXT_LEN];

	mxcsr__format_flags(1 << flag, text);
	say(writer, "The flag %s was %s ", text,
	    modes->flags_were_cleared ? "raised" : "first raised");
	say_change(writer, &modes->flags[flag]);
	if (modes->flags_were_cleared)
		say_below(writer, "The program clears its flags, so that need not be the first time.");
}

static void say_unknown_code(const struct simd_writer *writer, const struct simd_note *note)
{
	static const char * const reasons[NR_SIMD_LACKS] = {
		[LACKS_FILE]	 = "the binary is missing, was rebuilt, or is not for x86",
		[LACKS_JITDUMP]	 = "it was generated at run time",
		[LACKS_KERNEL]	 = "it is the kernel's, and /proc/kcore was not read",
		[LACKS_BOUNDS]	 = "neither a symbol nor .eh_frame tells where its function is",
		[LACKS_ROOM]	 = "its function is too large, at over 1 MiB",
		[LACKS_BYTES]	 = "its function's bytes in the file are all zeros",
		[LACKS_DECODING] = "it has instructions that Zydis does not know, or is damaged",
	};

	say(writer, "The code of %" PRIu64 " samples is unknown: %s.", note->number,
	    reasons[note->lack]);
	if (note->lack == LACKS_JITDUMP) {
		say_below(writer, "perf simd record keeps the code of numba, Julia, the JVM and node, if it starts them.");
		say_below(writer, "It leaves a JVM or node alone where asking could do harm. 'perf help simd' lists those cases.");
		say_below(writer, "Have another runtime write a jitdump, record with -k 1, and report on the output of perf inject --jit.");
	}
}

void simd_writer__note(const struct simd_writer *writer, const struct simd_note *note)
{
	switch (note->kind) {
	case NOTE_FLAG:
		say_flag(writer, note->number);
		break;
	case NOTE_ESTIMATE:
		say(writer, "The loop at ");
		say_loop(writer, note->entry, note->part);
		say(writer, " uses %s, an estimate whose results differ between CPU vendors.",
		    note->part->facts.estimate == X86_ESTIMATES_ROOT ? "rsqrt" : "rcp");
		break;
	case NOTE_FEW_SAMPLES:
		say(writer, "%" PRIu64 " samples are too few to show what is rare; record for longer, or with a higher -F.",
		    note->number);
		break;
	case NOTE_FEW_VECTORS:
		say(writer, "Only %" PRIu64 " samples have registers, too few to show what is rare; record for longer, or with -F.",
		    note->number);
		break;
	case NOTE_UNKNOWN_CODE:
		say_unknown_code(writer, note);
		break;
	case NOTE_OPAQUE:
		say(writer, "The values of %" PRIu64 " samples are unknown: they are in x87, MMX, AMX, bf16 or dot-product code.",
		    note->number);
		break;
	case NOTE_MEMORY:
		say(writer, "%.0f%% of the samples met an operand in memory. A bad number there is seen only if it reaches a result or a flag.",
		    simd_percent(note->number, writer->report->profile->with_vectors));
		break;
	case NOTE_SPECULATED:
		say(writer, "%" PRIu64 " samples with NaNs or infinities are not counted: their loop divides in all lanes, and may keep only some.",
		    note->number);
		break;
	case NOTE_UNRELATED:
		say(writer, "The registers of %" PRIu64 " samples are not their instruction's, as with IBS or in the kernel.",
		    note->number);
		break;
	case NOTE_NO_GPRS:
		say(writer, "No sample has usable general registers, so the lengths of loops are unknown. perf simd record adds them.");
		break;
	case NOTE_NO_VECTORS:
		say(writer, "This file has no vector registers: on a kernel that samples them, perf simd record adds lanes, values and modes.");
		break;
	case NOTE_NO_MXCSR:
		say(writer, "MXCSR was not recorded, so flags and modes are unknown.");
		break;
	case NOTE_EMULATED:
	default:
		say(writer, "QEMU emulated this CPU. Its timer stops only at jumps, so shares are not those of a real CPU.");
		break;
	}
}
