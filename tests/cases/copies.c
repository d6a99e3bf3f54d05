// SPDX-License-Identifier: GPL-2.0
/* Two inlined copies of step(). The second never computes n. */
volatile int sink;

static inline __attribute__((always_inline)) void step(int n, int use)
{
	sink = use ? n : 0;
}

__attribute__((noipa)) void with_n(int n) { step(n, 1); }
__attribute__((noipa)) void without_n(int n) { step(n * n + 1, 0); }

int main(void)
{
	with_n(42);
	without_n(3);
	return 0;
}
