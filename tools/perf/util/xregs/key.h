/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one grammar of sort keys, filters and fields:
 *
 *   REGISTER.TYPE[.LANE|.any][.class|.log10|.log2]
 *   FIELD[.LANE|.any][.class|.log10|.log2]
 *
 * REGISTER may be a class, for any of its registers. There are also kN.ones,
 * the registers that are one word, and keys with a name, such as fp_mode.
 */
#ifndef __PERF_XREGS_KEY_H
#define __PERF_XREGS_KEY_H

#include "lanes.h"
#include "named-key.h"

struct evlist;

#define XREGS_KEY_LEN	64
#define XREGS_ANY_LANE	(~0U)

struct xregs_key {
	char text[XREGS_KEY_LEN];
	const struct xregs_named_key *named;
	/* One register, or those of which any counts */
	struct xregs_set regs;
	/* Or a tracepoint's field, which has a type only in an event */
	char field[XREGS_KEY_LEN];
	const struct lane_type *type;
	unsigned int lane;
	bool lane_is_implied;
	enum xregs_key_ending {
		XREGS_KEY_VALUE,
		XREGS_KEY_CLASS,
		XREGS_KEY_LOG10,
		XREGS_KEY_LOG2,
		XREGS_KEY_ONES,
	} ending;
};

/* Return 0, -ESRCH if @text is not meant as a key, or XREGS_EUSAGE if it is a wrong one. */
int xregs_key__parse(struct xregs_key *key, const char *text);
/* The same, for a key that has one value in a sample, as a column or a field must. */
int xregs_key__parse_single(struct xregs_key *key, const char *text);
/* Turn a named key, such as "loop", into a key for the event's field of the same name. */
void xregs_key__as_field(struct xregs_key *key);
bool xregs_key__equal(const struct xregs_key *a, const struct xregs_key *b);

/* Return 0 if an event has the values of @key, or else tell what @user needs. */
int xregs_key__check(const struct xregs_key *key, struct evlist *evlist, const char *user);
/* NULL for a field that @evsel lacks. */
const struct lane_type *xregs_key__type(const struct xregs_key *key, struct evsel *evsel);

bool evlist__has_xregs(struct evlist *evlist, const struct xregs_set *regs);
/* Return 0 if an event has one of @regs, or else tell what @user needs. */
int evlist__need_xregs(struct evlist *evlist, const struct xregs_set *regs, const char *user);

/*
 * Call @fn with the bits of each lane that @key names, until it returns true.
 * They come from REGS_USER if that side has the register, else from REGS_INTR.
 */
enum xreg_status xregs_key__for_each_lane(const struct xregs_key *key,
					  const struct xregs_sample *at,
					  bool (*fn)(void *arg, u64 bits), void *arg);
/* The key's one value. Values are in the order of the numbers that they stand for. */
enum xreg_status xregs_key__get(const struct xregs_key *key, const struct xregs_sample *at,
				u64 *value);
const char *xregs_key__format(const struct xregs_key *key, u64 value, char text[XREGS_TEXT_LEN]);

#endif /* __PERF_XREGS_KEY_H */
