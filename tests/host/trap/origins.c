// SPDX-License-Identifier: GPL-2.0
/* origins NAME [ROUNDS]: NaNs and flags whose origin is easy to miss or to mistake. */
#include <fenv.h>
#include <immintrin.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>
#include <sys/wait.h>

#include "cases.h"

#define KEEP	__attribute__((noipa))
#define AVX512	__attribute__((noipa, target("avx512f,avx512vl,avx512dq")))

static volatile long double long_zero;

/* Call @function with 1 for ROUNDS times, and then with @bad. */
static void after_healthy_rounds(float (*function)(float), float bad)
{
	for (int i = atoi(arguments[2]); i > 0; i--)
		sink = function(1);
	printf("%g\n", function(bad));
}

static KEEP float approximate_root(float x)
{
	return _mm_rsqrt_ss(_mm_set_ss(x))[0];
}

static KEEP float approximate_roots(float x)
{
	return _mm_rsqrt_ps(_mm_setr_ps(1, 2, x, 4))[2];
}

static KEEP float approximate_inverse(float x)
{
	return _mm_rcp_ss(_mm_set_ss(x))[0];
}

static AVX512 float approximate_root14(float x)
{
	return _mm512_rsqrt14_ps(_mm512_set1_ps(x))[0];
}

static AVX512 float rounded_quotient(float x)
{
	__m512 all = _mm512_set1_ps(x);

	return _mm512_div_round_ps(all, all, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)[0];
}

static AVX512 float silent_mantissa(float x)
{
	return _mm512_getmant_round_ps(_mm512_set1_ps(x), _MM_MANT_NORM_1_2, _MM_MANT_SIGN_nan,
				       _MM_FROUND_NO_EXC)[0];
}

CASE(root)
{
	after_healthy_rounds(approximate_root, -1);
}

CASE(roots)
{
	after_healthy_rounds(approximate_roots, -1);
}

CASE(inverse)
{
	after_healthy_rounds(approximate_inverse, 0);
}

CASE(root14)
{
	after_healthy_rounds(approximate_root14, -1);
}

CASE(rounded)
{
	after_healthy_rounds(rounded_quotient, 0);
}

CASE(silent)
{
	after_healthy_rounds(silent_mantissa, -1);
}

CASE(healthy_root)
{
	after_healthy_rounds(approximate_root, INFINITY);
}

CASE(constant)
{
	printf("%g\n", (zero <= 0 ? NAN : one) * 2);
}

CASE(input)
{
	printf("%g\n", strtod(arguments[2], NULL) * one);
}

CASE(raises_overflow)
{
	feraiseexcept(FE_OVERFLOW);	/* raises_overflow */
	printf("%d\n", fetestexcept(FE_OVERFLOW) == FE_OVERFLOW);
}

CASE(raises_invalid)
{
	feraiseexcept(FE_INVALID);	/* raises_invalid */
	printf("%d\n", fetestexcept(FE_INVALID) == FE_INVALID);
}

CASE(raises_underflow)
{
	feraiseexcept(FE_UNDERFLOW);	/* raises_underflow */
	printf("%d\n", fetestexcept(FE_UNDERFLOW) == FE_UNDERFLOW);
}

static KEEP double ratio(double a, double b)
{
	return a / b;	/* ratio */
}

static KEEP double expected(void)
{
	return ratio(zero, zero) + 1;	/* expected */
}

static KEEP double bug(void)
{
	return ratio(zero, zero) + 2;	/* bug */
}

/* The first caller of ratio() calls it ROUNDS times, and the second calls it once. */
CASE(callers)
{
	for (int i = atoi(arguments[2]); i > 0; i--)
		sink = expected();
	sink = bug();
}

static KEEP double through(double (*function)(void))
{
	return function() + 3;
}

/* The two chains of callers differ only in their third frame. */
CASE(distant_callers)
{
	sink = through(bug);	/* near */
	sink = through(bug);	/* far */
}

CASE(one_line)
{
	sink = zero / zero + zero * (one * INFINITY);
}

CASE(flood_then_one)
{
	for (int i = 0; i < 3000000; i++)
		invalid();
	sink = bug();
	for (int i = 0; i < 100000; i++)
		invalid();
}

static void *divide_in_thread(void *unused)
{
	printf("%d %d\n", getpid(), gettid());
	invalid();
	return NULL;
}

/* A thread traps, and a child traps 0.1 s later. Each prints its IDs first. */
CASE(tasks)
{
	pthread_t thread;

	pthread_create(&thread, NULL, divide_in_thread, NULL);
	pthread_join(thread, NULL);
	usleep(100000);
	if (!fork()) {
		printf("%d %d\n", getpid(), gettid());
		divzero();
	}
	wait(NULL);
}

CASE(traps_and_waits)
{
	invalid();
	divzero();
	printf("%d\n", getpid());
	getchar();
}

static void *divide_in_x87(void *barrier)
{
	printf("%Lg\n", long_zero / long_zero);
	if (barrier) {
		pthread_barrier_wait(barrier);
		pause();
	}
	return NULL;
}

CASE(x87_cleared)
{
	divide_in_x87(NULL);
	feclearexcept(FE_ALL_EXCEPT);
}

CASE(x87_in_ended_thread)
{
	pthread_t thread;

	pthread_create(&thread, NULL, divide_in_x87, NULL);
	pthread_join(thread, NULL);
}

CASE(x87_in_live_thread)
{
	static pthread_barrier_t barrier;
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, divide_in_x87, &barrier);
	pthread_barrier_wait(&barrier);
}

/* Each conversion has a lane that fits an unsigned integer but would not fit a signed one. */
CASE(unsigned_floats)
{
	asm volatile("vcvttps2udq %0, %%xmm1" :: "x"(_mm_setr_ps(1, -5, 3e9, 4)) : "xmm1");
}

CASE(unsigned_doubles)
{
	asm volatile("vcvtpd2udq %0, %%xmm1" :: "x"(_mm_setr_pd(3e9, -5)) : "xmm1");
}

CASE(unsigned_longs)
{
	asm volatile("vcvttpd2uqq %0, %%xmm1" :: "x"(_mm_setr_pd(-5, 1e19)) : "xmm1");
}

CASE(unsigned_too_large)
{
	asm volatile("vcvtpd2udq %0, %%xmm1" :: "x"(_mm_setr_pd(3e9, 5e9)) : "xmm1");
}
