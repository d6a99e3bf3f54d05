// SPDX-License-Identifier: GPL-2.0
#include <cstring>
#include <dragonbox/dragonbox.h>

extern "C" {
#include "digits.h"
}

template <typename Float, typename Bits> static struct decimal shortest(Bits bits)
{
	Float value;

	memcpy(&value, &bits, sizeof(value));
	auto found = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore);

	return { found.significand, found.exponent };
}

struct decimal dragonbox__shortest(uint64_t bits, unsigned int width)
{
	return width == 64 ? shortest<double, uint64_t>(bits) : shortest<float, uint32_t>(bits);
}
