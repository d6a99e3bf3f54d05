/* SPDX-License-Identifier: GPL-2.0 */
/* The source line of an address, and the inlined calls that lead to it. */
#ifndef __PERF_SIMD_SOURCE_H
#define __PERF_SIMD_SOURCE_H

#include <elfutils/libdw.h>

#include "table.h"

struct simd_line {
	/* Without its folder, from simd_text__intern(). NULL if the line is not known. */
	const char *file;
	unsigned int line;
	/* The file is a system header, or belongs to a standard library or a package. */
	bool is_library;
};

struct simd_frame {
	/* As the user writes it, from simd_text__intern(). It may be NULL. */
	const char *function;
	struct simd_line line;
};

#define SIMD_MAX_INLINED	64

/* An index of one file's DWARF. Start with zeros and @dwarf, which may be NULL. */
struct simd_source {
	Dwarf *dwarf;
	struct source_range *units;
	size_t nr_units;
	bool has_units;
	/* The functions of each unit that has been looked at, and the line of each path */
	struct simd_table scopes, paths;
};

void simd_source__exit(struct simd_source *source);
/*
 * Fill in the function and line at @address, and then those of each call that it is
 * inlined into. The last frame is the real function. Return their number, which is at least 1.
 * Finding the functions' names takes time, so that is done only with @with_names.
 */
int simd_source__frames(struct simd_source *source, u64 address,
			struct simd_frame frames[SIMD_MAX_INLINED], bool with_names);
/* The line of the innermost frame at @address that is the user's own, or else of the innermost. */
struct simd_line simd_source__own_line(struct simd_source *source, u64 address);

struct simd_line simd_line__of(const char *path, unsigned int line);
/* The name of a symbol as the user writes it, from simd_text__intern() */
const char *simd_symbol__demangle(const char *symbol);

/* A line that is not known equals no other. */
static inline bool simd_line__equal(struct simd_line a, struct simd_line b)
{
	return a.file && a.file == b.file && a.line == b.line;
}

#endif /* __PERF_SIMD_SOURCE_H */
