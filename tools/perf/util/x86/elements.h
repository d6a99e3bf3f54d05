/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the rounds of a loop in the code relate to those of the loop in the source. An element
 * is one round of the source's loop. Unrolling and vectors do several in one round of the code.
 */
#ifndef __PERF_X86_ELEMENTS_H
#define __PERF_X86_ELEMENTS_H

#include "round.h"

struct x86_elements {
	/* The elements of one round, or 0 if the code does not show that */
	unsigned int per_round;
	/* How often the round repeats its arithmetic. This may be a multiple of @per_round. */
	unsigned int repeats;
	/*
	 * The compiler has rounded the count down, and left the rest to another copy of the loop.
	 */
	bool leaves_rest;
	/* This loop may be a remainder, which does only the elements that another copy has left. */
	bool may_be_rest;
	/* The elements of all copies together are @whole divided by @divisor, unless that is 0. */
	struct x86_sum whole;
	s64 divisor;
};

struct x86_elements x86_round__elements(const struct x86_round *round);

#endif /* __PERF_X86_ELEMENTS_H */
