// SPDX-License-Identifier: GPL-2.0
/* Whether these loops are vectorised cannot be told from the width of their widest instruction. */
#include <immintrin.h>
#include <math.h>

#include "data.h"

struct body {
	double x, y, z, mass;
};

/* GCC packs the products, but the sum takes one addition after another. */
ROUND(ordered)
{
	float sum = 0;

	for (int i = 0; i < n; i++) /* ordered */
		sum += fa[i] * fb[i];
	return sum;
}

/* A round does one body: x and y share a register, and the root and the division are scalar. */
APART void attract(const struct body *b, int n, double *restrict force)
{
	double fx = 0, fy = 0, fz = 0;

	for (int j = 1; j < n; j++) { /* pull */
		double dx = b[j].x - b->x, dy = b[j].y - b->y, dz = b[j].z - b->z;
		double r2 = dx * dx + dy * dy + dz * dz + 1, w = b[j].mass / (r2 * sqrt(r2));

		fx += w * dx;
		fy += w * dy;
		fz += w * dz;
	}
	force[0] = fx;
	force[1] = fy;
	force[2] = fz;
}

ROUND(pull)
{
	attract((struct body *)da, n / 4, dout);
	return dout[0];
}

/* Nearly all of the time is in libm, or with -ffast-math in libmvec. */
ROUND(calls)
{
	for (int i = 0; i < n; i++) /* calls */
		dout[i] = exp(da[i]);
	return dout[0];
}

ROUND(bytes)
{
	unsigned int hash = 0;

	for (int i = 0; i < n; i++) /* bytes */
		hash = hash * 31 + text[i];
	return hash;
}

/* This loop has gathers and moves, and no arithmetic. */
__attribute__((target("avx2"))) ROUND(lookup)
{
	for (int i = 0; i < n / 8; i++) /* lookup */
		((__m256 *)fout)[i] = _mm256_i32gather_ps(fa, ((__m256i *)identity)[i], 4);
	return fout[0];
}

/* The compiler makes a vector copy of this loop and a scalar one, for arrays that overlap. */
APART void scale(float *out, const float *in, int n)
{
	for (int i = 0; i < n; i++) /* overlap, no_overlap */
		out[i] = in[i] * 0.5f + 1;
}

ROUND(overlap)
{
	scale(fa + 1, fa, n);
	return fa[1];
}

ROUND(no_overlap)
{
	scale(fout, fa, n);
	return fout[0];
}
