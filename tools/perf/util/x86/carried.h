/* SPDX-License-Identifier: GPL-2.0 */
/* The values that one round of a loop computes, and that the next round has to wait for. */
#ifndef __PERF_X86_CARRIED_H
#define __PERF_X86_CARRIED_H

#include "round.h"

struct x86_carried {
	/* The sums of single floats and of vectors of floats, each in an accumulator of its own */
	int scalar_sums, vector_sums;
	/* The most additions that one accumulator of each kind takes in a round */
	int scalar_additions, vector_additions;
	/* Some value depends on itself, as in x = a * x + b, and is no sum, minimum or counter. */
	bool has_recurrence;
};

struct x86_carried x86_round__carried(const struct x86_round *round);

#endif /* __PERF_X86_CARRIED_H */
