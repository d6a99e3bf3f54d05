// SPDX-License-Identifier: GPL-2.0
/*
 * The loop with the comment NAME is scalar for one cause, and the round NAME runs it. The round
 * NAME_cured gets the same result as the advice says. Where that round is missing, the advice is an
 * option of the compiler, which tests/runner/twins.py has.
 */
#include <math.h>

#include "data.h"

#define CHANNELS 128

ROUND(ordered_sum)
{
	float sum = 0;

	for (long i = 0; i < n; i++) /* ordered_sum */
		sum += fa[i] * fb[i];
	return sum;
}

ROUND(ordered_sum_cured)
{
	float sum = 0;

	_Pragma("omp simd reduction(+ : sum)")
	for (long i = 0; i < n; i++)
		sum += fa[i] * fb[i];
	return sum;
}

APART void filter_one(float *restrict out, const float *in, float gain, long n)
{
	float state = 0;

	for (long i = 0; i < n; i++) { /* recurrence */
		state = state * 0.5f + in[i] * gain;
		out[i] = state;
	}
}

ROUND(recurrence)
{
	float *out = (float *)matrix;

	n /= 4;
	for (long channel = 0; channel < CHANNELS; channel++)
		filter_one(out + channel * n, fa, fb[channel], n);
	return out[CHANNELS * n - 1];
}

APART void filter_all(float *restrict out, const float *last, const float *gain, float in, long n)
{
	for (long channel = 0; channel < n; channel++)
		out[channel] = last[channel] * 0.5f + in * gain[channel];
}

/* The channels do not depend on each other, so a vector has one of them in each lane. */
ROUND(recurrence_cured)
{
	float *out = (float *)matrix;

	for (long i = 0; i < n / 4; i++, out += CHANNELS)
		filter_all(out + CHANNELS, out, fb, fa[i], CHANNELS);
	return out[CHANNELS - 1];
}

ROUND(call)
{
	for (long i = 0; i < n; i++) /* call */
		dout[i] = exp(da[i]);
	return dout[n - 1];
}

APART void halve(float *out, const float *in, long n)
{
	for (long i = 0; i < n; i++) { /* overlap */
		float x = (in[2 * i] + in[2 * i + 1]) * 0.5f;

		out[i] = (((x * 0.03125f + 0.0625f) * x - 0.125f) * x + 0.25f) * x + 0.5f;
	}
}

ROUND(overlap)
{
	halve(fa, fa, n / 2);
	return fa[n / 2 - 1];
}

ROUND(overlap_cured)
{
	halve(fout, fa, n / 2);
	return fout[n / 2 - 1];
}

APART void polynomial(float *restrict out, const float *in, long n)
{
	for (long i = 0; i < n; i++) /* leftovers */
		out[i] = ((in[i] * 0.0625f - 0.125f) * in[i] + 0.5f) * in[i] + 1;
}

/* Each row is one element short of two rounds of the vector loop, which has VECTOR_ROUND. */
ROUND(leftovers)
{
	for (long row = 0; row < n; row += 2 * VECTOR_ROUND)
		polynomial(fout + row, fa + row, 2 * VECTOR_ROUND - 1);
	return fout[n - 2];
}

ROUND(leftovers_cured)
{
	for (long row = 0; row < n; row += 2 * VECTOR_ROUND)
		polynomial(fout + row, fa + row, 2 * VECTOR_ROUND);
	return fout[n - 2];
}

APART void shift(double *values, long n, long step)
{
	for (long i = 0; i < n; i++) /* stride */
		values[i * step] = values[i * step] * 0.5 + 1;
}

ROUND(stride)
{
	for (long column = 0; column < n; column++)
		shift(matrix + column, n, n);
	return matrix[n * n - 1];
}

ROUND(stride_cured)
{
	for (long row = 0; row < n; row++) {
		for (long i = 0; i < n; i++)
			matrix[row * n + i] = matrix[row * n + i] * 0.5 + 1;
	}
	return matrix[n * n - 1];
}

/* These elements are three cache lines apart, but all of their lines fit into the first cache. */
ROUND(stride_in_cache)
{
	shift(matrix, n / 16, 24);
	return matrix[0];
}

ROUND(indirect)
{
	for (long i = 0; i < n; i++) /* indirect */
		fout[identity[i]] += fa[i] * 0.5f;
	return fout[n - 1];
}

/* The data is stored in the order of its use, so the loop needs no index. */
ROUND(indirect_cured)
{
	for (long i = 0; i < n; i++)
		fout[i] += fa[i] * 0.5f;
	return fout[n - 1];
}

ROUND(branch)
{
	for (long i = 0; i < n; i++) { /* branch */
		if (fa[i] < 0)
			return -1;
		fout[i] = fa[i] * fb[i] + 1;
	}
	return fout[n - 1];
}

/* The check for bad input only sets a flag, which is read after the loop. */
ROUND(branch_cured)
{
	int bad = 0;

	for (long i = 0; i < n; i++) {
		bad |= fa[i] < 0;
		fout[i] = fa[i] * fb[i] + 1;
	}
	return bad ? -1 : fout[n - 1];
}

ROUND(x87)
{
	for (long i = 0; i < n; i++) /* x87 */
		xout[i] = xa[i] * 0.75 + 1;
	return xout[n - 1];
}

ROUND(x87_cured)
{
	for (long i = 0; i < n; i++)
		dout[i] = da[i] * 0.75 + 1;
	return dout[n - 1];
}

ROUND(hash)
{
	uint32_t sum = 0;

	for (long i = 0; i < n; i++) /* hash */
		sum = sum * 31 + text[i];
	return sum;
}

/* The hash is a sum of products with powers of 31, which are computed once. */
ROUND(hash_cured)
{
	static uint32_t powers[COUNT] __attribute__((aligned(64)));
	uint32_t sum = 0;

	if (!powers[0]) {
		for (uint32_t i = n, power = 1; i--; power *= 31)
			powers[i] = power;
	}
	for (long i = 0; i < n; i++)
		sum += powers[i] * text[i];
	return sum;
}

/* Nothing in these two loops keeps them scalar. They are built with the vectoriser off. */
ROUND(plain_floats)
{
	for (long i = 0; i < n; i++) /* plain_floats */
		fout[i] = fa[i] * fb[i] + 1;
	return fout[n - 1];
}

ROUND(plain_integers)
{
	for (long i = 0; i < n; i++) /* plain_integers */
		iout[i] = (identity[i] >> 1) + 7;
	return iout[n - 1];
}
