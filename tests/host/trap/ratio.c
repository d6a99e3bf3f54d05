// SPDX-License-Identifier: GPL-2.0
/* A division in a file of its own, for link-time optimization and for shared libraries. */
double ratio(double a, double b)
{
	return a / b;	/* quotient */
}
