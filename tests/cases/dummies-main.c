// SPDX-License-Identifier: GPL-2.0
/* The caller of dummies.f90 is in C, so that the program needs no run-time library of Fortran. */
void many_(double *a, double *b, double *c, double *d, double *e, double *f, double *g, double *h,
	   double *i, double *r);
void byval_(double x, int n, double *r);

int main(void)
{
	double v[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9 }, sum, product;

	many_(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7, v + 8, &sum);
	byval_(1.5, 42, &product);
	return sum != 86 || product != 63;
}
