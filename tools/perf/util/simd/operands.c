// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/kernel.h>

#include "operands.h"

/* What SSE makes of 0/0 */
#define DEFAULT_NAN_32	0xffc00000

const struct lane_type *simd_operands__type(const struct simd_operands *operands, int nr)
{
	struct x86_element element = simd_operands__at(operands, nr)->element;

	return element.kind ? lane_type__of(element.kind, element.bits) : NULL;
}

u64 simd_operands__lane(const struct simd_operands *operands, int nr, unsigned int lane)
{
	return lane_type__get(simd_operands__type(operands, nr), operands->values[nr], lane);
}

unsigned int simd_operands__blank_lanes(const struct simd_operands *operands, int nr, bool or_nan)
{
	unsigned int lanes = simd_operands__at(operands, nr)->lanes, used = lanes;

	for (; used; used--) {
		u64 bits = simd_operands__lane(operands, nr, used - 1);

		if (bits && !(or_nan && bits == DEFAULT_NAN_32))
			break;
	}
	return lanes - used;
}

bool simd_operands__may_be_short(const struct simd_operands *operands)
{
	return operands->use.arithmetic && operands->use.width == 128 && operands->use.lanes == 4;
}

/* Compilers keep two or three floats in a register of four, and compute with the rest too. */
u64 simd_operands__padding(const struct simd_operands *operands)
{
	unsigned int lanes = operands->use.lanes, least = lanes, most = 0, padding;
	bool may_be_short = simd_operands__may_be_short(operands);

	for (int i = 0; operands->use.arithmetic && i < X86_MAX_INPUTS; i++) {
		if (simd_operands__knows(operands, i)) {
			unsigned int blank = simd_operands__blank_lanes(operands, i, may_be_short);

			least = min(least, blank);
			most = max(most, blank);
		}
	}

	/* If all lanes are blank, then the zeros are data. */
	padding = least < lanes ? least : 0;
	if (may_be_short) {
		/* One input may have numbers in all its lanes, if it is a constant. */
		if (most < lanes)
			padding = most;
		if (simd_operands__knows(operands, SIMD_RESULT)) {
			padding = max(padding,
				      simd_operands__blank_lanes(operands, SIMD_RESULT, true) % 4);
		}
		padding = min(padding, 2U);
	}
	return padding ? GENMASK_ULL(lanes - 1, lanes - padding) : 0;
}

void simd_operands__fprintf(const struct simd_operands *operands, int nr, u64 active, u64 marked,
			    FILE *fp)
{
	const struct x86_vector_operand *operand = simd_operands__at(operands, nr);
	const struct lane_type *type = simd_operands__type(operands, nr);
	struct xreg reg = { XREG_VECTOR, operand->nr, operand->qwords };
	char text[LANE_TEXT_LEN];

	if (!type)
		return;

	fprintf(fp, " %s:", operand->qwords ? xreg__name(reg, text) : "memory");
	if (!simd_operands__knows(operands, nr)) {
		fputs("unknown", fp);
		return;
	}

	for (unsigned int lane = 0; lane < operand->lanes; lane++) {
		u64 bits = simd_operands__lane(operands, nr, lane);

		fputc(lane ? ',' : '{', fp);
		fputs(active >> lane & 1 ? lane_type__format(type, bits, text) : "_", fp);
		if (marked >> lane & 1)
			fputc('*', fp);
	}
	fputc('}', fp);
}
