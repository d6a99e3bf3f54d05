// SPDX-License-Identifier: GPL-2.0
#define KEEP __attribute__((noinline))

/* DWARF omits the bit-fields, for which GCC passes these structs in a general register. */
struct padded { float f; int :32; };
struct narrow { float f; int :8; };
volatile float one = 1, sink;

/* XMM0 still holds the first argument when GCC's code returns. */
KEEP struct padded make(float unused, float x) { return (struct padded){ x + 1 }; }
KEEP struct narrow make_narrow(float unused, float x) { return (struct narrow){ x + 2 }; }
KEEP float take(struct padded p, float y) { return p.f + y; }

int main(void)
{
	sink = take(make(100 * one, 1.5f * one), 7 * one);
	sink = make_narrow(100 * one, 1.5f * one).f;
	return 0;
}
