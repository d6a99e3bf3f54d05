/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record --jit and the JVM's agent agree on. simd/jit/hook.cjs has a copy for node. */
#ifndef __PERF_JIT_ROOM_H
#define __PERF_JIT_ROOM_H

#include <stdlib.h>
#include <string.h>

/* The variable that perf overwrites with a runtime's options */
#define JIT_ROOM	"PERF_JIT_ROOM"
#define JIT_ROOM_SIZE	2048
/* To hide the user's own variable meanwhile, perf gives its name this first letter. */
#define JIT_HIDDEN	"_"

static inline void jit_room__add(void)
{
	char filler[JIT_ROOM_SIZE + 1] = "";

	memset(filler, '.', JIT_ROOM_SIZE);
	setenv(JIT_ROOM, filler, /*overwrite=*/1);
}

#endif /* __PERF_JIT_ROOM_H */
