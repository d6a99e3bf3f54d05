/* SPDX-License-Identifier: GPL-2.0 */
/* A program or library that a traced process has mapped. All processes share what is known. */
#ifndef __PERF_SIMD_TRAP_FILE_H
#define __PERF_SIMD_TRAP_FILE_H

#include <sys/stat.h>

#include "../../x86/image.h"
#include "../source.h"

/* An instruction that gets a breakpoint */
struct trap_watch {
	u64 address;
	/* The start of its function */
	u64 function;
	enum trap_watch_kind {
		WATCH_MXCSR,
		/* The same, in a function that only changes flags or the rounding */
		WATCH_FLAGS,
		/* The same, in feenableexcept() or fedisableexcept() */
		WATCH_MASKS,
		/* It can make a NaN without raising an exception. */
		WATCH_SILENT,
		/* The first instruction of feraiseexcept(), which may raise its flags in x87 */
		WATCH_RAISE,
	} kind;
};

struct trap_file {
	struct stat identity;
	/* The file had only just been written, so another one could still get the same times. */
	bool is_fresh;
	/* The name is the last part of the path. Both are from simd_text__intern(). */
	const char *path, *name;
	struct x86_image image;
	bool is_libm;

	/* In the order of their addresses */
	struct trap_watch *watches;
	size_t nr_watches;
	/* Some of its code may use MXCSR, and could not be given a breakpoint. */
	bool has_unread_code;

	/* These are filled at the first trap. */
	struct simd_source source;
	struct simd_table points;
	enum { NODE_UNKNOWN, NODE_ABSENT, NODE_PRESENT } node;
};

/*
 * Get the file that the kernel's @link in /proc leads to, and that the process knows by @path.
 * Return NULL if that is no ELF file, or cannot be read.
 */
struct trap_file *trap_file__get(const char *link, const char *path);
const struct trap_watch *trap_file__watch_at(const struct trap_file *file, u64 address);
/* Is @symbol the C library's function @name, or one of the library's own aliases of it? */
bool trap_symbol__is(const char *symbol, const char *name);

#endif /* __PERF_SIMD_TRAP_FILE_H */
