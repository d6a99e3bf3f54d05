// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdio.h>
#define KEEP __attribute__((noinline))

jmp_buf back;
volatile double one = 1;

KEEP double leaver(double x)
{
	if (x < 0)
		longjmp(back, 1);
	return 2 * x;
}

KEEP double passer(double x) { return leaver(x) + 1; }

KEEP double catcher(double x)
{
	if (setjmp(back))
		return -1;
	return passer(x) + 1;
}

int main(void)
{
	printf("%g\n", catcher(1.5 * one));
	printf("%g\n", catcher(-5 * one));
	printf("%g\n", catcher(2.5 * one));
	return 0;
}
