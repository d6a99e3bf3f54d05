// SPDX-License-Identifier: GPL-2.0
/* Functions whose convention the compiler is free to change. */
#define KEEP __attribute__((noinline))

struct triple { double x, y, z; };
volatile double one = 1, sink;

/* Its result is not used, and so not computed. */
static KEEP double ignored(double x)
{
	sink = x;
	return 3 * x;
}

/* GCC makes an .isra clone of it, which takes p->y and returns nothing. */
static KEEP long cloned(const struct triple *p, long unused)
{
	sink = p->y;
	return 77;
}

/* The caller knows the result. */
static KEEP double constant(double x)
{
	sink = x;
	return 6.5;
}

/* LTO removes "dropped" and "fixed", and passes "kept" in XMM0. */
KEEP double pruned(double dropped, double fixed, double kept) { return fixed * kept; }

int main(void)
{
	struct triple triple = { one, 2 * one, 3 * one };

	ignored(1.5 * one);
	cloned(&triple, 5 * one);
	sink = constant(2.5 * one);
	sink = pruned(1.25 * one, 4, 8.5 * one);
	return 0;
}
