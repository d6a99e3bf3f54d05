// SPDX-License-Identifier: GPL-2.0
/* Loops whose rounds depend on each other, or that call or leave. */
#include "data.h"

__attribute__((__noinline__)) static float halve(float x)
{
	asm volatile("");
	return x / 2;
}

static inline float blend(float x, float y)
{
	return x * 0.25f + y * 0.75f;
}

KERNEL(prefix_sum)
{
	for (int i = 1; i < n; i++)
		fout[i] = fout[i - 1] + fa[i];
}

KERNEL(prefix_ints)
{
	for (int i = 1; i < n; i++)
		iout[i] = iout[i - 1] / 2 + ia[i];
}

KERNEL(low_pass)
{
	double state = 0;

	for (int i = 0; i < n; i++) {
		state = state * 0.9 + da[i];
		dout[i] = state;
	}
}

KERNEL(lag_of_four)
{
	for (int i = 4; i < n; i++)
		fout[i] = fout[i - 4] * 0.5f + fa[i];
}

KERNEL(differences)
{
	float last = 0;

	for (int i = 0; i < n; i++) {
		fout[i] = fa[i] - last;
		last = fa[i];
	}
}

KERNEL(horner)
{
	double sum = 0;

	for (int i = 0; i < n; i++)
		sum = sum * 0.5 + da[i];
	dout[0] = sum;
}

KERNEL(flip_signs)
{
	double x = 1;

	for (int i = 0; i < n; i++)
		x = -fabs(x - da[i]) / 2;
	dout[0] = x;
}

KERNEL(rotate_pair)
{
	float x = 1, y = 2;

	for (int i = 0; i < n; i++) {
		float t = x / fa[i] * 0.25f + y * 0.25f + 1;

		y = y / fb[i] * 0.25f + x * 0.25f + 2;
		x = t;
	}
	fout[0] = x + y;
}

KERNEL(hash)
{
	uint32_t sum = 0;

	for (int i = 0; i < n; i++)
		sum = sum * 31 ^ ba[i];
	iout[0] = sum;
}

KERNEL(histogram)
{
	for (int i = 0; i < n; i++)
		sout[ia[i]]++;
}

KERNEL(chase)
{
	int at = 0;

	for (int i = 0; i < n; i++)
		at = ia[at];
	iout[0] = at;
}

KERNEL(compact)
{
	int kept = 0;

	for (int i = 0; i < n; i++) {
		if (fa[i] > 1)
			fout[kept++] = fa[i] * 2;
	}
}

KERNEL(search)
{
	int i = 0;

	while (i < n && da[i] * db[i] < 3)
		i++;
	iout[0] = i;
}

KERNEL(newton)
{
	double x = n;

	while (n-- && x > 1)
		x = (x + 2 / x) / 2;
	dout[0] = x;
}

KERNEL(call_in_loop)
{
	for (int i = 0; i < n; i++)
		fout[i] = halve(fa[i]) * fb[i] + fa[i] / fb[i];
}

KERNEL(inline_in_loop)
{
	for (int i = 0; i < n; i++)
		fout[i] = blend(fa[i], fb[i]);
}
