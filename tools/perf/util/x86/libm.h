/* SPDX-License-Identifier: GPL-2.0 */
/* Which code is the C library's mathematics, by the names in the program's own files. */
#ifndef __PERF_X86_LIBM_H
#define __PERF_X86_LIBM_H

#include <stdbool.h>

/* Is @name that of libm, libmvec or a compiler's library of the same kind? */
bool x86_libm__is_file(const char *name);
/* Is @symbol a function of <math.h>, <complex.h> or <fenv.h>, or a part or a variant of one? */
bool x86_libm__is_function(const char *symbol);
/* The bits of the floats that such a function takes: 32 for expf, 64 for exp, 80 for expl. */
unsigned int x86_libm__bits(const char *symbol);
/* Is @symbol one that takes a vector of numbers, as those of libmvec do? */
bool x86_libm__is_vector_function(const char *symbol);

#endif /* __PERF_X86_LIBM_H */
