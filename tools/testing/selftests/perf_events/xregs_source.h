/* SPDX-License-Identifier: GPL-2.0 */
/* The event sources, and how to make each of them fire. */
#ifndef XREGS_SOURCE_H
#define XREGS_SOURCE_H

#include "xregs_ring.h"

enum source {
	CPU_CLOCK, TASK_CLOCK, PAGE_FAULT, CONTEXT_SWITCH, TRACEPOINT, AFTER_SLEEP,
	KPROBE, KRETPROBE, UPROBE, URETPROBE, BREAKPOINT, WATCHPOINT, BPF_OUTPUT,
	PMU, PEBS, LARGE_PEBS, IBS,
};

/* The function that the uprobes and the breakpoint are on. */
void probe_target(void);
void spin(unsigned long loops);

/* Stay on this CPU, and return the config of a hardware event for its type of core. */
__u64 core_event(enum perf_hw_id event);
/* Make @attr one for @source. Return false if this machine or user lacks the source. */
bool source_attr(struct perf_event_attr *attr, enum source source);
struct ring *source_open(const struct perf_event_attr *attr, enum source source, size_t pages);
/* The XSAVE components that @source can sample here. */
__u32 source_components(enum source source);
bool source_has_ssp(enum source source);

/* Make @source fire at least about once, without a change to the extended registers. */
void source_fire(enum source source);
/* Fire it @times with @state loaded. Fail the test if the state does not survive. */
void source_run(struct ring *ring, enum source source, const struct state *state, int times);

/* Attach to @fd a BPF program that writes @size bytes to the event @output, and returns 1. */
void attach_bpf(int fd, int prog_type, int output, unsigned int size);

/* A second task on this CPU, with its own values, that runs once for each call of partner_run(). */
#define OWNER_PARTNER	0xb0b
int partner_start(void);
void partner_run(void);

__u64 file_offset(void *address);
long read_number(const char *path);
long tracepoint_id(const char *name);

#endif /* XREGS_SOURCE_H */
