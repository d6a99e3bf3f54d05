/* SPDX-License-Identifier: GPL-2.0 */
/* The numbers in the fields of a tracepoint or a probe, as the lanes of a key. */
#ifndef __PERF_XREGS_FIELD_KEYS_H
#define __PERF_XREGS_FIELD_KEYS_H

#include <linux/compiler.h>

#include "lanes.h"
#include "named-key.h"

/* This needs libtraceevent. */
#ifdef HAVE_XREGS_FIELD_KEYS
/* The type of a field that has numbers, and how many it has. Or NULL. */
const struct lane_type *xregs__field_type(struct evsel *evsel, const char *name,
					  unsigned int *lanes);
/* Return false if the kernel could not read the field. */
bool xregs__field_lane(const struct xregs_sample *at, const char *name,
		       const struct lane_type *type, unsigned int lane, u64 *bits);
#else
static inline const struct lane_type *xregs__field_type(struct evsel *evsel __maybe_unused,
							const char *name __maybe_unused,
							unsigned int *lanes __maybe_unused)
{
	return NULL;
}

static inline bool xregs__field_lane(const struct xregs_sample *at __maybe_unused,
				     const char *name __maybe_unused,
				     const struct lane_type *type __maybe_unused,
				     unsigned int lane __maybe_unused, u64 *bits __maybe_unused)
{
	return false;
}
#endif

#endif /* __PERF_XREGS_FIELD_KEYS_H */
