// SPDX-License-Identifier: GPL-2.0
/* Loops whose rounds do not depend on each other. */
#include "data.h"

struct pair {
	float x, y;
};

struct triple {
	float x, y, z;
};

KERNEL(add_floats)
{
	for (int i = 0; i < n; i++)
		fout[i] = fa[i] + fb[i];
}

KERNEL(triad)
{
	for (int i = 0; i < n; i++)
		dout[i] = da[i] + 3 * db[i];
}

KERNEL(divide_floats)
{
	for (int i = 0; i < n; i++)
		fout[i] = fa[i] / fb[i];
}

KERNEL(divide_doubles)
{
	for (int i = 0; i < n; i++)
		dout[i] = 1 / da[i];
}

KERNEL(polynomial)
{
	for (int i = 0; i < n; i++)
		fout[i] = ((fa[i] * 3 + 2) * fa[i] + 5) * fa[i] + 7;
}

KERNEL(distance)
{
	for (int i = 0; i < n; i++)
		dout[i] = fabs(da[i] - db[i]);
}

KERNEL(negate)
{
	for (int i = 0; i < n; i++)
		fout[i] = -fa[i];
}

KERNEL(take_sign)
{
	for (int i = 0; i < n; i++)
		dout[i] = copysign(da[i], db[i] - 1);
}

KERNEL(round_down)
{
	for (int i = 0; i < n; i++)
		fout[i] = floorf(fa[i] * 10);
}

KERNEL(stencil)
{
	for (int i = 1; i < n; i++)
		dout[i] = (da[i - 1] + da[i] + da[i + 1]) / 3;
}

KERNEL(backwards)
{
	for (int i = n; i > 0; i--)
		fout[i] = fa[i] * fb[n - i];
}

KERNEL(ramp)
{
	for (int i = 0; i < n; i++)
		fout[i] = i * 0.25f;
}

KERNEL(add_bytes)
{
	for (int i = 0; i < n; i++)
		bout[i] = ba[i] + bb[i];
}

KERNEL(average_bytes)
{
	for (int i = 0; i < n; i++)
		bout[i] = ((uint8_t)ba[i] + (uint8_t)bb[i] + 1) >> 1;
}

KERNEL(multiply_shorts)
{
	for (int i = 0; i < n; i++)
		sout[i] = sa[i] * sb[i] >> 16;
}

KERNEL(multiply_ints)
{
	for (int i = 0; i < n; i++)
		iout[i] = ia[i] * ib[i];
}

KERNEL(divide_ints)
{
	for (int i = 0; i < n; i++)
		iout[i] = ia[i] / ib[i];
}

KERNEL(divide_by_seven)
{
	for (int i = 0; i < n; i++)
		iout[i] = ia[i] / 7;
}

KERNEL(shift_ints)
{
	for (int i = 0; i < n; i++)
		iout[i] = ia[i] << (ib[i] & 7);
}

KERNEL(xor_ints)
{
	for (int i = 0; i < n; i++)
		iout[i] = ia[i] ^ ib[i];
}

KERNEL(add_longs)
{
	for (int i = 0; i < n; i++)
		lout[i] = la[i] + lb[i];
}

KERNEL(multiply_longs)
{
	for (int i = 0; i < n; i++)
		lout[i] = la[i] * lb[i];
}

KERNEL(leading_zeros)
{
	for (int i = 0; i < n; i++)
		iout[i] = __builtin_clz(ia[i]);
}

KERNEL(widen_floats)
{
	for (int i = 0; i < n; i++)
		dout[i] = fa[i] * da[i];
}

KERNEL(narrow_doubles)
{
	for (int i = 0; i < n; i++)
		fout[i] = da[i];
}

KERNEL(ints_to_floats)
{
	for (int i = 0; i < n; i++)
		fout[i] = ia[i] * 0.5f;
}

KERNEL(doubles_to_ints)
{
	for (int i = 0; i < n; i++)
		iout[i] = da[i] * 100;
}

KERNEL(longs_to_doubles)
{
	for (int i = 0; i < n; i++)
		dout[i] = la[i];
}

KERNEL(bytes_to_floats)
{
	for (int i = 0; i < n; i++)
		fout[i] = ba[i] / 128.0f;
}

