/* SPDX-License-Identifier: GPL-2.0 */
/* Where the probes of an x86-64 function go, so that each call counts once and none is harmed. */
#ifndef __PERF_PROBE_X86_SITES_H
#define __PERF_PROBE_X86_SITES_H

struct perf_probe_event;
struct probe_trace_event;

/* Move, multiply or refuse the probes in @tevs. Return their new number, or an error. */
int probe_x86__make_safe(struct perf_probe_event *pev, struct probe_trace_event **tevs, int ntevs);

#endif /* __PERF_PROBE_X86_SITES_H */
