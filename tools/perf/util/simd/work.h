/* SPDX-License-Identifier: GPL-2.0 */
/* Whether some code is scalar or vectorised, and with what. */
#ifndef __PERF_SIMD_WORK_H
#define __PERF_SIMD_WORK_H

#include "../x86/vector.h"

/* The arithmetic of some code. All is 0 if it has none. */
struct simd_work {
	u16 width;
	u8 isa;
	struct x86_element element;
	/* Some of its values cannot be judged. */
	bool opaque;
	/* It divides in all lanes, and may then drop those that a condition rules out. */
	bool speculates;
};

/* The instructions of some code, added up. Start with zeros. */
struct simd_tally {
	/* By role, for the instructions on whole vectors */
	struct simd_work widest[X86_NR_ROLES];
	u32 lanes[X86_NR_ROLES];
	/* The arithmetic on single floats, and the moves of single numbers */
	struct simd_work scalar, moved;
	/* How many instructions compute with one float, and how many with a vector of floats */
	u32 scalars, packed;
	bool streams, opaque, divides, selects;
};

void simd_tally__add_insn(struct simd_tally *tally, const struct x86_vector_use *use);
void simd_tally__add(struct simd_tally *tally, const struct simd_tally *more);
struct simd_work simd_tally__work(const struct simd_tally *tally);

/* Keep the wider of the two, and the newer extension. */
void simd_work__merge(struct simd_work *work, const struct simd_work *more);

static inline bool simd_work__is_vector(const struct simd_work *work)
{
	return work->width >= 128;
}

static inline bool simd_work__is_scalar_float(const struct simd_work *work)
{
	return work->width == X86_WIDTH_SCALAR && work->element.kind == 'f';
}

static inline bool simd_work__is_x87(const struct simd_work *work)
{
	return work->element.bits == 80;
}

#define SIMD_WORD_LEN	8
/* These give a word such as "256" or "f32", "-" for none, or NULL for unknown. */
const char *simd_width__name(unsigned int width, char text[SIMD_WORD_LEN]);
const char *simd_element__name(struct x86_element element, char text[SIMD_WORD_LEN]);

#endif /* __PERF_SIMD_WORK_H */
