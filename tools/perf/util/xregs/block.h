/* SPDX-License-Identifier: GPL-2.0 */
/* A sample's register block: its size, and the registers in it. */
#ifndef __PERF_XREGS_BLOCK_H
#define __PERF_XREGS_BLOCK_H

#include <sys/types.h>

#include "names.h"

struct evsel;
struct perf_event_attr;
struct perf_sample;
struct regs_dump;
struct xregs_types;

/* What follows a block's mask words if its ABI has PERF_SAMPLE_REGS_ABI_SIMD. */
struct simd_block {
	u64 nr_vectors;
	u64 vector_qwords;
	u64 nr_pred;
	u64 pred_qwords;
	u64 data[];
};

/*
 * These three are for any architecture. The first returns the bytes that the
 * SIMD part at @at takes, or -1 if it is damaged. The last returns its end.
 */
ssize_t simd_block__parse(struct regs_dump *regs, const struct perf_event_attr *attr,
			  enum xregs_side side, const void *at, const void *end);
size_t simd_block__size(const struct regs_dump *regs);
void *simd_block__synthesize(const struct regs_dump *regs, void *to);

/* What an evsel keeps of x86's extended registers. */
struct xregs_event {
	bool known;
	/* The side is x86's, and has the new layout or legacy XMM bits. */
	bool has[NR_XREGS_SIDES];
	struct xregs_set set[NR_XREGS_SIDES];
	/* How to show them, or NULL for hex */
	const struct xregs_types *types;
};

/* The event's attr must be final. */
const struct xregs_event *evsel__xregs(struct evsel *evsel);
/* The set that a side of @attr, which must be of x86, asks for. */
struct xregs_set xregs__requested(const struct perf_event_attr *attr, enum xregs_side side);

/* One side of a sample. */
struct xregs_block {
	const struct regs_dump *regs;
	struct xregs_set set;
	bool captured;
};

enum xreg_status {
	XREG_VALID,
	XREG_NOT_CAPTURED,
	XREG_NOT_RECORDED,
};

/* Return false if the sample has no block with extended registers on that side. */
bool xregs_block__find(struct xregs_block *block, struct evsel *evsel,
		       const struct perf_sample *sample, enum xregs_side side);
/* Get @reg's qwords, with zeros for what a shortened block leaves out. */
enum xreg_status xregs_block__get(const struct xregs_block *block, struct xreg reg,
				  u64 value[XREGS_MAX_QWORDS]);
/* The widest part of vectors 0-15 that is in use, in bits, or 0 if too few were recorded. */
unsigned int xregs_block__width_in_use(const struct xregs_block *block);

/* Call @fn for each register, the general ones too. @value is NULL if it was not captured. */
typedef void (*xregs_fn)(void *arg, const char *name, struct xreg reg, const u64 *value);
void xregs_block__for_each(const struct xregs_block *block, xregs_fn fn, void *arg);

#endif /* __PERF_XREGS_BLOCK_H */
