// SPDX-License-Identifier: GPL-2.0
/* Facts that need be no fault, and what a recording cannot tell. Each is said once. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "../env.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../xregs/state-keys.h"
#include "report.h"

static __printf(2, 3) void note(struct simd_report *report, const char *format, ...)
{
	FILE *fp = simd_report__say(report, KIND_NOTE, 0, NULL, (struct simd_line) {});
	va_list args;

	if (!fp)
		return;

	va_start(args, format);
	vfprintf(fp, format, args);
	va_end(args);
	fclose(fp);
}

/* Padding lanes, libraries and conversions raise flags too, so a flag is no finding. */
static void note_flag(struct simd_report *report, int flag)
{
	const struct simd_change *change = &report->profile->changes[flag];
	FILE *fp = change->to.row ?
			   simd_report__say(report, KIND_NOTE, 0, NULL, (struct simd_line) {}) :
			   NULL;
	char text[XREGS_TEXT_LEN];

	if (!fp)
		return;

	mxcsr__format_flags(1 << flag, text);
	fprintf(fp, "The flag %s was %s ", text,
		report->profile->flags_were_cleared ? "raised" : "first raised");
	simd_change__fprintf(change, fp);
	if (report->profile->flags_were_cleared)
		fputs("\n    The program clears its flags, so that need not be the first time.",
		      fp);
	fclose(fp);
}

static void note_code(struct simd_report *report)
{
	static const char * const causes[NR_SIMD_LACKS] = {
		[LACKS_FILE]	 = "the binary is missing, was rebuilt, or is not for x86",
		[LACKS_JITDUMP]	 = "it was generated at run time.\n"
				   "    Have the runtime write a jitdump (node --perf-prof), record with -k 1,\n"
				   "    and report on the output of perf inject --jit",
		[LACKS_KERNEL]	 = "it is the kernel's, and /proc/kcore was not read",
		[LACKS_BOUNDS]	 = "neither a symbol nor .eh_frame tells where its function is",
		[LACKS_DECODING] = "it has instructions that Zydis does not know, or is damaged",
	};

	for (int lack = LACKS_FILE; lack < NR_SIMD_LACKS; lack++) {
		u64 samples = report->profile->lacks[lack];

		/* A stray sample in a PLT or the like is not worth a line. */
		if (samples && 200 * samples >= report->profile->samples)
			note(report, "The code of %" PRIu64 " samples is unknown: %s.", samples,
			     causes[lack]);
	}
}

static bool was_recorded(const struct simd_report *report, const char *name)
{
	struct xregs_set set;

	return xregs_set__parse(&set, name) &&
	       evlist__has_xregs(report->profile->evsel->evlist, &set);
}

static void note_values(struct simd_report *report)
{
	const struct simd_profile *profile = report->profile;
	u64 memory = 0, opaque = 0;

	if (!was_recorded(report, "xmm")) {
		note(report, "This file has no registers: on a kernel that samples them, perf simd record adds lanes, values and modes.");
		return;
	}

	for (size_t i = 0; i < report->nr_entries; i++) {
		memory += report->entries[i].counts.missed_memory;
		opaque += report->entries[i].work.opaque ? report->entries[i].unknown : 0;
	}
	if (opaque)
		note(report, "The values of %" PRIu64 " samples are unknown: they are in x87, MMX, AMX, bf16 or dot-product code.",
		     opaque);
	if (memory && 20 * memory >= profile->with_registers)
		note(report, "%.0f%% of the samples met an operand in memory. A bad number there is seen only if it reaches a result or a flag.",
		     100.0 * memory / profile->with_registers);
	if (profile->speculated)
		note(report, "%" PRIu64 " samples with NaNs or infinities are not counted: their loop divides in all lanes, and may keep only some.",
		     profile->speculated);
	if (profile->unrelated)
		note(report, "The registers of %" PRIu64 " samples are not their instruction's, as with IBS or in the kernel.",
		     profile->unrelated);
	if (!was_recorded(report, "mxcsr"))
		note(report, "MXCSR was not recorded, so flags and modes are unknown.");
}

void simd_report__add_notes(struct simd_report *report)
{
	const struct simd_profile *profile = report->profile;
	const struct perf_env *env = evsel__env(profile->evsel);

	for (int flag = 0; flag < NR_MXCSR_FLAGS; flag++)
		note_flag(report, flag);

	if (profile->samples < 10 * FEW_SAMPLES)
		note(report, "%" PRIu64 " samples are too few to show what is rare; record for longer, or with a higher -F.",
		     profile->samples);
	else if (profile->with_registers && profile->with_registers < 10 * FEW_SAMPLES)
		note(report, "Only %" PRIu64 " samples have registers, too few to show what is rare; record for longer, or with -F.",
		     profile->with_registers);
	note_code(report);
	note_values(report);
	if (env && env->cpu_desc && strstr(env->cpu_desc, "QEMU TCG"))
		note(report, "QEMU emulated this CPU. Its timer stops only at jumps, so shares are not those of a real CPU.");
}

const char *simd_report__cannot_show(const struct simd_report *report, enum simd_kind kind)
{
	const struct simd_profile *profile = report->profile;
	u64 unknown_masks = 0, blind = 0;

	if (kind == KIND_MODE)
		return profile->has_mxcsr ? NULL : "no sample has MXCSR";
	if (profile->samples < HOT_SAMPLES)
		return "it has too few samples";
	if (2 * profile->lacks[LACKS_NOTHING] < profile->samples - profile->lacks[LACKS_KERNEL] ||
	    !profile->lacks[LACKS_NOTHING])
		return "the code of most samples is unknown";
	if (kind == KIND_SCALAR)
		return NULL;

	if (!profile->with_registers)
		return "no sample has the vector registers of its instruction";

	for (size_t i = 0; i < report->nr_entries; i++) {
		unknown_masks += report->entries[i].counts.unknown_masks;
		blind += report->entries[i].counts.blind;
	}
	if (kind < KIND_MODE)
		return 2 * blind > profile->with_registers ?
		       "the values of most samples are unknown" : NULL;
	if (profile->with_registers < FEW_SAMPLES)
		return "too few samples have registers";
	if (kind == KIND_IDLE_LANES)
		return 10 * unknown_masks > profile->with_registers ? "masks were not recorded" :
								      NULL;
	return profile->has_upper_halves ? NULL : "no sample has the upper halves of the registers";
}
