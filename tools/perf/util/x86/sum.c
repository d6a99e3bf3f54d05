// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>
#include <linux/kernel.h>

#include "sum.h"

/* The solver takes at most this many unknowns and equations, those nearest to the wanted sum. */
#define MAX_UNKNOWNS	24
#define MAX_ROWS	32
#define TINY		0.000000001L

bool x86_sum__add(struct x86_sum *sum, const struct x86_sum *more, s64 factor)
{
	struct x86_sum result = { .constant = (u64)sum->constant + (u64)more->constant * factor };
	int i = 0, j = 0;

	if (more->nr && factor != (s32)factor)
		return false;

	while (i < sum->nr || j < more->nr) {
		u32 left = i < sum->nr ? sum->terms[i].unknown : ~0U;
		u32 right = j < more->nr ? more->terms[j].unknown : ~0U;
		s64 total = 0;

		if (left <= right)
			total += sum->terms[i++].factor;
		if (right <= left)
			total += more->terms[j++].factor * factor;
		if (!total)
			continue;
		if (total != (s32)total || result.nr == X86_MAX_TERMS)
			return false;
		result.terms[result.nr++] = (struct x86_term) { min(left, right), total };
	}
	*sum = result;
	return true;
}

struct x86_sum x86_sum__low_half(const struct x86_sum *sum)
{
	struct x86_sum half = x86_sum__of_constant((s32)sum->constant);

	x86_sum__for_each_term(sum, term) {
		struct x86_sum unknown = x86_sum__of_unknown(term->unknown | X86_LOW_HALF);

		x86_sum__add(&half, &unknown, term->factor);
	}
	return half;
}

bool x86_sum__same_terms(const struct x86_sum *a, const struct x86_sum *b)
{
	return a->nr == b->nr && !memcmp(a->terms, b->terms, a->nr * sizeof(*a->terms));
}

/* The equations that share unknowns with the wanted sum, directly or through others */
struct system {
	u32 unknowns[MAX_UNKNOWNS];
	int equations[MAX_ROWS];
	int nr_unknowns, nr_rows;
};

/* A combination of the chosen equations: its factor for each unknown, and for each equation */
struct row {
	long double factors[MAX_UNKNOWNS], weights[MAX_ROWS];
};

static int column_of(const struct system *system, u32 unknown)
{
	for (int i = 0; i < system->nr_unknowns; i++) {
		if (system->unknowns[i] == unknown)
			return i;
	}
	return -1;
}

static void add_unknowns(struct system *system, const struct x86_sum *sum)
{
	x86_sum__for_each_term(sum, term) {
		if (column_of(system, term->unknown) < 0)
			system->unknowns[system->nr_unknowns++] = term->unknown;
	}
}

static void choose_equations(struct system *system, const struct x86_equations *equations,
			     const struct x86_sum *wanted)
{
	bool is_chosen[X86_MAX_EQUATIONS] = { false };

	add_unknowns(system, wanted);
	for (int column = 0; column < system->nr_unknowns; column++) {
		for (int i = 0; i < equations->nr && system->nr_rows < MAX_ROWS; i++) {
			const struct x86_sum *sum = &equations->sums[i];
			bool has_it = false;

			x86_sum__for_each_term(sum, term)
				has_it |= term->unknown == system->unknowns[column];
			if (!has_it || is_chosen[i] || system->nr_unknowns + sum->nr > MAX_UNKNOWNS)
				continue;

			is_chosen[i] = true;
			system->equations[system->nr_rows++] = i;
			add_unknowns(system, sum);
		}
	}
}

static void fill_row(struct row *row, const struct system *system, const struct x86_sum *sum)
{
	memset(row, 0, sizeof(*row));
	x86_sum__for_each_term(sum, term)
		row->factors[column_of(system, term->unknown)] = term->factor;
}

/* Subtract the multiple of @pivot from @row that clears the factor in @column. */
static void eliminate(struct row *row, const struct row *pivot, int column,
		      const struct system *system)
{
	long double times = row->factors[column] / pivot->factors[column];

	if (!times)
		return;
	for (int i = 0; i < system->nr_unknowns; i++)
		row->factors[i] -= times * pivot->factors[i];
	for (int i = 0; i < system->nr_rows; i++)
		row->weights[i] -= times * pivot->weights[i];
}

static int first_factor(const struct row *row, const struct system *system)
{
	for (int i = 0; i < system->nr_unknowns; i++) {
		if (fabsl(row->factors[i]) > TINY)
			return i;
	}
	return -1;
}

/* This is Gaussian elimination. The wanted sum is one more row, which must come out as zero. */
bool x86_equations__solve(const struct x86_equations *equations, const struct x86_sum *wanted,
			  struct x86_solution *solution)
{
	struct system system = { .nr_rows = 0 };
	struct row rows[MAX_ROWS], rest;

	choose_equations(&system, equations, wanted);
	fill_row(&rest, &system, wanted);
	for (int i = 0; i < system.nr_rows; i++) {
		fill_row(&rows[i], &system, &equations->sums[system.equations[i]]);
		rows[i].weights[i] = 1;
	}

	for (int i = 0; i < system.nr_rows; i++) {
		int column = first_factor(&rows[i], &system);

		if (column < 0)
			continue;
		for (int later = i + 1; later < system.nr_rows; later++)
			eliminate(&rows[later], &rows[i], column, &system);
		eliminate(&rest, &rows[i], column, &system);
	}
	if (first_factor(&rest, &system) >= 0)
		return false;

	memset(solution->weights, 0, equations->nr * sizeof(*solution->weights));
	solution->constant = wanted->constant;
	for (int i = 0; i < system.nr_rows; i++) {
		int equation = system.equations[i];

		if (fabsl(rest.weights[i]) > TINY * TINY) {
			solution->weights[equation] = -rest.weights[i];
			solution->constant += rest.weights[i] * equations->sums[equation].constant;
		}
	}
	return true;
}
