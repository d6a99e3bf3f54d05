// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "../x86/isa.h"
#include "work.h"

/* Where a loop mixes types, its floats matter most, and the widest limits its lanes. */
static unsigned int rank(const struct simd_work *work)
{
	unsigned int width = work->width == X86_WIDTH_UNKNOWN ? 1024 : work->width;
	bool is_float = work->element.kind && work->element.kind != 'i';

	return width << 16 | is_float << 8 | work->element.bits;
}

void simd_work__merge(struct simd_work *work, const struct simd_work *more)
{
	u8 isa = x86_isa__newer(work->isa, more->isa);
	bool opaque = work->opaque || more->opaque;

	if (rank(more) > rank(work))
		*work = *more;
	work->isa = isa;
	work->opaque = opaque;
}

void simd_tally__add_insn(struct simd_tally *tally, const struct x86_vector_use *use)
{
	struct simd_work work = { use->width, use->isa, use->work_element, false, false };
	/* A gather has no scalar twin, so it shows vectorised code as arithmetic does. */
	enum x86_role role = use->role;

	if (!use->width)
		return;
	if (use->operation == X86_GATHERS)
		role = X86_ROLE_INTEGER;

	tally->streams |= use->streams || use->operation == X86_GATHERS;
	tally->opaque |= use->opaque && role != X86_ROLE_MOVE;
	if (use->width != X86_WIDTH_SCALAR) {
		if (use->width == X86_WIDTH_UNKNOWN)
			role = X86_ROLE_NONE;
		simd_work__merge(&tally->widest[role], &work);
		tally->lanes[role] += use->lanes ?: 1;
		tally->packed += role == X86_ROLE_FLOAT;
		tally->divides |= use->operation == X86_DIVIDES ||
				  use->operation == X86_TAKES_ROOT ||
				  x86_vector_use__estimates(use);
		tally->selects |= use->selects;
	} else if (role == X86_ROLE_FLOAT) {
		simd_work__merge(&tally->scalar, &work);
		tally->scalars++;
	} else {
		simd_work__merge(&tally->moved, &work);
	}
}

void simd_tally__add(struct simd_tally *tally, const struct simd_tally *more)
{
	for (int role = 0; role < X86_NR_ROLES; role++) {
		simd_work__merge(&tally->widest[role], &more->widest[role]);
		tally->lanes[role] += more->lanes[role];
	}
	simd_work__merge(&tally->scalar, &more->scalar);
	simd_work__merge(&tally->moved, &more->moved);
	tally->scalars += more->scalars;
	tally->packed += more->packed;
	tally->streams |= more->streams;
	tally->opaque |= more->opaque;
	tally->divides |= more->divides;
	tally->selects |= more->selects;
}

/*
 * Scalar code often works on whole registers: it moves them, flips signs with logic, and
 * converts with packed instructions. So such instructions count as vector work only if whole
 * vectors come from memory, or if the code has no scalar operation.
 */
struct simd_work simd_tally__work(const struct simd_tally *tally)
{
	bool has_scalars = tally->scalars || tally->moved.width;
	struct simd_work work = tally->widest[X86_ROLE_FLOAT];
	u32 lanes = tally->lanes[X86_ROLE_FLOAT];

	if (tally->streams || !has_scalars || (tally->lanes[X86_ROLE_UNPACK] && !tally->scalars)) {
		simd_work__merge(&work, &tally->widest[X86_ROLE_INTEGER]);
		lanes += tally->lanes[X86_ROLE_INTEGER];
	}
	if (!lanes && tally->streams && !has_scalars) {
		work = tally->widest[X86_ROLE_LOGIC];
		lanes = tally->lanes[X86_ROLE_LOGIC];
	}

	/* Scalar code may pack a few operations, such as those on the x and y of one point. */
	if (!lanes || tally->scalars > tally->packed ||
	    (!tally->streams && lanes <= tally->scalars))
		work = tally->scalar;
	if (tally->widest[X86_ROLE_NONE].width == X86_WIDTH_UNKNOWN)
		work = tally->widest[X86_ROLE_NONE];

	work.opaque = tally->opaque;
	work.speculates = tally->divides && tally->selects;
	return work;
}

const char *simd_width__name(unsigned int width, char text[SIMD_WORD_LEN])
{
	switch (width) {
	case 0:
		return "-";
	case X86_WIDTH_SCALAR:
		return "scalar";
	case X86_WIDTH_UNKNOWN:
		return NULL;
	case X86_WIDTH_TILE:
		return "tile";
	default:
		scnprintf(text, SIMD_WORD_LEN, "%u", width);
		return text;
	}
}

const char *simd_element__name(struct x86_element element, char text[SIMD_WORD_LEN])
{
	if (!element.kind)
		return NULL;
	scnprintf(text, SIMD_WORD_LEN, "%c%s%u", element.kind, element.kind == 'b' ? "f" : "",
		  element.bits);
	return text;
}
