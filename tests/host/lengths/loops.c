// SPDX-License-Identifier: GPL-2.0
/* No body has an operation twice, so that a count of executed instructions tells its lanes. */
#include "kernel.h"

struct particle {
	double position, speed, mass;
};

struct node {
	struct node *next;
	double value;
};

/* The compiler keeps nothing of a global in a register over a store that may alias it. */
long bound;
volatile long volatile_bound;

KERNEL(up_floats, float, float)
{
	for (long i = 0; i < n; i++)
		out[i] = in[i] * 3 + 1;
	return sizeof(*out);
}

KERNEL(up_doubles_by_int, double, double)
{
	for (int i = 0; i < (int)n; i++)
		out[i] += in[i];
	return sizeof(*out);
}

KERNEL(up_bytes_by_unsigned, uint8_t, uint8_t)
{
	for (unsigned int i = 0; i < (unsigned int)n; i++)
		out[i] = in[i] + 3;
	return sizeof(*out);
}

KERNEL(up_from_an_offset, int32_t, int32_t)
{
	for (long i = 5000 * step; i <= 5000 * step + n - 1; i++)
		out[i] += in[i];
	return sizeof(*out);
}

KERNEL(down_doubles, double, double)
{
	for (long i = n - 1; i >= 0; i--)
		out[i] = in[i] * 3;
	return sizeof(*out);
}

KERNEL(down_to_zero_with_pointers_up, int16_t, int16_t)
{
	while (n--)
		*out++ = *in++ + 3;
	return sizeof(*out);
}

KERNEL(pointer_up, float, float)
{
	for (float *end = out + n; out != end; out++)
		*out += 1;
	return sizeof(*out);
}

KERNEL(pointer_down, int64_t, int64_t)
{
	for (int64_t *at = out + n; at > out;)
		*--at += 3;
	return sizeof(*out);
}

KERNEL(widen, double, float)
{
	for (long i = 0; i < n; i++)
		out[i] = in[i] + 1.0f;
	return sizeof(*out);
}

KERNEL(narrow, int16_t, int32_t)
{
	for (long i = 0; i < n; i++)
		out[i] = in[i] + 3;
	return sizeof(*in);
}

KERNEL(ordered_sum, float, float)
{
	float sum = 0;

	for (long i = 0; i < n; i++)
		sum += in[i] * in[i];
	*out = sum;
	return sizeof(*in);
}

KERNEL(integer_sum, int32_t, int32_t)
{
	int32_t sum = 0;

	for (long i = 0; i < n; i++)
		sum += in[i];
	*out = sum;
	return sizeof(*in);
}

KERNEL(recurrence, double, double)
{
	for (long i = 0; i < n; i++)
		out[i + 1] = out[i] * 0.5 + 1;
	return sizeof(*out);
}

KERNEL(every_other, float, float)
{
	for (long i = 0; i < 2 * n; i += 2)
		out[i / 2] = in[i] + 1;
	return 2 * sizeof(*in);
}

KERNEL(members, double, struct particle)
{
	for (long i = 0; i < n; i++)
		out[i] = in[i].speed * in[i].mass;
	return sizeof(*in);
}

KERNEL(bound_in_a_global, uint8_t, uint8_t)
{
	uint8_t *volatile anywhere = out;
	uint8_t *to = anywhere;

	bound = n;
	for (long i = 0; i < bound; i++)
		to[i] = in[i] + 3;
	return sizeof(*out);
}

KERNEL(bound_on_the_stack, double, double)
{
	volatile long count = n;

	for (long i = 0; i < count; i++)
		out[i] = in[i] + 1;
	return sizeof(*out);
}

KERNEL(strided_index, double, double)
{
	for (long i = 0; i < n; i++)
		out[i * step] += 1;
	return step * sizeof(*out);
}

KERNEL(strided_input, float, float)
{
	for (long i = 0; i < n; i++)
		out[i] = in[i * step] + 1;
	return step * sizeof(*in);
}

KERNEL(strided_pointer, int32_t, int32_t)
{
	for (int32_t *end = out + n * step; out < end; out += step)
		*out += 3;
	return step * sizeof(*out);
}

KERNEL(strided_down, double, double)
{
	for (long i = (n - 1) * step; i >= 0; i -= step)
		out[i] = in[i] + 1;
	return step * sizeof(*out);
}

/* @step is 1 here. It keeps the compiler from unrolling the outer loop. */
KERNEL(nested_rows, float, float)
{
	for (long row = 0; row < ROWS * step; row++) {
		for (long i = 0; i < n; i++)
			out[row * (n + 5) + i] += in[i];
	}
	return sizeof(*out);
}

/* The inner loop's counter goes on from one row to the next, so its start is not 0. */
KERNEL(nested_blocks, double, double)
{
	for (long first = 0; first < ROWS * step * n; first += n) {
		for (long i = first; i < first + n; i++)
			out[i] += 1;
	}
	return sizeof(*out);
}

KERNEL(nested_strided_columns, double, double)
{
	for (volatile long column = 0; column < ROWS; column++) {
		double *top = out + column;

		for (long i = 0; i < n; i++)
			top[i * step] += in[i];
	}
	return step * sizeof(*out);
}

KERNEL(early_break, float, float)
{
	in[n - 1] = 2;
	for (long i = 0; i < 4 * n; i++) {
		out[i] += 1;
		if (in[i] > 1)
			break;
	}
	return sizeof(*out);
}

KERNEL(early_search, long, int32_t)
{
	in[n - 1] = 7;
	for (int32_t *at = in; at != in + 2 * n; at++) {
		if (*at == 7) {
			*out = at - in;
			break;
		}
	}
	return sizeof(*in);
}

KERNEL(early_second_bound, double, double)
{
	volatile_bound = n;
	for (long i = 0; i < 3 * n && i < volatile_bound; i++)
		out[i] = in[i] + 1;
	return sizeof(*out);
}

KERNEL(early_terminator, int16_t, int16_t)
{
	in[n] = 1;
	while (!*in++)
		*out++ += 3;
	return sizeof(*out);
}

KERNEL(early_list, double, struct node)
{
	double sum = 0;

	for (long i = n - 1; i > 0 && !in[i - 1].next; i--)
		in[i - 1].next = in + i;
	for (struct node *node = in; node; node = node->next)
		sum += node->value;
	*out = sum;
	return sizeof(*in);
}
