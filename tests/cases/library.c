// SPDX-License-Identifier: GPL-2.0
/* Build with -fno-builtin, so that each call reaches glibc. */
#include <math.h>
#include <string.h>

double old_exp(double x);
float old_expf(float x);
asm(".symver old_exp, exp@GLIBC_2.2.5; .symver old_expf, expf@GLIBC_2.2.5");

volatile double sink;

int main(void)
{
	/* The SSE4.2 variant hands a set of over 16 characters to the generic one. */
	for (int i = 0; i < 100; i++)
		sink = strspn("perf", i % 4 ? "abcdefghijklmnopqrstuvwxyz" : "ep");

	sink = old_exp(1.5);
	sink = exp(2.5);
	sink = old_expf(0.5);
	sink = expf(0.25);
	return 0;
}
