/* SPDX-License-Identifier: GPL-2.0 */
/* The source lines of instructions and loops. */
#ifndef __PERF_SIMD_SOURCE_H
#define __PERF_SIMD_SOURCE_H

#include "code.h"

struct simd_line {
	/* Without its folder, and kept for as long as perf runs. NULL if there is no line. */
	const char *file;
	unsigned int line;
	bool looked_up;
};

struct simd_line simd_line__of(const char *path, unsigned int line);
/* @addr counts as a symbol's does. */
struct simd_line simd_line__at(struct map *map, u64 addr);
/* The line of the loop's own statement, or failing that the first of its body. */
struct simd_line simd_line__of_loop(struct map *map, struct simd_function *function, int loop);
bool simd_line__equal(struct simd_line a, struct simd_line b);
/* Is the arithmetic of @block from the lines that the arithmetic of @loop is from? */
bool simd_block__repeats_loop(struct map *map, struct simd_function *function, u32 block, int loop);
void simd_function__free_lines(struct simd_function *function);

/* A copy of @text that is shared by all who ask for the same, or NULL. */
const char *simd_text__intern(const char *text);

#endif /* __PERF_SIMD_SOURCE_H */
