/* SPDX-License-Identifier: GPL-2.0 */
/* --reg-type: the lanes that each register of each event is shown as. */
#ifndef __PERF_XREGS_REG_TYPE_H
#define __PERF_XREGS_REG_TYPE_H

#include <linux/list.h>

#include "lanes.h"
#include "names.h"

struct evlist;

struct xregs_types {
	struct list_head node;
	/* The event that these are for, or NULL for all */
	char *event;
	const struct lane_type *of_vectors;
	/* By XREG_VECTOR or XREG_PRED, and number */
	struct xreg_type {
		const struct lane_type *type;
		/* The width that it was named with */
		unsigned int qwords;
		/* It was named alone, and not as one of many. */
		bool required;
	} regs[2][XREGS_NR_VECTORS];
};

/* Add [EVENT:][REGISTER=]TYPE,... to a list of struct xregs_types. */
int xregs_types__add(struct list_head *list, const char *text);
void xregs_types__delete_all(struct list_head *list);
/* Give each event its types, and see that they all apply to something. */
int xregs_types__apply(struct list_head *list, struct evlist *evlist);

/* Return @reg's type, or NULL, and narrow @reg to the width that it is shown with. */
const struct lane_type *xregs_types__of(const struct xregs_types *types, struct xreg *reg);

#endif /* __PERF_XREGS_REG_TYPE_H */
