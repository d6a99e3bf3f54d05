/* SPDX-License-Identifier: GPL-2.0 */
/* Taking the SIMD layout out of a file, for readers that do not know it. */
#ifndef __PERF_XREGS_STRIP_H
#define __PERF_XREGS_STRIP_H

struct evlist;
struct perf_event_attr;
union perf_event;

void xregs__strip_attr(struct perf_event_attr *attr);
/*
 * Return @event as it is to be written: itself, or @copy, which must have
 * PERF_SAMPLE_MAX_SIZE bytes. Return NULL for a damaged sample.
 */
union perf_event *xregs__strip_event(struct evlist *evlist, union perf_event *event,
				     union perf_event *copy);

#endif /* __PERF_XREGS_STRIP_H */
