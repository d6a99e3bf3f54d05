// SPDX-License-Identifier: GPL-2.0
/* Functions with floats for "perf probe" to find by name. Each is called with known values. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <sys/sdt.h>
#include <unistd.h>

#ifdef __clang__
#define APART	__attribute__((__noinline__))
#else
#define APART	__attribute__((__noipa__))
#endif

typedef float lanes __attribute__((__vector_size__(16)));

struct record {
	long id;
	double w;
};

struct box {
	int id;
	double pos;
	float gain;
};

/* The compiler cannot see through this. */
static double opaque(double x)
{
	asm volatile("" : "+x" (x));
	return x;
}

APART double scale(double x, int n)
{
	return opaque(x * n);
}

APART struct record weigh(struct record r, double complex z)
{
	return (struct record) { r.id + 1, opaque(r.w * creal(z) * cimag(z)) };
}

APART float open_box(const struct box *b)
{
	return opaque(b->pos * b->gain);
}

APART lanes twice(lanes v)
{
	return v + v;
}

APART long double extend(long double l, double x)
{
	return l + opaque(x);
}

APART double middle(double x)
{
	double half = opaque(x / 2);

	usleep(1);
	return half + x;
}

APART void markers(double x, float f, long n)
{
	STAP_PROBE2(floats, anywhere, x, f);
#undef STAP_SDT_ARG_CONSTRAINT
#define STAP_SDT_ARG_CONSTRAINT x
	STAP_PROBE1(floats, in_xmm, x);
	usleep(1000);
	{
		register long parked asm("xmm10") = n;

		STAP_PROBE1(floats, parked, parked);
	}
}

/* With an argument, it calls scale() that often, and once with a NaN. */
int main(int argc, char **argv)
{
	struct box box = { 1, 2.25, 0.1f };

	if (argc > 1) {
		for (int i = atoi(argv[1]); i; i--)
			opaque(scale(i == 3 ? NAN : i % 4 * 5 - 1.5, i));
		return 0;
	}

	opaque(scale(opaque(1.5), argc + 1));
	opaque(weigh((struct record) { 7, opaque(0.125) }, 3 + 4 * I).w);
	opaque(open_box(&box));
	opaque(twice((lanes) { 1, -2, 0.1f, opaque(4) })[0]);
	opaque(extend(1, opaque(2)));
	opaque(middle(opaque(5)));
	markers(opaque(1.5), opaque(0.25), 41 + argc);
	opaque(sin(opaque(0.5)) + expf(opaque(2)) + pow(opaque(5), opaque(4)));
	return 0;
}
