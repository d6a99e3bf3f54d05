// SPDX-License-Identifier: GPL-2.0
/* Whether some code is scalar or vectorised, and with what. */
#include <linux/kernel.h>

#include "flow.h"
#include "isa.h"

static unsigned int rank(const struct simd_work *work)
{
	/* Where a loop mixes types, its floats matter most, and the widest limits its lanes. */
	return (work->width == SIMD_UNKNOWN_WIDTH ? 1024 : work->width) << 16 |
	       (work->kind == 'f') << 8 | work->bits;
}

void simd_work__merge(struct simd_work *work, const struct simd_work *more)
{
	u8 isa = simd_isa__newer(work->isa, more->isa);
	bool opaque = work->opaque || more->opaque;

	if (rank(more) > rank(work))
		*work = *more;
	work->isa = isa;
	work->opaque = opaque;
}

void simd_tally__add_insn(struct simd_tally *tally, const struct simd_insn *insn)
{
	struct simd_work work = { .width = insn->width, .isa = insn->isa };

	if (!insn->width)
		return;

	if (insn->type) {
		work.kind = insn->type->kind;
		work.bits = insn->type->bits;
	}
	tally->streams |= insn->streams;
	tally->opaque |= insn->opaque && insn->role != ROLE_MOVE;

	if (insn->width != SIMD_SCALAR) {
		simd_work__merge(&tally->widest[insn->role], &work);
		tally->lanes[insn->role] += insn->lanes;
		tally->other_unit |= insn->width == SIMD_UNKNOWN_WIDTH;
		tally->divides |= insn->divides;
		tally->selects |= insn->selects;
	} else if (insn->role == ROLE_FLOAT) {
		simd_work__merge(&tally->scalar, &work);
		tally->scalars++;
	} else {
		tally->moves_scalars = true;
	}
}

void simd_tally__add(struct simd_tally *tally, const struct simd_tally *more)
{
	for (int role = 0; role <= ROLE_FLOAT; role++) {
		simd_work__merge(&tally->widest[role], &more->widest[role]);
		tally->lanes[role] += more->lanes[role];
	}
	simd_work__merge(&tally->scalar, &more->scalar);
	tally->scalars += more->scalars;
	tally->streams |= more->streams;
	tally->moves_scalars |= more->moves_scalars;
	tally->opaque |= more->opaque;
	tally->other_unit |= more->other_unit;
	tally->divides |= more->divides;
	tally->selects |= more->selects;
}

/*
 * Scalar code is full of whole registers: it moves them, flips signs with logic,
 * and converts with packed instructions. So those count only where whole vectors
 * come from memory, or where no single number is in sight.
 */
struct simd_work simd_tally__work(const struct simd_tally *tally)
{
	bool has_scalars = tally->scalars || tally->moves_scalars;
	struct simd_work work = tally->widest[ROLE_FLOAT];
	u32 lanes = tally->lanes[ROLE_FLOAT];

	if (tally->streams || !has_scalars || (tally->lanes[ROLE_UNPACK] && !tally->scalars)) {
		simd_work__merge(&work, &tally->widest[ROLE_INTEGER]);
		lanes += tally->lanes[ROLE_INTEGER];
	}
	if (!lanes && tally->streams && !has_scalars) {
		work = tally->widest[ROLE_LOGIC];
		lanes = tally->lanes[ROLE_LOGIC];
	}

	/* A sum that must keep its order takes a scalar addition for each lane of a vector. */
	if (tally->streams ? 2 * lanes < tally->scalars : lanes <= tally->scalars)
		work = tally->scalar;
	if (tally->other_unit)
		work = tally->widest[ROLE_NONE];
	work.opaque = tally->opaque;
	work.speculates = tally->divides && tally->selects;
	return work;
}
