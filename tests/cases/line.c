// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
static inline double sq(double x) { return x * x; }
static double poly(double x) { return sq(x) + sq(x + 1) * sq(x + 2); }
__attribute__((noinline)) double work(double *v, double *w, int n)
{
	double sum = 0;
	for (int i = 0; i < n; i++) {
		double a = sq(v[i]);
		double b = sq(w[i]);
		sum += poly(a) + poly(b);
	}
	return sum;
}
int main(int argc, char **argv)
{
	double v[] = { 1, 2, 3 };
	printf("%g\n", work(v, v, argc) + poly(argc));
}
/* Clang -O2 -ffast-math interleaves the inlined calls of line 11, which the cases name. */
