// SPDX-License-Identifier: GPL-2.0
// std::optional<double> is passed in registers, though it may have a constrained destructor.
#include <optional>
#define KEEP __attribute__((noinline))

volatile double one = 1, sink;

KEEP std::optional<double> half(double x)
{
	if (x < 0)
		return std::nullopt;
	return x / 2;
}

KEEP double take(std::optional<double> o, long n) { return o ? *o + n : 0; }

int main(void)
{
	sink = *half(3 * one);
	sink = take(2.5 * one, 7 * one);
}
