/* SPDX-License-Identifier: GPL-2.0 */
/* IEEE 754 numbers in trace events, handled with integers alone. @size is 4 or 8. */
#ifndef _TRACE_FLOAT_H
#define _TRACE_FLOAT_H

#include <linux/types.h>

#define TRACE_FLOAT_TEXT_LEN	32
/* The significant digits that a constant may have */
#define TRACE_FLOAT_MAX_DIGITS	40

enum trace_float_class {
	TRACE_FLOAT_ZERO,
	TRACE_FLOAT_SUBNORMAL,
	TRACE_FLOAT_NORMAL,
	TRACE_FLOAT_INF,
	TRACE_FLOAT_NAN,
	TRACE_FLOAT_FAULT,
	NR_TRACE_FLOAT_CLASSES
};

enum trace_float_order {
	TRACE_FLOAT_LESS	= 1,
	TRACE_FLOAT_EQUAL	= 2,
	TRACE_FLOAT_GREATER	= 4,
	TRACE_FLOAT_UNORDERED	= 8,
};

extern const char * const trace_float_class_names[NR_TRACE_FLOAT_CLASSES];

/* A value that could not be read is recorded as this signalling NaN. User space knows it. */
static inline u64 trace_float_fault(unsigned int size)
{
	return size == sizeof(u32) ? 0x7f80fa17 : 0x7ff0fa17fa17fa17;
}

static inline u64 trace_float_load(const void *field, unsigned int size)
{
	return size == sizeof(u32) ? *(const u32 *)field : *(const u64 *)field;
}

/* The size of an event's field of that type if it is a float, and else 0. */
unsigned int trace_float_size(const char *type);
/* The same, but for an array of floats it is the size of an element. */
unsigned int trace_float_within(const char *type);
enum trace_float_class trace_float_class(u64 bits, unsigned int size);
enum trace_float_order trace_float_compare(u64 a, u64 b, unsigned int size);
/* Ranks are in the order of the values. After infinity come all NaNs as one, and a fault. */
u64 trace_float_rank(u64 bits, unsigned int size);
u64 trace_float_unrank(u64 rank, unsigned int size);

int trace_float_parse(const char *text, unsigned int len, unsigned int size, u64 *bits);
const char *trace_float_format(u64 bits, unsigned int size, char text[TRACE_FLOAT_TEXT_LEN]);

#endif /* _TRACE_FLOAT_H */
