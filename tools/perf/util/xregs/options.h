/* SPDX-License-Identifier: GPL-2.0 */
/* All that the options of a command which reads samples ask of the registers. */
#ifndef __PERF_XREGS_OPTIONS_H
#define __PERF_XREGS_OPTIONS_H

#include <stdio.h>
#include <linux/list.h>

#include "key.h"

struct option;

struct xregs_query {
	struct list_head filters;
	struct list_head types;
	/* perf script's fields, each with a bit for the types of event that show it */
	struct xregs_field {
		struct xregs_key key;
		u32 event_types;
	} *fields;
	unsigned int nr_fields;
	/* The first mistake. parse_options() would bury its message under the usage. */
	int err;
	bool checked;
};

#define XREGS_QUERY_INIT(query) \
	{ .filters = LIST_HEAD_INIT((query).filters), .types = LIST_HEAD_INIT((query).types) }

#define OPT_XREGS_FILTER(query)								\
	OPT_CALLBACK(0, "reg-filter", query, "condition",				\
		     "only samples with such a register, as in xmm0.f64=nan or 'ymm1.f32.any<0'", \
		     xregs_query__parse_filter)
#define OPT_XREGS_TYPE(query)								\
	OPT_CALLBACK(0, "reg-type", query, "[event:][reg=]type,...",			\
		     "show vector registers as lanes of a type, such as f64",		\
		     xregs_query__parse_types)

int xregs_query__parse_filter(const struct option *opt, const char *str, int unset);
int xregs_query__parse_types(const struct option *opt, const char *str, int unset);
/* Return false if @name is not meant as such a field. */
bool xregs_query__add_field(struct xregs_query *query, const char *name, u32 event_types);
void xregs_query__drop_fields(struct xregs_query *query, u32 event_types);
void xregs_query__exit(struct xregs_query *query);

/*
 * Return the error from parsing the options, if any. Otherwise check that the events have what
 * the options and sort keys ask for. A pipe has no events yet, so there
 * xregs_query__filter_out() makes that check at the first sample.
 */
int xregs_query__check(struct xregs_query *query, struct evlist *evlist);
/* Return 1 to drop the sample, 0 to keep it, or an error. */
int xregs_query__filter_out(struct xregs_query *query, const struct xregs_sample *at);
void xregs_query__fprintf_fields(const struct xregs_query *query, const struct xregs_sample *at,
				 unsigned int event_type, FILE *fp);

#endif /* __PERF_XREGS_OPTIONS_H */
