// SPDX-License-Identifier: GPL-2.0
/* The caller of dummies.f90 is in C, so that the program needs no run-time library of Fortran. */
struct triple { double x, y, z; };

void many_(double *a, double *b, double *c, double *d, double *e, double *f, double *g, double *h,
	   double *i, double *r);
void byval_(double x, int n, double *r);
struct triple hidden_(double *a, double *b, double *c, double *d, double *e, double *f);
/* The type of its last argument depends on the compiler. */
void late_();

int main(void)
{
	double v[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9 }, sum, product, total;
	struct triple s = { 1.5, 2.5, 3.5 }, parts = hidden_(v, v + 1, v + 2, v + 3, v + 4, v + 5);

	many_(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7, v + 8, &sum);
	byval_(1.5, 42, &product);
#ifdef BY_flang
	late_(v, v + 1, v + 2, v + 3, v + 4, &total, &s);
#else
	late_(v, v + 1, v + 2, v + 3, v + 4, &total, s);
#endif
	return sum != 86 || product != 63 || parts.z != 6 || total != 22.25;
}
