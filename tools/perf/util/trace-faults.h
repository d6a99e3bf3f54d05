/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arguments of a probe that the kernel could not read. perf probe gives such a probe a
 * last field, __faults, which has a bit for each of the others.
 */
#ifndef __PERF_TRACE_FAULTS_H
#define __PERF_TRACE_FAULTS_H

#include <stdbool.h>

#define TRACE_FAULTS_FIELD	"__faults"
#define TRACE_FAULTS_MAX_FIELDS	64
#define TRACE_FAULT_TEXT	"(fault)"

struct tep_event;
struct tep_format_field;
struct trace_seq;

/* Make that field a common one of @event, so that scripts get the same arguments as without it. */
void trace_faults__hide(struct tep_event *event);
/* Could the kernel not read @field for the record @data? */
bool trace_faults__has(const struct tep_format_field *field, const void *data);
/* @s has the record @data, as the format of @event prints it. Put in the marks. */
void trace_faults__mark(struct trace_seq *s, const struct tep_event *event, const void *data);

#endif /* __PERF_TRACE_FAULTS_H */
