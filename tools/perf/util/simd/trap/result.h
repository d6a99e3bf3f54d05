/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer has found, as data. Text and JSON are two printers of this. */
#ifndef __PERF_SIMD_TRAP_RESULT_H
#define __PERF_SIMD_TRAP_RESULT_H

#include <sys/types.h>
#include <linux/list.h>

#include "../../x86/insn.h"
#include "../operands.h"
#include "../source.h"
#include "exceptions.h"

#define TRAP_MAX_CALLERS	32
#define TRAP_NO_RANK		(-1)

/* One function on a stack. Its texts are from simd_text__intern(). */
struct trap_frame {
	const char *function, *dso;
	struct simd_line line;
	/* As objdump shows it */
	u64 address;
	/* It is in a runtime's interpreter or other machinery, which has no line of the program. */
	bool is_in_runtime;
};

/* One execution of an instruction */
struct trap_execution {
	/* Its length is 0 if the code could not be read. */
	struct x86_insn insn;
	struct simd_operands operands;
	/* The lanes that its mask leaves on, and those that raised the exception */
	u64 active, raised;
};

/* Why an exception has made no new bad number */
enum trap_excuse {
	EXCUSE_NONE,
	/* Only the unused upper lanes of a short vector raised it. */
	EXCUSE_PADDING,
	/* The instruction compared or converted a quiet NaN. */
	EXCUSE_GIVEN_NAN,
	/* nextafter() raises underflow and overflow for a result that is right. */
	EXCUSE_ON_PURPOSE,
};

/* One instruction of a place */
struct trap_instruction {
	struct list_head node;
	u64 count;
	/* The function that has the instruction */
	struct trap_frame innermost;
	/* The library function that the place has called, unless its name is NULL */
	struct trap_frame inside;
	/* Its first trap, or the first that was more than padding */
	struct trap_execution execution;
	enum trap_excuse excuse;
	/* An input was a NaN already. A signalling one stands for a variable that was never set. */
	bool met_nan;
};

/* One chain of calls that has led to a place */
struct trap_path {
	struct list_head node;
	u64 count;
	int nr_callers;
	struct trap_frame callers[];
};

/* One exception at one line of the user's, or at one address if there are no lines */
struct trap_place {
	struct list_head node;
	enum trap_exception exception;
	u64 count;
	struct trap_frame frame;
	/* Of its first trap. The time counts from the start of the run, in nanoseconds. */
	pid_t pid, tid;
	u64 time;
	int rank;
	struct list_head instructions, paths;
	int nr_paths;
};

/* Why exceptions may have been missed */
enum trap_gap {
	GAP_FLOOD,
	GAP_MASKED,
	GAP_BUSY_MXCSR,
	GAP_GENERATED_CODE,
	GAP_UNREAD_CODE,
	GAP_SILENT_INSTRUCTIONS,
	GAP_UNWATCHED,
	GAP_SANDBOX,
	GAP_UNKNOWN_JVM,
	GAP_STOPPED,
	GAP_OUTLIVED,
	GAP_UNFINISHED,
	GAP_NO_MEMORY,
	NR_GAPS
};

/* Why a stack lacks the program's own frames. These are bits. */
enum trap_unknown {
	UNKNOWN_PYTHON	  = 1,
	UNKNOWN_JAVA	  = 2,
	UNKNOWN_GENERATED = 4,
};

struct trap_result {
	/* The exceptions that the user has asked for */
	u32 watched;
	/* In the order of their first traps */
	struct list_head places;
	/* A bit for each gap */
	u32 gaps;
	/* The first file with GAP_UNREAD_CODE, and the first code with GAP_SILENT_INSTRUCTIONS */
	const char *unread_file;
	struct trap_frame silent_code;
	/* Exceptions whose flags were seen to be raised without a trap, in MXCSR and in x87 */
	u32 missed, missed_in_x87;
	/* Exceptions that the program may have unmasked itself, but got no SIGFPE for */
	u32 withheld;
	/* Some process has been watched, for some of its time. */
	bool has_watched;
	/* Some place lacks its names for one of these reasons. */
	u32 unknowns;
};

static inline void trap_result__add_gap(struct trap_result *result, enum trap_gap gap)
{
	result->gaps |= BIT(gap);
}

#endif /* __PERF_SIMD_TRAP_RESULT_H */
