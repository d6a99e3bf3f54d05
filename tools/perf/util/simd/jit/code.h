/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that a runtime has generated, and the search for one by its address. */
#ifndef __PERF_SIMD_JIT_CODE_H
#define __PERF_SIMD_JIT_CODE_H

#include "../../x86/image.h"
#include "../source.h"

/* An ELF object that a runtime has made in its memory, with the DWARF of its functions */
struct jit_object {
	struct jit_object *next;
	struct x86_image image;
	struct simd_source source;
	u8 bytes[];
};

/* From @offset in a function on, the code belongs to this line. */
struct jit_line {
	u32 offset;
	struct simd_line line;
};

struct jit_code {
	struct jit_code *next;
	u64 start, size;
	/* When the runtime told of it, by CLOCK_MONOTONIC. It may have run a little earlier. */
	u64 time;
	/* As the runtime writes it, from simd_text__intern() */
	const char *symbol;
	const u8 *bytes;
	/* Code from a debugger's list has an object, and that from a jitdump may have lines. */
	struct jit_object *object;
	struct jit_line *lines;
	size_t nr_lines;
	/* Its ELF file in the build-ID cache, or NULL until jit_code__cache() is called */
	struct jit_file *file;
};

/* All the code that one process has had. An index that is all zeros is empty. */
struct jit_index {
	struct jit_code *codes;
	struct jit_object *objects;
	/* For each page, the list of the code that has been in it */
	struct simd_table pages;
};

/* Add a function with a copy of its @bytes. Return NULL if it is too large, or memory is short. */
struct jit_code *jit_index__add(struct jit_index *index, const char *symbol, u64 start,
				const u8 *bytes, u64 size, u64 time);
/* The code that was at @address at @time, or NULL. */
struct jit_code *jit_index__find(const struct jit_index *index, u64 address, u64 time);
void jit_index__exit(struct jit_index *index);

/* As simd_source__frames(). A jitdump tells nothing of inlining, so its code has one frame. */
int jit_code__frames(const struct jit_code *code, u64 address,
		     struct simd_frame frames[SIMD_MAX_INLINED]);
/* The line at @address that is the user's own, as for simd_source__own_line() */
struct simd_line jit_code__own_line(const struct jit_code *code, u64 address);

#endif /* __PERF_SIMD_JIT_CODE_H */
