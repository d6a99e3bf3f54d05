/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PROBE_EXPORT_H
#define __PERF_PROBE_EXPORT_H

struct perf_probe_event;
struct probe_trace_event;

/*
 * If @pev is on a library's IFUNC, or on a name with several versions, place a
 * uprobe on each function behind it. Their arguments are as they were typed.
 * Return their number, 0 for any other probe, or an error.
 */
int find_exported_probes(struct perf_probe_event *pev, struct probe_trace_event **tevs);

#endif /* __PERF_PROBE_EXPORT_H */
