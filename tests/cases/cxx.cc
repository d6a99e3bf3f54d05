// SPDX-License-Identifier: GPL-2.0
#include <cstdio>
#define KEEP __attribute__((noinline))

namespace phys {
KEEP double twice(double x) { return 2 * x; }
KEEP float twice(float x) { return 2 * x; }
}

struct Noisy {
	~Noisy() { puts("destroyed"); }
};

volatile double one = 1, sink;

KEEP double thrower(double x)
{
	if (x < 0)
		throw x;
	return 2 * x;
}

// Nothing in its own code shows that an exception can pass.
extern "C" KEEP double passer(double x) { return thrower(x) + 1; }

KEEP double cleaner(double x)
{
	Noisy noisy;

	return passer(x) + 1;
}

// With optimization, it leaves by a jump and has no "ret".
KEEP double jumper(double x) { return cleaner(x + 1); }

int main(void)
{
	static const double inputs[] = { 0.5, -5, 1.5 };

	sink = phys::twice(1.25 * one);
	sink = phys::twice(float(0.75 * one));
	for (double x : inputs) {
		try {
			printf("%g\n", jumper(x * one));
		} catch (double thrown) {
			printf("caught %g\n", thrown);
		}
	}
}
