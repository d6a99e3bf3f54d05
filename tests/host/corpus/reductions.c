// SPDX-License-Identifier: GPL-2.0
/* Reductions. Those of floats keep their order unless -ffast-math lets them go. */
#include "data.h"

KERNEL(sum_floats)
{
	float sum = 0;

	for (int i = 0; i < n; i++)
		sum += fa[i];
	fout[0] = sum;
}

KERNEL(dot_doubles)
{
	double sum = 0;

	for (int i = 0; i < n; i++)
		sum += da[i] * db[i];
	dout[0] = sum;
}

KERNEL(sum_widened)
{
	double sum = 0;

	for (int i = 0; i < n; i++)
		sum += fa[i];
	dout[0] = sum;
}

KERNEL(sum_of_ratios)
{
	float sum = 0;

	for (int i = 0; i < n; i++)
		sum += fa[i] / fb[i];
	fout[0] = sum;
}

KERNEL(product)
{
	double all = 1;

	for (int i = 0; i < n; i++)
		all *= 1 + da[i] / 1024;
	dout[0] = all;
}

KERNEL(largest)
{
	float most = 0;

	for (int i = 0; i < n; i++)
		most = fa[i] > most ? fa[i] : most;
	fout[0] = most;
}

KERNEL(sum_if)
{
	double sum = 0;

	for (int i = 0; i < n; i++) {
		if (da[i] > 1)
			sum += db[i];
	}
	dout[0] = sum;
}

KERNEL(two_sums)
{
	float sum = 0, squares = 0;

	for (int i = 0; i < n; i++) {
		sum += fa[i];
		squares += fa[i] * fa[i];
	}
	fout[0] = squares / sum;
}

KERNEL(sum_ints)
{
	int sum = 0;

	for (int i = 0; i < n; i++)
		sum += ia[i];
	iout[0] = sum;
}

KERNEL(dot_shorts)
{
	int sum = 0;

	for (int i = 0; i < n; i++)
		sum += sa[i] * sb[i];
	iout[0] = sum;
}

KERNEL(count_above)
{
	int count = 0;

	for (int i = 0; i < n; i++)
		count += fa[i] > 1;
	iout[0] = count;
}

KERNEL(or_longs)
{
	int64_t all = 0;

	for (int i = 0; i < n; i++)
		all |= la[i];
	lout[0] = all;
}

KERNEL(least_int)
{
	int least = 1000;

	for (int i = 0; i < n; i++)
		least = ia[i] < least ? ia[i] : least;
	iout[0] = least;
}
