// SPDX-License-Identifier: GPL-2.0
// As C, a library that calls back. As C++, a program whose callbacks throw through it.
#ifndef __cplusplus
#define KEEP __attribute__((noinline))

void (*on_error)(double x);
volatile int sink;

double integrate(double (*f)(double), double x) { return f(x) + 1; }

// It leaves by a jump to the handler.
KEEP void report(double x) { on_error(x); }

double checked(double x)
{
	if (x < 0)
		report(x);
	return 2 * x;
}

KEEP static double halve(double x) { return x / 2 + sink; }

// It can leave by an exception, by "ret", and by a jump to code that cannot throw.
double mixed(double (*f)(double), double x)
{
	x = f(x);
	return x > 2 ? halve(x) : x;
}

// It has no frame, and its jump through a table is no call.
int choose(int which)
{
	switch (which) {
	case 0: sink = 1; return sink;
	case 1: sink += 2; return sink + 1;
	case 2: sink = 4; return sink + 2;
	case 3: sink *= 3; return sink + 3;
	case 4: sink ^= 9; return sink + 4;
	default: return 0;
	}
}
#else
#include <cstdio>
#include <cstdlib>

extern "C" {
extern void (*on_error)(double x);
double integrate(double (*f)(double), double x);
double checked(double x);
double mixed(double (*f)(double), double x);
int choose(int which);
}

static double twice(double x) { return x < 0 ? throw x : 2 * x; }

static int compare(const void *a, const void *b)
{
	return twice(*(const double *)a) > twice(*(const double *)b);
}

template <typename F> static void attempt(F f)
{
	try {
		printf("%g\n", f());
	} catch (double thrown) {
		printf("caught %g\n", thrown);
	}
}

int main(void)
{
	static const double inputs[] = { 0.5, -5, 1.5 };

	on_error = [](double x) { throw x; };
	for (double x : inputs) {
		double pair[] = { 9, x };

		attempt([&] { return integrate(twice, x); });
		attempt([&] { return checked(x); });
		attempt([&] { return mixed(twice, x); });
		attempt([&] { qsort(pair, 2, sizeof(x), compare); return pair[0]; });
	}
	printf("%d\n", choose(2));
}
#endif
