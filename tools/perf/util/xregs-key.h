/* SPDX-License-Identifier: GPL-2.0 */
/* One number out of a sample's extended registers, such as xmm0.f64 or k1.ones. */
#ifndef __PERF_XREGS_KEY_H
#define __PERF_XREGS_KEY_H

#include "xregs.h"
#include "xregs-lane.h"

struct option;

struct xregs_key {
	enum { XREGS_KEY_LANE, XREGS_KEY_CLASS, XREGS_KEY_ONES, XREGS_KEY_WIDTH } kind;
	struct xreg reg;
	const struct lane_type *type;
	unsigned int lane;
};

/* Return false if @text is not meant as a key, and exit if it is a wrong one. */
bool xregs_key__parse(struct xregs_key *key, const char *text);
/* Exit, with a message, unless an event has what @key needs. */
void xregs_key__check(const struct xregs_key *key, struct evlist *evlist, const char *text);
/* The value comes from REGS_USER if that side has the register, else from REGS_INTR. */
enum xreg_status xregs_key__get(const struct xregs_key *key, struct evsel *evsel,
				const struct perf_sample *sample, u64 *value);
const char *xregs_key__format(const struct xregs_key *key, enum xreg_status status, u64 value,
			      char text[LANE_TEXT_LEN]);

/* perf script's --reg-filter */
int xregs__parse_filter(const struct option *opt, const char *str, int unset);
bool xregs__filter_out(struct evsel *evsel, const struct perf_sample *sample);

#endif /* __PERF_XREGS_KEY_H */
