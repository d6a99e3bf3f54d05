// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/log2.h>

#include "../evsel.h"
#include "../sample.h"
#include "../trace-event.h"
#include "../trace-faults.h"
#include "../trace-float.h"
#include "field-keys.h"

const struct lane_type *xregs__field_type(struct evsel *evsel, const char *name,
					  unsigned int *lanes)
{
	struct tep_format_field *field = evsel__field(evsel, name);
	unsigned int size;

	if (!field || field->flags & (TEP_FIELD_IS_STRING | TEP_FIELD_IS_DYNAMIC))
		return NULL;

	*lanes = field->flags & TEP_FIELD_IS_ARRAY ? field->arraylen : 1;
	size = *lanes ? field->size / *lanes : 0;
	if (!is_power_of_2(size) || size > sizeof(u64))
		return NULL;
	if (trace_float__type(field))
		return trace_float__type(field);
	return lane_type__of(field->flags & TEP_FIELD_IS_SIGNED ? 'i' : 'u', 8 * size);
}

bool xregs__field_lane(const struct xregs_sample *at, const char *name,
		       const struct lane_type *type, unsigned int lane, u64 *bits)
{
	struct tep_format_field *field = evsel__field(at->evsel, name);
	unsigned int size = type->bits / 8;
	u64 offset = (u32)field->offset + (u64)lane * size;

	if (offset + size > at->sample->raw_size || trace_faults__has(field, at->sample->raw_data))
		return false;

	*bits = tep_read_number(field->event->tep, at->sample->raw_data + offset, size);
	return type->kind != 'f' || *bits != trace_float__fault(size);
}
