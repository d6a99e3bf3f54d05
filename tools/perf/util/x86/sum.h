/* SPDX-License-Identifier: GPL-2.0 */
/* A value as a sum: a constant, and multiples of a few unknowns, such as "16 + p + 8 * i". */
#ifndef __PERF_X86_SUM_H
#define __PERF_X86_SUM_H

#include <stdbool.h>
#include <linux/types.h>

#define X86_MAX_TERMS	6
/* With this bit set, an unknown's number means only its low 32 bits, taken as signed. */
#define X86_LOW_HALF	1U

struct x86_sum {
	s64 constant;
	/* In the order of their unknowns. No factor is 0. */
	struct x86_term {
		u32 unknown;
		s32 factor;
	} terms[X86_MAX_TERMS];
	int nr;
};

#define x86_sum__for_each_term(sum, term) \
	for (const struct x86_term *term = (sum)->terms; term < (sum)->terms + (sum)->nr; term++)

static inline struct x86_sum x86_sum__of_constant(s64 constant)
{
	return (struct x86_sum) { .constant = constant };
}

static inline struct x86_sum x86_sum__of_unknown(u32 unknown)
{
	return (struct x86_sum) { .terms = { { unknown, 1 } }, .nr = 1 };
}

static inline bool x86_sum__is_zero(const struct x86_sum *sum)
{
	return !sum->nr && !sum->constant;
}

/* Add @factor times @more to @sum. Return false, and leave @sum alone, if that does not fit. */
bool x86_sum__add(struct x86_sum *sum, const struct x86_sum *more, s64 factor);
/* What a 32-bit instruction sees of @sum. The counters of a correct program do not overflow. */
struct x86_sum x86_sum__low_half(const struct x86_sum *sum);
/* Do the two differ by no more than a constant? */
bool x86_sum__same_terms(const struct x86_sum *a, const struct x86_sum *b);

static inline bool x86_sum__equal(const struct x86_sum *a, const struct x86_sum *b)
{
	return a->constant == b->constant && x86_sum__same_terms(a, b);
}

#define X86_MAX_EQUATIONS	96

/* Sums whose values are known at one place in the code, such as those of the registers there */
struct x86_equations {
	struct x86_sum sums[X86_MAX_EQUATIONS];
	int nr;
};

/* How to get the value of a sum: a constant, and a weight for the value of each equation */
struct x86_solution {
	long double constant, weights[X86_MAX_EQUATIONS];
};

/* Return false if the value of @wanted does not follow from the equations. */
bool x86_equations__solve(const struct x86_equations *equations, const struct x86_sum *wanted,
			  struct x86_solution *solution);

#endif /* __PERF_X86_SUM_H */
