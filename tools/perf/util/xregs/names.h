/* SPDX-License-Identifier: GPL-2.0 */
/* x86's classes of extended registers, and what they are called. */
#ifndef __PERF_XREGS_NAMES_H
#define __PERF_XREGS_NAMES_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>

/* x86's <asm/perf_regs.h> clashes with that of other architectures, and stays out of headers. */
#define XREGS_GPR_MASK		0xffffffULL
#define XREGS_LOW_VECTORS	0xffffU
#define XREGS_NR_VECTORS	32
#define XREGS_MAX_QWORDS	8
#define XREGS_NAME_LEN		16

enum xregs_side {
	XREGS_USER,
	XREGS_INTR,
	NR_XREGS_SIDES
};

/* A set of extended registers, whichever layout carries them. */
struct xregs_set {
	u32 vectors;
	u32 qwords;	/* of each vector */
	u32 preds;
	u64 words;	/* R16-R31, SSP and MXCSR, by their bits in sample_regs_* */
};

/*
 * One register. For a vector, @qwords is 2, 4 or 8 for XMM, YMM or ZMM. For a word, @nr is its
 * bit in sample_regs_user.
 */
struct xreg {
	enum { XREG_VECTOR, XREG_PRED, XREG_WORD } kind;
	unsigned int nr;
	unsigned int qwords;
};

/* What a CPU has or lacks as a whole, and the XSAVE component that shows it. */
struct xregs_group {
	const char *feature;
	struct xregs_set set;
	unsigned int component;
};

#define NR_XREGS_GROUPS	8
extern const struct xregs_group xregs_groups[NR_XREGS_GROUPS];
extern const struct xreg xreg_mxcsr;

bool xregs_set__is_empty(const struct xregs_set *set);
bool xregs_set__has(const struct xregs_set *set, struct xreg reg);
void xregs_set__add(struct xregs_set *set, const struct xregs_set *more);
unsigned int xregs_set__count(const struct xregs_set *set);
struct xreg xregs_set__first(const struct xregs_set *set);
/* The part of @set that is in @group. */
struct xregs_set xregs_set__within(const struct xregs_set *set, const struct xregs_group *group);
/* The least set of whole classes that has @set. */
struct xregs_set xregs_set__whole(const struct xregs_set *set);

/* Strip blanks and an assembler's %, in place. */
char *xregs__trim(char *name);
/* Parse a class, a register or a range, such as ymm, k1, zmm0-3, r16 or ssp. */
bool xregs_set__parse(struct xregs_set *set, const char *name);
/* The name of the vectors of that width, or NULL if there are none. */
const char *xregs__class_name(unsigned int qwords);
const char *xreg__name(struct xreg reg, char buf[XREGS_NAME_LEN]);
/* The name of a bit of sample_regs_*, with the new layout or the old. */
const char *xregs__word_name(unsigned int bit, bool simd, char buf[XREGS_NAME_LEN]);

/*
 * Tell the user of a mistake, in one line, and return this. A command that
 * gets it ends as after a wrong option, but leaves the message in sight.
 */
#define XREGS_EUSAGE	(-127)	/* 129, as a status */
int xregs__mistake(const char *format, ...) __printf(1, 2);

#endif /* __PERF_XREGS_NAMES_H */
