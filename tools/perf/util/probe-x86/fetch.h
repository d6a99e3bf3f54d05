/* SPDX-License-Identifier: GPL-2.0 */
/* From a value to the kernel's fetch arguments. */
#ifndef __PERF_PROBE_X86_FETCH_H
#define __PERF_PROBE_X86_FETCH_H

#include "value.h"

struct probe_trace_event;

/*
 * Append an argument for each scalar. One that cannot be fetched gets a message,
 * and an argument without a value, as another site of the probe may have it.
 */
int value__append(struct value *value, struct probe_trace_event *tev);

#endif /* __PERF_PROBE_X86_FETCH_H */
