// SPDX-License-Identifier: GPL-2.0
// One file for three parts: a library, a second unit of the program, and its main unit.
#include <complex>
#include <tuple>
#define KEEP __attribute__((noinline))

extern volatile double one, sink;
extern double of_library, of_unit;
double in_library(double x);

#if PART == 1
double of_library = 1.5;
double in_library(double x) { return x * of_library; }
#elif PART == 2
volatile double one = 1, sink;
double of_unit = 2.5;
namespace b { double twin = 2; }
#else
namespace a { double twin = 1, of_unit = -1; }
thread_local double own = 3.5;

struct Shared { double common = 4.5; };
struct Left : virtual Shared { KEEP void left() { sink = common; } };
struct Count { int calls, misses; };

KEEP void globals() { sink = of_library + of_unit + own + a::twin + a::of_unit; }
KEEP void parts(const std::complex<double> &z, std::tuple<int, double> t)
{
	sink = z.imag() + std::get<0>(t) * std::get<1>(t);
}
KEEP Count count(const Count *c) { return { c->calls + 1, c->misses }; }

// The address of the tuple comes on the stack.
KEEP void seventh(long a, long b, long c, long d, long e, long f, std::tuple<double, double> t)
{
	sink = a + b + c + d + e + f;
	sink = std::get<0>(t) * std::get<1>(t);
}

int main(void)
{
	Count before = { 7, int(-2 * one) };

	of_library *= 2;
	sink = in_library(one);
	globals();
	Left().left();
	parts({ 3 * one, 4 * one }, { 5, 6.5 * one });
	sink = count(&before).misses;
	seventh(1, 2, 3, 4, 5, 6 * one, { 7.5 * one, 8.5 * one });
}
#endif
