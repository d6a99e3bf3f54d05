/* SPDX-License-Identifier: GPL-2.0 */
/* A key that has a name, such as fp_mode, and puts what a sample holds into words. */
#ifndef __PERF_XREGS_NAMED_KEY_H
#define __PERF_XREGS_NAMED_KEY_H

#include <stdio.h>

#include "block.h"

struct addr_location;

#define XREGS_TEXT_LEN	64
#define XREGS_ANY_WORD	"its values"

/* A sample, with its event and its place */
struct xregs_sample {
	struct evsel *evsel;
	const struct perf_sample *sample;
	const struct addr_location *al;
};

/* The value of such a key is a small number, which the key has a text for. */
struct xregs_named_key {
	const char *name;
	/* The registers that it needs, of which any one will do at that width or more. Or NULL. */
	const char *needs;
	/* The words that its texts are made of, or NULL if they are numbers */
	const char *words;
	enum xreg_status (*get)(const struct xregs_sample *at, const struct xregs_block *block,
				u64 *value);
	void (*format)(u64 value, char text[XREGS_TEXT_LEN]);
	/* Instead of those two, for a text that can only be a field of perf script */
	void (*print)(const struct xregs_sample *at, FILE *fp);
	/* Why this build of perf cannot give it, or NULL */
	const char *missing;
};

#endif /* __PERF_XREGS_NAMED_KEY_H */
