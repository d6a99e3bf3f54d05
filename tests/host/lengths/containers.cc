// SPDX-License-Identifier: GPL-2.0
/* These loops are those of the standard library, or run on its iterators. */
#include <algorithm>
#include <iterator>
#include <numeric>
#include <span>

#include "kernel.h"

using std::accumulate;
using std::for_each;
using std::make_reverse_iterator;
using std::span;
using std::transform;

struct pixel {
	float red, green, blue, alpha, depth;
};

/* A store of a byte may change @size, so the loop reads it again in each round. */
struct buffer {
	uint8_t *bytes;
	long size;
};

KERNEL(range_for, double, double)
{
	for (double &value : span(out, n))
		value += 1;
	return sizeof(*out);
}

KERNEL(transformed, float, float)
{
	transform(in, in + n, out, [](float value) { return value * 3; });
	return sizeof(*out);
}

KERNEL(accumulated, double, double)
{
	*out = accumulate(in, in + n, 0.0);
	return sizeof(*in);
}

KERNEL(reversed, int32_t, int32_t)
{
	for_each(make_reverse_iterator(out + n), make_reverse_iterator(out),
		 [](int32_t &value) { value += 3; });
	return sizeof(*out);
}

KERNEL(one_member, pixel, float)
{
	for (pixel &each : span(out, n))
		each.depth += 1;
	return sizeof(*out);
}

KERNEL(bound_in_an_object, uint8_t, buffer)
{
	buffer *volatile anywhere = in;
	buffer *object = anywhere;

	*object = { out, n };
	for (long i = 0; i < object->size; i++)
		object->bytes[i] += 3;
	return sizeof(*out);
}

KERNEL(early_range_for, long, float)
{
	in[n - 1] = 2;
	for (float &value : span(in, 3 * n)) {
		if (value > 1) {
			*out = &value - in;
			break;
		}
	}
	return sizeof(*in);
}
