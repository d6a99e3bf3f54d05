// SPDX-License-Identifier: GPL-2.0
// The CPU decides which clone runs. With a TARGET that the CPU lacks, the default clone does.
#ifndef TARGET
#define TARGET "avx2"
#endif
#define CLONED __attribute__((target_clones(TARGET, "default")))

volatile double one = 1, sink;

// The bodies differ, or GCC would merge them.
namespace num {
CLONED double scale(double x) { return 2 * x; }
}
CLONED double twice(double x) { return 2 * x * one; }
extern "C" CLONED double c_twice(double x) { return 2 * x + one; }

int main(void)
{
	sink = num::scale(1.5 * one);
	sink = twice(2.5 * one);
	sink = c_twice(3.5 * one);
}
