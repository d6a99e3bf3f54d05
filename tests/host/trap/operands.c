// SPDX-License-Identifier: GPL-2.0
/* operands NAME: one instruction, or one call of libm, that raises an exception. */
#include <immintrin.h>
#include <math.h>

#include "cases.h"

double doubles[4] __attribute__((aligned(32))) = { 1, 0, 2, 0 };
__thread double local = -4;

CASE(memory)
{
	asm volatile("divpd 16(%1,%2,8), %0" :: "x"(_mm_setr_pd(5, 7)), "a"(doubles - 1), "c"(1L));
}

CASE(relative)
{
	asm volatile("divpd doubles(%%rip), %0" :: "x"(_mm_setr_pd(5, 7)));
}

CASE(thread_local)
{
	asm volatile("sqrtsd %0, %%xmm0" :: "m"(local) : "xmm0");
}

CASE(conversion)
{
	asm volatile("cvttps2dq %0, %%xmm1" :: "x"(_mm_setr_ps(1, 2, 1e20, 4)) : "xmm1");
}

CASE(comparison)
{
	asm volatile("cmpltpd %1, %0" :: "x"(_mm_setr_pd(1, NAN)), "x"(_mm_setr_pd(2, 3)));
}

CASE(quiet_nan)
{
	asm volatile("divpd %1, %0" :: "x"(_mm_setr_pd(0, NAN)), "x"(_mm_setr_pd(0, 2)));
}

CASE(three_exceptions)
{
	asm volatile("divps %1, %0" :: "x"(_mm_setr_ps(0, 1, 1e38, 4)),
		     "x"(_mm_setr_ps(0, 0, 0.25, 2)));
}

CASE(logarithm)
{
	sink = log(-one);	/* logarithm */
	sink = log(-2 * one);	/* second */
}

CASE(pole)
{
	sink = log(zero);	/* pole */
}

CASE(exponential)
{
	sink = exp(1000 * one);	/* exponential */
}

CASE(power)
{
	sink = powf(-one, one / 2);	/* power */
}

__m128d _ZGVbN2v_log(__m128d x);

CASE(libmvec)
{
	sink = _ZGVbN2v_log(_mm_setr_pd(one, -one))[1];	/* libmvec */
}

CASE(intrinsic)
{
	sink = _mm_sqrt_pd(_mm_setr_pd(one, -one))[1];	/* intrinsic */
}
