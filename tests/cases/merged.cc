// SPDX-License-Identifier: GPL-2.0
// GCC merges these equal bodies, and then describes only some of the clones in DWARF.
// The program calls the one function that CALLED names, so a hit cannot be another's.
#define CLONED __attribute__((target_clones("avx2", "default")))

namespace num {
CLONED double scale(double x) { return 2 * x; }
}
CLONED double twice(double x) { return 2 * x; }
extern "C" CLONED double c_twice(double x) { return 2 * x; }

volatile double one = 1;

int main(void)
{
	return CALLED(1.5 * one) != 3;
}
