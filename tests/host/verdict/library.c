// SPDX-License-Identifier: GPL-2.0
/* This library has a scalar loop. Each FACTOR gives it another build ID. */
#include "library.h"

void decay(float *values, int n)
{
	for (int i = 1; i < n; i++)
		values[i] = values[i - 1] * FACTOR + 1;
}
