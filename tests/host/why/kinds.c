// SPDX-License-Identifier: GPL-2.0
/*
 * The loop with the comment NAME is vectorised but slow, and the round NAME runs it. The round
 * NAME_cured gets the same result as the advice says.
 */
#include <immintrin.h>

#include "data.h"

#define ROW 7

APART void axpy(float *restrict y, const float *restrict x, float a, long n)
{
	for (long i = 0; i < n; i++) /* short_rows, misaligned */
		y[i] += a * x[i];
}

ROUND(short_rows)
{
	for (long i = 0; i + ROW <= n; i += ROW)
		axpy(fout + i, fa + i, 2, ROW);
	return fout[100];
}

ROUND(short_rows_cured)
{
	axpy(fout, fa, 2, n);
	return fout[100];
}

/* Both arrays are 16 bytes behind the start of a cache line, as those from malloc() often are. */
ROUND(misaligned)
{
	axpy(fout + 4, fa + 4, 2, n);
	return fout[100];
}

ROUND(misaligned_cured)
{
	axpy(fout, fa, 2, n);
	return fout[100];
}

ROUND(chain)
{
	__m256 sum = {};

	for (long i = 0; i < n; i += 8) /* chain */
		sum += *(__m256 *)(fa + i);
	*(__m256 *)fout = sum;
	return fout[0];
}

ROUND(chain_cured)
{
	__m256 a = {}, b = {}, c = {}, d = {};

	for (long i = 0; i < n; i += 32) {
		a += *(__m256 *)(fa + i);
		b += *(__m256 *)(fa + i + 8);
		c += *(__m256 *)(fa + i + 16);
		d += *(__m256 *)(fa + i + 24);
	}
	*(__m256 *)fout = a + b + c + d;
	return fout[0];
}

ROUND(divide)
{
	double by = n + 1;

	for (long i = 0; i < n / 2; i++) /* divide */
		dout[i] = da[i] / by;
	return dout[100];
}

ROUND(divide_cured)
{
	double reciprocal = 1.0 / (n + 1);

	for (long i = 0; i < n / 2; i++)
		dout[i] = da[i] * reciprocal;
	return dout[100];
}

ROUND(divide_by_each)
{
	double value = n + 1;

	for (long i = 0; i < n / 2; i++) /* divide_by_each */
		dout[i] = value / da[i];
	return dout[100];
}

ROUND(square_root)
{
	for (long i = 0; i < n / 2; i += 4) /* square_root */
		*(__m256d *)(dout + i) = _mm256_sqrt_pd(*(__m256d *)(da + i));
	return dout[100];
}

ROUND(gather)
{
	for (long i = 0; i < n; i += 8) /* gather */
		*(__m256 *)(fout + i) = 2 * _mm256_i32gather_ps(fa, *(__m256i *)(identity + i), 4);
	return fout[100];
}

/* The indices are neighbours, so one load at the first of them gets all eight elements. */
ROUND(gather_cured)
{
	for (long i = 0; i < n; i += 8)
		*(__m256 *)(fout + i) = 2 * _mm256_loadu_ps(fa + identity[i]);
	return fout[100];
}
