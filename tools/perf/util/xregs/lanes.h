/* SPDX-License-Identifier: GPL-2.0 */
/* The lanes of a vector register as numbers. */
#ifndef __PERF_XREGS_LANES_H
#define __PERF_XREGS_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "to-chars.h"

#define LANE_TYPE_NAMES	"f16, bf16, f32, f64, i8 to i64, u8 to u64 and x8 to x64"
#define LANE_TEXT_LEN	(1 + TO_CHARS_LEN)

struct lane_type {
	const char *name;
	char kind;			/* f, i, u or x */
	unsigned int bits;
	unsigned int fraction_bits;	/* of a float */
};

enum float_class {
	FLOAT_ZERO,
	FLOAT_SUBNORMAL,
	FLOAT_NORMAL,
	FLOAT_INF,
	FLOAT_NAN,
	NR_FLOAT_CLASSES
};

extern const char * const float_class_names[NR_FLOAT_CLASSES];

/* The bits of a lane. Lane 0 is the lowest. */
static inline u64 lane_type__get(const struct lane_type *type, const u64 *qwords, unsigned int lane)
{
	unsigned int bit = lane * type->bits;

	return (qwords[bit / 64] >> bit % 64) & (~0ULL >> (64 - type->bits));
}

const struct lane_type *lane_type__find(const char *name);
const struct lane_type *lane_type__of(char kind, unsigned int bits);
enum float_class lane_type__class(const struct lane_type *type, u64 bits);
/* The first of nan, inf, subnormal, normal and zero that either is. */
enum float_class float_class__worse(enum float_class a, enum float_class b);
/* The worst class of those of the first @lanes whose bits are set in @mask. */
enum float_class lane_type__worst(const struct lane_type *type, const u64 *qwords,
				  unsigned int lanes, u64 mask);
double lane_type__to_double(const struct lane_type *type, u64 bits);

/* A float becomes the shortest text that reads back to the same bits. */
const char *lane_type__format(const struct lane_type *type, u64 bits, char text[LANE_TEXT_LEN]);
/*
 * Write @lanes values, at least one, separated by commas. @at needs LANE_TEXT_LEN bytes for
 * each. Return the end of the text, which has no NUL.
 */
char *lane_type__put_list(const struct lane_type *type, const u64 *qwords, unsigned int lanes,
			  char *at);
/* A float is rounded to its type, as a constant of C is. An integer must fit. */
bool lane_type__parse(const struct lane_type *type, const char *text, u64 *bits);

enum lane_order {
	LANE_UNORDERED	= 0,
	LANE_LESS	= 1,
	LANE_EQUAL	= 2,
	LANE_GREATER	= 4,
};

/* Compare by IEEE's rules. */
enum lane_order lane_type__compare(const struct lane_type *type, u64 a, u64 b);
/* Ranks are in the order of the values, with -0 before 0 and all NaNs as one at the end. */
u64 lane_type__rank(const struct lane_type *type, u64 bits);
u64 lane_type__unrank(const struct lane_type *type, u64 rank);
/*
 * A code for the interval between two powers of @base, 2 or 10, that holds the value. The codes
 * sort like the values, with NaN last.
 */
u64 lane_type__range(const struct lane_type *type, u64 bits, int base);
const char *lane_range__format(u64 range, int base, char *text, size_t size);

#endif /* __PERF_XREGS_LANES_H */
