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

double mass = 1;

// Neither constructor copies, so this is returned in registers.
struct Pair {
	double x, y;
	Pair(double x, double y) : x(x), y(y) {}
	Pair(const Pair &a, const Pair &b) : x(a.x), y(b.y) {}
};

KEEP Pair pair(double x) { return Pair(Pair(x, 0), Pair(0, 2 * x)); }
KEEP double by_ref(const double &x) { return x * phys::drag; }
KEEP std::complex<double> spin(std::complex<double> z) { return z + z; }

volatile double one = 1, sink;

template <typename T> KEEP T scaled(T x) { return x * one; }
KEEP int scaled(int x) { return x + [&]() KEEP { return int(one); }(); }

// Each has a destructor in several variants, which call each other.
struct Base {
	KEEP virtual ~Base() { sink = 1; }
};

struct Short { virtual ~Short() { sink = 3; } };

template <typename F> KEEP void run(F f) { f(1); }
template <typename T> struct Box { KEEP void get() { sink = 4; } };
KEEP void runner(int n) { run([n](int k) { sink = n + k; }); }

struct Shared : virtual Base {
	KEEP ~Shared() { sink = 2; }
};

int main(void)
{
	sink = phys::Body{ 2 * one }.energy(3 * one);
	sink = pair(1.5 * one).y + mass;
	sink = by_ref(2.5 * one);
	sink = scaled(1 * one) + scaled(int(one));
	Base *volatile objects[] = { new Base, new Shared };
	delete objects[0];
	delete objects[1];
	Short *volatile brief = new Short;
	delete brief;
	runner(one);
	Box<void (*)(int)>().get();
	sink = spin({ 3 * one, 4 * one }).imag();
}
