// SPDX-License-Identifier: GPL-2.0
/* Functions that change a parameter, or what it points to, before all else. */
#ifndef LINKAGE
#define LINKAGE
#endif
#define KEEP LINKAGE __attribute__((noinline))

struct two { int a, b; };
volatile long one = 1, sink;

KEEP long swapped(long a, long b)
{
	long old = a;

	a = b;
	b = old;
	sink = a;
	return a - 2 * b;
}

KEEP long copied(long a, long b)
{
	long old = a;

	a = b;
	sink = a;
	return a + old + sink;
}

KEEP long shifted(long a, long b)
{
	long old = a;

	a = b;
	b = 0;
	sink = a;
	return a + b - old + sink;
}

KEEP long reset(long a, long b)
{
	a = 7;
	sink = a;
	return b + sink;
}

KEEP long zeroed(long n, long sum)
{
	long old = sum;

	for (sum = 0; n--;)
		sum += sink;
	return sum + old;
}

KEEP long skipped(const char *s)
{
	s++;
	return s[0] + s[1];
}

KEEP int bumped(long *total, long k, struct two t)
{
	k += 1000;
	*total += k;
	return t.a * t.b;
}

int main(void)
{
	long total = 5 * one;

	sink = swapped(one, 20 * one);
	sink = copied(one, 20 * one);
	sink = shifted(one, 20 * one);
	sink = reset(one, 20 * one);
	sink = zeroed(3 * one, 50 * one);
	sink = skipped(&"hello"[one - 1]);
	sink = bumped(&total, one, (struct two){ 4 * one, 5 * one });
	return 0;
}
