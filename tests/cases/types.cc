// SPDX-License-Identifier: GPL-2.0
// With -fdebug-types-section, the struct is described in a unit of its own.
#define KEEP __attribute__((noinline))

struct point {
	double x, y;

	double norm() const;
};

volatile double one = 1, sink;

KEEP double point::norm() const { return x * x + y * y; }
KEEP point flip(point p) { return { p.y, p.x }; }
KEEP double first(point *p) { return p->x; }

int main(void)
{
	point flipped = flip({ 1.5 * one, 2.5 * one });

	sink = first(&flipped);
	sink = flipped.norm();
}
