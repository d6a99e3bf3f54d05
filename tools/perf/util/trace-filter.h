/* SPDX-License-Identifier: GPL-2.0 */
/* A filter on the float fields of a probe, from the words of --reg-filter to the kernel's. */
#ifndef __PERF_TRACE_FILTER_H
#define __PERF_TRACE_FILTER_H

struct evsel;

/* Like evsel__append_tp_filter(), but "x == nan" becomes "x.class == nan". */
int evsel__append_float_filter(struct evsel *evsel, const char *filter);

#endif /* __PERF_TRACE_FILTER_H */
