// SPDX-License-Identifier: GPL-2.0
/* These kernels have no loop of their own. They call the BLAS that the program is linked with. */
#include <cblas.h>

#include "kernel.h"

KERNEL(daxpy, double, double)
{
	cblas_daxpy(n, 3, in, step, out, step);
	return step * sizeof(*out);
}

KERNEL(saxpy, float, float)
{
	cblas_saxpy(n, 3, in, step, out, step);
	return step * sizeof(*out);
}

KERNEL(ddot, double, double)
{
	*out = cblas_ddot(n, in, step, in + 1, step);
	return step * sizeof(*in);
}

KERNEL(dscal, double, double)
{
	cblas_dscal(n, 3, out, step);
	return step * sizeof(*out);
}

KERNEL(dasum, double, double)
{
	*out = cblas_dasum(n, in, step);
	return step * sizeof(*in);
}

KERNEL(drot, double, double)
{
	cblas_drot(n, out, step, in, step, 0.6, 0.8);
	return step * sizeof(*out);
}

KERNEL(zaxpy, double, double)
{
	cblas_zaxpy(n, (double []) { 3, 2 }, in, step, out, step);
	return step * 2 * sizeof(*out);
}

KERNEL(dgemv, double, double)
{
	cblas_dgemv(CblasColMajor, CblasNoTrans, n, ROWS, 3, in, n, in, 1, 1, out, step);
	return step * sizeof(*out);
}
