/* SPDX-License-Identifier: GPL-2.0 */
/* The x86-64 program or library that is to be probed. */
#ifndef __PERF_PROBE_X86_TARGET_H
#define __PERF_PROBE_X86_TARGET_H

#include "../x86/bounds.h"

struct perf_probe_event;

/* This folder's addresses are those that the file was linked for. The kernel takes offsets. */
struct probe_target {
	struct x86_image image;
	/* The section .text */
	u64 text, text_size;
	/* What to subtract from an address in the text to get its offset in the file */
	u64 text_bias;
};

/* Set pev->x86, if @pev is a probe in an x86-64 program or library. */
void probe_target__open(struct perf_probe_event *pev);
void probe_target__close(struct perf_probe_event *pev);

static inline bool probe_target__is_in_text(const struct probe_target *target, u64 address)
{
	return address - target->text < target->text_size;
}

/* Does the function that starts at @entry jump back to @address? */
bool probe_target__is_loop_head(struct probe_target *target, u64 entry, u64 address);
/* Those of @registers whose values the code from @address on uses before it writes them */
u64 probe_target__used_from(struct probe_target *target, u64 address, u64 registers);

#endif /* __PERF_PROBE_X86_TARGET_H */
