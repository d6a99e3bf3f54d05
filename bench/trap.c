// SPDX-License-Identifier: GPL-2.0
/* trap NAME ROUNDS: the programs that trap.py times. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static volatile double sink, zero, one = 1, tiny = DBL_MIN / 100;

static void arithmetic(long i)
{
	sink = sink * 0.5 + i / (one + i);
}

static void libm(long i)
{
	double x = one + i % 100;

	sink = sin(x) + exp(x) + log(x) + pow(x, 1.5) + atan(x);
}

static void invalid(long i)
{
	sink = zero / zero;
}

static void subnormal(long i)
{
	sink = tiny * 0.3;
}

static void logarithm(long i)
{
	sink = log(-one);
}

#define RUN(name) \
	for (long i = strcmp(argv[1], #name) ? 0 : atol(argv[2]); i > 0; i--) \
		name(i)

int main(int argc, char **argv)
{
	RUN(arithmetic);
	RUN(libm);
	RUN(invalid);
	RUN(subnormal);
	RUN(logarithm);
	return 0;
}
