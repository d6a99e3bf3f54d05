/* SPDX-License-Identifier: GPL-2.0 */
/* The f32 and f64 fields of probe events, which libtraceevent takes for integers. */
#ifndef __PERF_TRACE_FLOAT_H
#define __PERF_TRACE_FLOAT_H

#include <stdbool.h>
#include <linux/types.h>

struct lane_type;
struct tep_event;
struct tep_format_field;
struct trace_seq;

/* The NaN that the kernel records for a value that it could not read. */
static inline u64 trace_float__fault(unsigned int size)
{
	return size == sizeof(u32) ? 0x7f80fa17 : 0x7ff0fa17fa17fa17;
}

/* Return -1, with a message, if a float field of @event has not the size of its type. */
int trace_float__check(const struct tep_event *event);
/* The type of a float field or of its elements, or NULL. */
const struct lane_type *trace_float__type(const struct tep_format_field *field);
/* Get element @i of a float field. Return false if the kernel could not read it. */
bool trace_float__get(struct tep_format_field *field, const void *data, unsigned int i,
		      double *value);
/* These two return false if @field has no floats. The second orders them as numbers. */
bool trace_float__print_field(struct trace_seq *s, const void *data,
			      struct tep_format_field *field);
bool trace_float__compare(struct tep_format_field *field, const void *a, const void *b, s64 *order);
/* Turn each f64(0x...) that the format of @event has printed into its number. */
void trace_float__decode(struct trace_seq *s, const struct tep_event *event);

#endif /* __PERF_TRACE_FLOAT_H */
