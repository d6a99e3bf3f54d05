// SPDX-License-Identifier: GPL-2.0
#include <complex>
#define KEEP __attribute__((noinline))

namespace phys {
double drag = 0.47;

struct Body {
	double mass;
	KEEP double energy(double speed) const { return mass * speed * speed / 2; }
};
}

KEEP double by_ref(const double &x) { return x * phys::drag; }
KEEP std::complex<double> spin(std::complex<double> z) { return z + z; }

volatile double one = 1, sink;

int main(void)
{
	sink = phys::Body{ 2 * one }.energy(3 * one);
	sink = by_ref(2.5 * one);
	sink = spin({ 3 * one, 4 * one }).imag();
}
