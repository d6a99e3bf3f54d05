/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel has one hot loop, whose body runs @n times. It returns the bytes from one element to the
 * next, in the array where that is largest. @out and @in are zeros at first, and have room for @n
 * elements that are @step apart.
 *
 * The start of a kernel's name tells simd-lengths.py how to call it and what to expect:
 *
 *   strided_	uses @step
 *   nested_	runs its inner loop ROWS times, and may be strided_ as well
 *   early_	ends after @n elements, long before its bound, or has no bound
 */
#include <stdint.h>

#define ROWS 3

#ifdef __cplusplus
#define LINKAGE extern "C"
#else
#define LINKAGE
#endif

#define KERNEL(name, out_type, in_type) \
	LINKAGE long name(typeof(out_type) *__restrict out, typeof(in_type) *__restrict in, \
			  long n, long step)

struct kernel {
	const char *name;
	long (*run)(void *out, void *in, long n, long step);
};

/* simd-lengths.py generates this table, so that a stripped program has no kernel's symbol. */
extern const struct kernel kernels[];
