// SPDX-License-Identifier: GPL-2.0
// One file for three parts: a library, a second unit of the program, and its main unit.
#include <complex>
#include <pthread.h>
#include <stdio.h>
#include <tuple>
#define KEEP __attribute__((noinline))

extern volatile double one, sink;
extern double of_library, of_unit;
double in_library(double x);
extern "C" double throws_if_negative(double x);

#if PART == 1
double of_library = 1.5;
double in_library(double x) { return x * of_library; }
double throws_if_negative(double x) { return x < 0 ? throw x : x; }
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

// A name in a method does not mean these.
double inherited = -1, member = -1, chosen = -1, listed = -1;
namespace c { double chosen = 5.5; }
struct Base { static double inherited; };
double Base::inherited = 6.5;

struct Hider : Base {
	enum { listed = 7 };
	double member = 8.5 * one;

	KEEP void hides() { sink = inherited + listed; }
	void captures() { [this]() KEEP { sink = member; }(); }
};

KEEP void chooses() { using c::chosen; sink = chosen; }

// These unwind in ways that their own code does not show.
__attribute__((target_clones("avx2", "default"))) double cloned(double x) { return x < 0 ? throw x : x; }
KEEP double via_c(double x) { return throws_if_negative(x) + 1; }
KEEP double via_clone(double x) { return cloned(x) + 1; }
KEEP double quits(double x) { return x < 0 ? pthread_exit(0), 0 : x + 1; }

void *thread(void *)
{
	struct Noisy { ~Noisy() { puts("destroyed"); } } noisy;

	sink = quits(one);
	sink = quits(-one);
	return 0;
}

void unwinds()
{
	pthread_t id;

	for (auto function : { via_c, via_clone }) {
		try {
			sink = function(one);
			sink = function(-one);
		} catch (double) {
			puts("caught");
		}
	}
	pthread_create(&id, 0, thread, 0);
	pthread_join(id, 0);
}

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
	Hider().hides();
	Hider().captures();
	chooses();
	unwinds();
	parts({ 3 * one, 4 * one }, { 5, 6.5 * one });
	sink = count(&before).misses;
	seventh(1, 2, 3, 4, 5, 6 * one, { 7.5 * one, 8.5 * one });
}
#endif
