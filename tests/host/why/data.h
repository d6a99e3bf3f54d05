/* SPDX-License-Identifier: GPL-2.0 */
/* The arrays of driver.c. Each starts a cache line, and no two are a multiple of 4 KiB apart. */
#include <stdint.h>

#define COUNT	2048
#define SIZE	(COUNT + 80)

/* A program's round takes COUNT as @n, and returns one of its results. */
#define ROUND(name)	double name(long n)

/* A compiler neither inlines a weak function nor assumes anything about its arguments. */
#define APART		__attribute__((weak))

extern float fa[SIZE], fb[SIZE], fout[SIZE];
extern double da[SIZE], dout[SIZE];
extern long double xa[SIZE], xout[SIZE];
extern uint8_t text[SIZE];
extern int32_t identity[SIZE], iout[SIZE];
extern double matrix[COUNT * COUNT];
