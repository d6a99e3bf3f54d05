// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "debug.h"
#include "trace-event.h"
#include "trace-float.h"
#include "xregs/lanes.h"

static const struct lane_type *type_at(const char *text)
{
	if (!strstarts(text, "f32") && !strstarts(text, "f64"))
		return NULL;
	return lane_type__find(text[1] == '3' ? "f32" : "f64");
}

const struct lane_type *trace_float__type(const struct tep_format_field *field)
{
	const struct lane_type *type = type_at(field->type);

	return type && (!field->type[3] || field->type[3] == '[') ? type : NULL;
}

int trace_float__check(const struct tep_event *event)
{
	for (const struct tep_format_field *f = event->format.fields; f; f = f->next) {
		const struct lane_type *type = trace_float__type(f);
		u64 count = f->flags & TEP_FIELD_IS_ARRAY ? f->arraylen : 1;

		if (type && (!count || count * type->bits / 8 != (u64)f->size)) {
			pr_err("Damaged file: the field %s of %s is an %s, but has %d bytes\n",
			       f->name, event->name, f->type, f->size);
			return -1;
		}
	}
	return 0;
}

static void put_float(struct trace_seq *s, const struct lane_type *type, u64 bits)
{
	char text[LANE_TEXT_LEN];

	trace_seq_puts(s, bits == trace_float__fault(type->bits / 8) ? "(fault)" :
			  lane_type__format(type, bits, text));
}

static u64 element(struct tep_format_field *field, const struct lane_type *type, const void *data,
		   unsigned int i)
{
	return tep_read_number(field->event->tep, data + field->offset + i * type->bits / 8,
			       type->bits / 8);
}

bool trace_float__get(struct tep_format_field *field, const void *data, unsigned int i,
		      double *value)
{
	const struct lane_type *type = trace_float__type(field);
	u64 bits = element(field, type, data, i);

	*value = lane_type__to_double(type, bits);
	return bits != trace_float__fault(type->bits / 8);
}

bool trace_float__print_field(struct trace_seq *s, const void *data, struct tep_format_field *field)
{
	const struct lane_type *type = trace_float__type(field);
	bool array = field->flags & TEP_FIELD_IS_ARRAY;

	if (!type)
		return false;

	for (unsigned int i = 0; i < field->size * 8 / type->bits; i++) {
		trace_seq_puts(s, i ? "," : array ? "{" : "");
		put_float(s, type, element(field, type, data, i));
	}
	trace_seq_puts(s, array ? "}" : "");
	trace_seq_terminate(s);
	return true;
}

bool trace_float__compare(struct tep_format_field *field, const void *a, const void *b, s64 *order)
{
	const struct lane_type *type = trace_float__type(field);

	*order = 0;
	for (unsigned int i = 0; type && !*order && i < field->size * 8 / type->bits; i++) {
		u64 fault = trace_float__fault(type->bits / 8);
		u64 left = element(field, type, a, i), right = element(field, type, b, i);

		*order = (right == fault) - (left == fault);
		left = lane_type__rank(type, left);
		right = lane_type__rank(type, right);
		*order = *order ?: (right > left) - (right < left);
	}
	return type;
}

void trace_float__decode(struct trace_seq *s, const struct tep_event *event)
{
	const struct tep_format_field *field = event->format.fields;
	bool quoted = false;
	char *copy;

	while (field && !trace_float__type(field))
		field = field->next;
	copy = field ? strndup(s->buffer, s->len) : NULL;
	if (!copy)
		return;

	trace_seq_reset(s);
	for (char *at = copy; *at; at++) {
		/* A string that the probe has fetched stays as it is. */
		const struct lane_type *type = quoted ? NULL : type_at(at);
		char *end = NULL;
		u64 bits = type && strstarts(at + 3, "(0x") ? strtoull(at + 4, &end, 16) : 0;

		if (end && *end == ')') {
			put_float(s, type, bits);
			at = end;
		} else {
			quoted ^= *at == '"';
			trace_seq_putc(s, *at);
		}
	}
	trace_seq_terminate(s);
	free(copy);
}
