// SPDX-License-Identifier: GPL-2.0
/* All of this loop's code is inlined from the headers of Eigen. */
#include <Eigen/Core>

extern "C" {
#include "data.h"

__attribute__((flatten)) ROUND(shares)
{
	Eigen::Map<Eigen::ArrayXd> out(dout, n / 2), part(da, n / 2), whole(da + n / 2, n / 2);

	out = (part * 2 + 1).abs() / whole.sqrt(); /* shares */
	return dout[0];
}
}
