/* SPDX-License-Identifier: GPL-2.0 */
/* From the options to the attr, by way of what the running kernel offers. */
#ifndef __PERF_XREGS_RECORD_H
#define __PERF_XREGS_RECORD_H

#include <stdio.h>

#include "names.h"

struct evlist;
struct evsel;

/* What -I and --user-regs name beyond the bits of sample_regs_*. */
struct xregs_request {
	struct xregs_set set[NR_XREGS_SIDES];
	/* For messages: the first name, and the first of each of xregs_groups */
	char first[XREGS_NAME_LEN];
	char asked_as[NR_XREGS_GROUPS][XREGS_NAME_LEN];
	/* The kernel takes no less than a whole class, like Linux 7.4. */
	bool whole_classes;
	/* The events before the one with this index go without. */
	int first_event;
	int err;
};

/*
 * Add the registers that @name stands for. Return false only if this machine is not x86. An
 * unknown name is reported at once, and xregs_request__check() returns its error later.
 */
bool xregs_request__add(struct xregs_request *request, const char *name, enum xregs_side side);
/*
 * Once the events are known, check that the kernel can sample the requested registers. If it
 * refuses them, print why and return XREGS_EUSAGE.
 */
int xregs_request__check(struct xregs_request *request, struct evlist *evlist);
void xregs__list(FILE *fp);
/* Can this machine sample the register or class @name? */
bool xregs__can_sample(const char *name);

void evsel__config_xregs(struct evsel *evsel, const struct xregs_request *request);
/* Explain a failure to open @evsel, or return 0 if its registers are not the cause. */
int evsel__xregs_strerror(struct evsel *evsel, int err, char *msg, size_t size);

#endif /* __PERF_XREGS_RECORD_H */
