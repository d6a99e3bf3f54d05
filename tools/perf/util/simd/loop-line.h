/* SPDX-License-Identifier: GPL-2.0 */
/* The source line of a loop. */
#ifndef __PERF_SIMD_LOOP_LINE_H
#define __PERF_SIMD_LOOP_LINE_H

#include "function.h"

/*
 * The line of the loop's own statement, or failing that the first of its body. If the loop
 * is a library's, this is the line of the user's code that it is inlined into.
 */
struct simd_line simd_loop__line(struct simd_function *function, int loop);
/* The library's line in that case. Otherwise its file is NULL. */
struct simd_line simd_loop__library_line(struct simd_function *function, int loop);
/* Is the arithmetic of @block from the lines that the arithmetic of @loop is from? */
bool simd_block__repeats_loop(struct simd_function *function, u32 block, int loop);

#endif /* __PERF_SIMD_LOOP_LINE_H */
