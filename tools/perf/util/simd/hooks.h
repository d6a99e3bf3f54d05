/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of perf calls in this folder, which is built only with Zydis. */
#ifndef __PERF_SIMD_HOOKS_H
#define __PERF_SIMD_HOOKS_H

#include <linux/compiler.h>

#include "../sample.h"
#include "../xregs/named-key.h"

struct map_symbol;
struct simd_dso;

/* Make the keys loop, op_width and so on known. Without Zydis, each only says that it needs it. */
void simd__add_keys(void);

#ifdef HAVE_LIBZYDIS_SUPPORT
void simd_dso__delete(struct simd_dso *simd);
/* The value of the sort key simd */
struct simd_flags simd_op__flags(const struct xregs_sample *at);
/* For perf annotate: count a sample for its instruction, and get a comment on that, or NULL. */
void simd_annotation__count(const struct xregs_sample *at);
char *simd_annotation__text(const struct map_symbol *ms, u64 offset);
#else
#define SIMD_MISSING	"this perf was built without Zydis; install libzydis-dev and libdw-dev, and build it again"

static inline void simd_dso__delete(struct simd_dso *simd __maybe_unused) { }
static inline void simd_annotation__count(const struct xregs_sample *at __maybe_unused) { }

static inline struct simd_flags simd_op__flags(const struct xregs_sample *at)
{
	return at->sample->simd_flags;
}

static inline char *simd_annotation__text(const struct map_symbol *ms __maybe_unused,
					  u64 offset __maybe_unused)
{
	return NULL;
}
#endif

#endif /* __PERF_SIMD_HOOKS_H */
