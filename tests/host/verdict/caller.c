// SPDX-License-Identifier: GPL-2.0
/* This program spends 0.2 s in its own vector loop, and 0.1 s in the scalar loop of library.c. */
#include <time.h>

#include "library.h"

#define COUNT 4096

static float values[COUNT];

static void halve(float *values, int n)
{
	for (int i = 0; i < n; i++)
		values[i] = values[i] * 0.5f + 1;
}

static void run(void (*volatile loop)(float *values, int n), clock_t time)
{
	for (clock_t end = clock() + time; clock() < end;) {
		for (int round = 0; round < 500; round++)
			loop(values, COUNT);
	}
}

int main(void)
{
	run(halve, CLOCKS_PER_SEC / 5);
	run(decay, CLOCKS_PER_SEC / 10);
	return 0;
}
