/* SPDX-License-Identifier: GPL-2.0 */
/* x86's extended registers in a sample: their block, their names and their values. */
#ifndef __PERF_XREGS_H
#define __PERF_XREGS_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/compiler.h>
#include <linux/perf_event.h>
#include <linux/types.h>

struct evlist;
struct evsel;
struct perf_sample;
struct regs_dump;

/* x86's <asm/perf_regs.h> clashes with that of other architectures, and stays out of here. */
#define XREGS_GPR_MASK		0xffffffULL
#define XREGS_MAX_QWORDS	8
#define XREGS_NAME_LEN		16

/* What follows a block's mask words if its ABI has PERF_SAMPLE_REGS_ABI_SIMD. */
struct simd_block {
	u64 nr_vectors;
	u64 vector_qwords;
	u64 nr_pred;
	u64 pred_qwords;
	u64 data[];
};

/* A set of extended registers, whichever layout carries them. */
struct xregs_set {
	u32 vectors;
	u32 qwords;	/* of each vector */
	u32 preds;
	u64 words;	/* R16-R31 and SSP, by their bits in sample_regs_* */
};

/* A vector or opmask register. A vector has the width of its name. */
struct xreg {
	bool pred;
	unsigned int nr;
	unsigned int qwords;
};

enum xreg_status {
	XREG_VALID,
	XREG_NOT_CAPTURED,
	XREG_NOT_RECORDED,
};

/* Return the bytes that the SIMD part at @at takes, or -1 if it is damaged. */
ssize_t xregs__parse(struct regs_dump *regs, const struct perf_event_attr *attr, bool intr,
		     const void *at, const void *end);
size_t xregs__size(const struct regs_dump *regs);
/* Write the SIMD part, if there is one, and return its end. */
void *xregs__synthesize(const struct regs_dump *regs, void *to);

/* The set that a side of @attr, which must be of x86, asks for. */
struct xregs_set xregs__requested(const struct perf_event_attr *attr, bool intr);
bool xregs__set_is_empty(const struct xregs_set *set);
bool xregs__set_has(const struct xregs_set *set, struct xreg reg);
bool evsel__has_xregs(struct evsel *evsel, bool intr);
/*
 * Unless an event has @reg, tell what @user needs and exit. The time for this
 * is the first sample, as a pipe has not told of its events before.
 */
void evlist__need_xreg(struct evlist *evlist, struct xreg reg, const char *user);
/* Exit as parse_options() does, but without burying the message under the usage. */
void xregs_usage_err(const char *format, ...) __printf(1, 2) __noreturn;

/* Strip blanks and an assembler's %, in place. */
char *xregs__trim(char *name);
/* Parse a class, a register or a range, such as ymm, k1, zmm0-3, r16 or ssp. */
bool xregs__parse_name(const char *name, struct xregs_set *set);
const char *xregs__class_name(unsigned int qwords);
const char *xregs__name(struct xreg reg, char buf[XREGS_NAME_LEN]);
/* The name of a bit of sample_regs_*. */
const char *xregs__word_name(unsigned int bit, bool simd, char buf[XREGS_NAME_LEN]);

/* The accessors below take a side of a sample of an event with evsel__has_xregs(). */
struct xregs_side {
	const struct regs_dump *regs;
	struct xregs_set set;
	bool captured;
};

bool xregs__side(struct xregs_side *side, struct evsel *evsel, const struct perf_sample *sample,
		 bool intr);
/* Get @reg's qwords, with zeros for what a shortened block leaves out. */
enum xreg_status xregs__value(const struct xregs_side *side, struct xreg reg,
			      u64 value[XREGS_MAX_QWORDS]);

/* Call @fn for each register. @reg is NULL for a plain word, and @value if it was not captured. */
typedef void (*xregs_fn)(void *arg, const char *name, const struct xreg *reg, const u64 *value);
void xregs__for_each(const struct xregs_side *side, xregs_fn fn, void *arg);

#endif /* __PERF_XREGS_H */