KERNEL(widen_shorts)
{
	for (int i = 0; i < n; i++)
		iout[i] = sa[i] + sb[i];
}

KERNEL(long_doubles)
{
	for (int i = 0; i < n; i++)
		dout[i] = (long double)da[i] * db[i] + 0.1L;
}

KERNEL(smaller)
{
	for (int i = 0; i < n; i++)
		fout[i] = fa[i] < fb[i] ? fa[i] : fb[i];
}

KERNEL(clamp_ints)
{
	for (int i = 0; i < n; i++)
		iout[i] = ia[i] < 20 ? 20 : ia[i] > 80 ? 80 : ia[i];
}

KERNEL(choose)
{
	for (int i = 0; i < n; i++)
		dout[i] = da[i] > 1 ? da[i] * 2 : db[i] + 1;
}

KERNEL(store_if)
{
	for (int i = 0; i < n; i++) {
		if (fa[i] > 1)
			fout[i] = fa[i] * fb[i];
	}
}

KERNEL(divide_if)
{
	for (int i = 0; i < n; i++) {
		if (ia[i] > 50)
			dout[i] = da[i] / db[i];
	}
}

KERNEL(compare)
{
	for (int i = 0; i < n; i++)
		iout[i] = fa[i] > fb[i];
}

KERNEL(stride_two)
{
	for (int i = 0; i < n; i++)
		fout[i] = fa[2 * i] + fa[2 * i + 1];
}

KERNEL(stride_three)
{
	for (int i = 0; i < n; i++)
		dout[i] = da[3 * i] * 2;
}

KERNEL(spread)
{
	for (int i = 0; i < n; i++)
		fout[2 * i] = fa[i] * fb[i];
}

KERNEL(gather_floats)
{
	for (int i = 0; i < n; i++)
		fout[i] = fa[ia[i]] * fb[i];
}

KERNEL(gather_doubles)
{
	for (int i = 0; i < n; i++)
		dout[i] = da[la[i]] + db[lb[i]];
}

KERNEL(scatter)
{
	for (int i = 0; i < n; i++)
		fout[ia[i]] = fa[i] + 1;
}

KERNEL(multiply_complex)
{
	for (int i = 0; i < n; i += 2) {
		dout[i] = da[i] * db[i] - da[i + 1] * db[i + 1];
		dout[i + 1] = da[i] * db[i + 1] + da[i + 1] * db[i];
	}
}

KERNEL(divide_pairs)
{
	struct pair *a = (void *)fa, *b = (void *)fb, *out = (void *)fout;

	for (int i = 0; i < n; i++)
		out[i] = (struct pair) { a[i].x / b[i].x, a[i].y / b[i].y };
}

KERNEL(normalise)
{
	struct triple *a = (void *)fa, *out = (void *)fout;

	for (int i = 0; i < n; i++) {
		float sum = a[i].x + a[i].y + a[i].z;

		out[i] = (struct triple) { a[i].x / sum, a[i].y / sum, a[i].z / sum };
	}
}

KERNEL(reverse)
{
	for (int i = 0; i < n; i++)
		fout[i] = fa[n - i];
}

KERNEL(interleave)
{
	for (int i = 0; i < n; i++) {
		iout[2 * i] = ia[i];
		iout[2 * i + 1] = ib[i];
	}
}

KERNEL(roots)
{
	for (int i = 0; i < n; i++)
		dout[i] = sqrt(da[i]);
}

KERNEL(walk_pointers)
{
	float *in = fa, *out = fout;

	while (n--)
		*out++ = *in++ * 3;
}

KERNEL(outer_product)
{
	for (int i = 0; i < n / 256; i++) {
		for (int j = 0; j < n / 4; j++)
			fout[i * 512 + j] = fa[i] * fb[j];
	}
}

KERNEL(multiply_matrices)
{
	for (int i = 0; i < n / 512; i++) {
		for (int j = 0; j < n / 4; j++)
			dout[j] = 0;
		for (int k = 0; k < n / 128; k++) {
			for (int j = 0; j < n / 4; j++)
				dout[j] += da[i * SIDE + k] * db[k * 256 + j];
		}
	}
}
