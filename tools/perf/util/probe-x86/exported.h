/* SPDX-License-Identifier: GPL-2.0 */
/* The code behind the name of an x86-64 library's function. */
#ifndef __PERF_PROBE_X86_EXPORTED_H
#define __PERF_PROBE_X86_EXPORTED_H

struct perf_probe_event;
struct probe_trace_event;

/*
 * If the function of @pev is an IFUNC or has several versions, return the number
 * of probes in @tevs, whose variables are yet to be found. Else return 0 or an error.
 */
int probe_x86__find_exported(struct perf_probe_event *pev, struct probe_trace_event **tevs);

#endif /* __PERF_PROBE_X86_EXPORTED_H */
