/* SPDX-License-Identifier: GPL-2.0 */
/* The keys that have a name: they put what the registers hold into words. */
#ifndef __PERF_XREGS_STATE_KEYS_H
#define __PERF_XREGS_STATE_KEYS_H

#include "named-key.h"

#define MXCSR_DAZ	0x0040
#define MXCSR_FTZ	0x8000
/* Those two and the rounding */
#define MXCSR_MODE	0xe040
/* The sticky flags but for "inexact", which nearly any program raises */
#define MXCSR_FLAGS	0x001f

const struct xregs_named_key *xregs__named_key(const char *name);
/* Make more keys known. @keys ends with one that has no name. */
void xregs__add_named_keys(const struct xregs_named_key *keys);

void mxcsr__format_mode(u64 mxcsr, char text[XREGS_TEXT_LEN]);
void mxcsr__format_flags(u64 mxcsr, char text[XREGS_TEXT_LEN]);

#endif /* __PERF_XREGS_STATE_KEYS_H */
