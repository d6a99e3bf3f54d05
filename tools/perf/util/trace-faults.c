// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "trace-event.h"
#include "trace-faults.h"

void trace_faults__hide(struct tep_event *event)
{
	struct tep_format_field **last = &event->format.fields;
	struct tep_format_field **end = &event->format.common_fields;

	while (*last && (*last)->next)
		last = &(*last)->next;
	if (!*last || strcmp((*last)->name, TRACE_FAULTS_FIELD))
		return;

	while (*end)
		end = &(*end)->next;
	*end = *last;
	*last = NULL;
	event->format.nr_fields--;
	event->format.nr_common++;
}

static struct tep_format_field *faults_field(const struct tep_event *event)
{
	return tep_find_common_field((struct tep_event *)event, TRACE_FAULTS_FIELD);
}

bool trace_faults__has(const struct tep_format_field *field, const void *data)
{
	const struct tep_format_field *other = field->event->format.fields;
	struct tep_format_field *faults = faults_field(field->event);
	unsigned long long bits;

	if (!faults || tep_read_number_field(faults, data, &bits))
		return false;

	/* The addresses that the kernel records before the arguments have no bits. */
	for (; other && other != field; other = other->next) {
		if (!strstarts(other->name, "__probe_"))
			bits >>= 1;
	}
	return other && !strstarts(field->name, "__probe_") && (bits & 1);
}

/* Copy @text up to the value of the field @name, and return the rest. A string has quotes. */
static const char *copy_to_value(struct trace_seq *s, const char *text, const char *name)
{
	size_t length = strlen(name);
	bool is_quoted = false;

	for (; *text; text++) {
		is_quoted ^= *text == '"';
		if (!is_quoted && *text == ' ' && !strncmp(text + 1, name, length) &&
		    text[1 + length] == '=')
			break;
		trace_seq_putc(s, *text);
	}
	return *text ? text + length + 2 : text;
}

void trace_faults__mark(struct trace_seq *s, const struct tep_event *event, const void *data)
{
	char *copy = faults_field(event) ? strndup(s->buffer, s->len) : NULL;
	const char *rest = copy;

	if (!copy)
		return;

	trace_seq_reset(s);
	for (const struct tep_format_field *f = event->format.fields; f; f = f->next) {
		if (!trace_faults__has(f, data) || (f->flags & TEP_FIELD_IS_STRING))
			continue;

		rest = copy_to_value(s, rest, f->name);
		trace_seq_printf(s, " %s=" TRACE_FAULT_TEXT, f->name);
		rest += strcspn(rest, " ");
	}
	copy_to_value(s, rest, TRACE_FAULTS_FIELD);
	trace_seq_terminate(s);
	free(copy);
}
