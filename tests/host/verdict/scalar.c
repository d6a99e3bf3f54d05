// SPDX-License-Identifier: GPL-2.0
/*
 * This program is one scalar loop, and is linked without a C library. Damage that moves a sample
 * or enlarges its period thus cannot make the sample count for healthy code.
 */
#include <sys/syscall.h>

void _start(void)
{
	double value = 1;

	for (long i = 0; i < 100000000; i++)
		value = value * 0.5 + 1;
	asm volatile("syscall" : : "a"(SYS_exit), "D"(0), "x"(value));
}
