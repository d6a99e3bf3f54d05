/* SPDX-License-Identifier: GPL-2.0 */
/* The file behind a dso: whether it still has the code that was sampled, and its source lines. */
#ifndef __PERF_SIMD_BINARY_H
#define __PERF_SIMD_BINARY_H

#include "../x86/image.h"
#include "source.h"

struct dso;
struct machine;
struct perf_session;

/* A "lack" is the reason why some code is not known. */
enum simd_lack {
	LACKS_NOTHING,
	LACKS_FILE,
	LACKS_JITDUMP,
	LACKS_KERNEL,
	/* Neither a symbol nor .eh_frame tells where its function is. */
	LACKS_BOUNDS,
	LACKS_ROOM,
	/* Its bytes are all zero, as in the jitdump of some runtimes. */
	LACKS_BYTES,
	LACKS_DECODING,
	NR_SIMD_LACKS
};

struct simd_binary {
	struct dso *dso;
	struct machine *machine;
	enum simd_lack lack;
	/* Empty for /proc/kcore, and unless @lack is LACKS_NOTHING */
	struct x86_image image;
	/* Use simd_binary__source(). */
	struct simd_source source;
	bool has_source;
	/* For simd_binary__has_read() */
	unsigned int reads;
};

/* @session may be NULL. The result is usable even if it has a lack. */
void simd_binary__open(struct simd_binary *binary, struct dso *dso, struct machine *machine,
		       struct perf_session *session);
void simd_binary__close(struct simd_binary *binary);
/* Copy code from /proc/kcore. The caller frees the result, which is NULL on failure. */
u8 *simd_binary__read(struct simd_binary *binary, u64 offset, size_t size);
/*
 * Call this after reading from the image. Now and then it releases a large file's mapped pages,
 * which would otherwise soon be most of perf's memory.
 */
void simd_binary__has_read(struct simd_binary *binary);
struct simd_source *simd_binary__source(struct simd_binary *binary);

#endif /* __PERF_SIMD_BINARY_H */
