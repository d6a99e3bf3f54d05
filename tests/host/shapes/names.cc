// SPDX-License-Identifier: GPL-2.0
/* A template's method, with a loop of its own around one that it has inlined. */
#include <ctime>

namespace phys {
template <typename T> struct Field {
	T values[1024];

	void damp(int n)
	{
		for (int i = 0; i < n; i++) /* inlined */
			values[i] = values[i] / 3 + 1;
	}

	__attribute__((__noinline__)) void step(int n)
	{
		for (int round = 0; round < n; round++) { /* outer */
			damp(n);
			asm volatile("" : : : "memory");
		}
	}
};
}

phys::Field<double> field;
volatile int size = 1024;

int main(void)
{
	while (clock() < CLOCKS_PER_SEC / 10)
		field.step(size);
}
