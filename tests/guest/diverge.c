// SPDX-License-Identifier: GPL-2.0
/* GSL's RK4 follows y' = y^2 - y, whose solution has a pole at about t = 2. */
#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

static int slope(double t, const double y[], double dy[], void *params)
{
	dy[0] = y[0] * y[0] - y[0];
	return GSL_SUCCESS;
}

int main(void)
{
	gsl_odeiv2_step *step = gsl_odeiv2_step_alloc(gsl_odeiv2_step_rk4, 1);
	gsl_odeiv2_system system = { slope, NULL, 1, NULL };
	double y = 1.15, error;

	for (int i = 0; i < 8000; i++)
		gsl_odeiv2_step_apply(step, i * 0.0005, 0.0005, &y, &error, NULL, NULL, &system);
	return y == y;
}
