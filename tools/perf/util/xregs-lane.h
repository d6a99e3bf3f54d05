/* SPDX-License-Identifier: GPL-2.0 */
/* The lanes of a vector register as numbers. */
#ifndef __PERF_XREGS_LANE_H
#define __PERF_XREGS_LANE_H

#include <linux/types.h>

#define LANE_TYPE_NAMES	"f16, bf16, f32, f64, i8 to i64, u8 to u64 and x8 to x64"
#define LANE_TEXT_LEN	32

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

const struct lane_type *lane_type__find(const char *name);
/* The bits of a lane. Lane 0 is the lowest. */
u64 lane_type__get(const struct lane_type *type, const u64 *qwords, unsigned int lane);
enum float_class lane_type__class(const struct lane_type *type, u64 bits);
/* A float becomes the shortest text that reads back to the same bits. */
const char *lane_type__format(const struct lane_type *type, u64 bits, char text[LANE_TEXT_LEN]);

#endif /* __PERF_XREGS_LANE_H */
