// SPDX-License-Identifier: GPL-2.0
/* Results of which a probe asks for a part. */
#include <immintrin.h>
#define KEEP __attribute__((noinline))

struct pair { double a, b; };
struct mixed { long n; double x; };
struct big { long id; double v[3]; };
long table[2] = { 11, 22 };
struct mixed record = { 33, 4.5 };
volatile double one = 1, sink;

KEEP __m128 four(float x) { return _mm_setr_ps(x, 2 * x, 3 * x, 4 * x); }
KEEP __m256d wide(double x) { return _mm256_setr_pd(x, 2 * x, 3 * x, 4 * x); }
KEEP struct pair two(double x) { return (struct pair){ x, 2 * x }; }
KEEP struct mixed both(double x) { return (struct mixed){ 4 * x, 5 * x }; }
KEEP struct big in_memory(double x) { return (struct big){ 9, { x, 2 * x, 3 * x } }; }
KEEP long *ptr(long i) { return table + i; }
KEEP struct mixed *find(long i) { return &record + i; }

int main(void)
{
	sink = four(1.5 * one)[1];
	sink = wide(1.5 * one)[1];
	sink = two(1.5 * one).b;
	sink = both(1.5 * one).x;
	sink = in_memory(1.5 * one).id;
	sink = ptr(one - 1)[1];
	sink = find(one - 1)->x;
	return 0;
}
