// SPDX-License-Identifier: GPL-2.0
/* driver MICROSECONDS KERNEL...: run each for that much CPU time, in two turns. */
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

#include "data.h"

float fa[SIZE], fb[SIZE], fout[SIZE];
double da[SIZE], db[SIZE], dout[SIZE];
int8_t ba[SIZE], bb[SIZE], bout[SIZE];
int16_t sa[SIZE], sb[SIZE], sout[SIZE];
int32_t ia[SIZE], ib[SIZE], iout[SIZE];
int64_t la[SIZE], lb[SIZE], lout[SIZE];

#define FILL(x, base, scale) do {					\
	for (int i = 0; i < SIZE; i++) {				\
		x##a[i] = (base) + i * 37 % 100 * (scale);		\
		x##b[i] = (base) + i * 53 % 97 * (scale);		\
	}								\
} while (0)

static void run(void (*kernel)(int n), long microseconds)
{
	clock_t before = clock(), step;

	for (long left = microseconds; left > 0; before += step) {
		/* No vector's length divides the count, so remainders run too. */
		for (int round = 0; round <= microseconds / 100; round++)
			kernel(1027);
		/* A virtual machine's clock goes on while it is stopped, and its samples do not. */
		step = clock() - before;
		left -= step < 1000 ? step : 1000;
	}
}

int main(int argc, char **argv)
{
	FILL(f, 0.5, 0.01);
	FILL(d, 0.5, 0.01);
	FILL(b, 1, 1);
	FILL(s, 1, 1);
	FILL(i, 1, 1);
	FILL(l, 1, 1);
	for (int i = 0; i < 2 * (argc - 2); i++)
		run(dlsym(RTLD_DEFAULT, argv[2 + i % (argc - 2)]), atol(argv[1]) / 2);
	return 0;
}
