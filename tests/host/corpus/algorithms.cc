// SPDX-License-Identifier: GPL-2.0
/* Loops that are in the headers of the C++ library. */
#include <algorithm>
#include <functional>
#include <numeric>

#include "data.h"

KERNEL(transform_floats)
{
	std::transform(fa, fa + n, fout, [](float x) { return x * x + 1; });
}

KERNEL(transform_two)
{
	std::transform(da, da + n, db, dout, std::divides<double>());
}

KERNEL(accumulate_ints)
{
	iout[0] = std::accumulate(ia, ia + n, 0);
}

KERNEL(accumulate_doubles)
{
	dout[0] = std::accumulate(da, da + n, 0.0);
}

KERNEL(inner_product)
{
	iout[0] = std::inner_product(sa, sa + n, sb, 0);
}

KERNEL(partial_sum)
{
	std::partial_sum(fa, fa + n, fout);
}

KERNEL(adjacent_difference)
{
	std::adjacent_difference(da, da + n, dout);
}

KERNEL(count_if)
{
	iout[0] = std::count_if(ia, ia + n, [](int x) { return x > 50; });
}

KERNEL(max_element)
{
	fout[0] = *std::max_element(fa, fa + n);
}

KERNEL(iota)
{
	std::iota(iout, iout + n, n);
}

KERNEL(replace_copy)
{
	std::replace_copy(ia, ia + n, iout, 7, 8);
}

KERNEL(for_each)
{
	std::for_each(dout, dout + n, [](double &x) { x = x / 2 + 1; });
}
