// SPDX-License-Identifier: GPL-2.0
#define KEEP __attribute__((noinline))

struct knob { double gain; long id; };
struct point { double x, y; };
struct matrix { double m[2][3]; };
struct matrix matrix = { { { 11, 12, 13 }, { 21, 22, 23 } } };
double tolerance = 1e-9;
volatile double one = 1, sink;

KEEP __attribute__((ms_abi)) double windows(struct point p, double k) { return p.x * k + p.y; }
KEEP double old_style(x) float x; { return x * tolerance; }
KEEP double tune(struct knob *b) { return b->gain * b->id; }
KEEP double cell(struct matrix *a) { return a->m[1][2]; }
KEEP signed char tiny(long v) { return v; }

/* Without optimization, the first instruction after the prologue is the head of the loop. */
KEEP void count_down(double step, int n)
{
	do {
		sink += step;
	} while (--n);
}

int main(void)
{
	struct knob knob = { 0.75 * one, 7 };

	sink = windows((struct point){ 1.5 * one, 2.5 * one }, 8 * one);
	sink = old_style(1.5 * one);
	sink = tune(&knob);
	sink = cell(&matrix);
	sink = tiny(0x12345fe * one);
	count_down(0.5 * one, 3 * one);
	return 0;
}
