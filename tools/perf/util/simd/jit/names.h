/* SPDX-License-Identifier: GPL-2.0 */
/* The names of generated functions, as their authors have written them. */
#ifndef __PERF_SIMD_JIT_NAMES_H
#define __PERF_SIMD_JIT_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/*
 * The name of the function that its runtime calls @symbol. @in_dwarf is its name there, or NULL.
 * These two return a text from simd_text__intern().
 */
const char *jit_name__of(const char *symbol, const char *in_dwarf);
const char *jit_name__of_inlined(const char *in_dwarf);

/*
 * Is @symbol a function of the program, and not an interpreter, a stub or a wrapper of the
 * runtime's? @is_in_object says that it is from numba or Julia, and not from a jitdump.
 */
bool jit_symbol__is_of_program(const char *symbol, bool is_in_object);
/* Find the script's path within V8's @symbol. Return its length, or 0 if there is none. */
size_t jit_symbol__script(const char *symbol, const char **path);

#endif /* __PERF_SIMD_JIT_NAMES_H */
