// SPDX-License-Identifier: GPL-2.0
/* The 0/0 of shares() runs in Eigen's headers, under many inlined functions. */
#include <Eigen/Core>
#include <cstdio>

using Eigen::ArrayXd;
typedef const ArrayXd &input_t;

static ArrayXd shares(input_t part, input_t whole)
{
#ifndef DEEP
	return (part * 2 + 0).abs() / whole.sqrt();	/* shallow */
#else
	return ((((part / whole + 1) * 2 + 3) * 4 + 5).abs() * 6 + 7).square() - part;	/* deep */
#endif
}

int main(int argc, char **argv)
{
	ArrayXd part = ArrayXd::Zero(1024), whole = ArrayXd::Constant(1024, argc);
	double sum = 0;

	for (int round = 0; round < 100; round++)
		sum += shares(part, whole)[round];
	whole[5] = 0;
	printf("%g %g\n", sum, shares(part, whole)[5]);	/* call */
	return 0;
}
