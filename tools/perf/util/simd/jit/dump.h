/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A jitdump that is still being written. node writes one, and so does perf's agent for the JVM.
 * util/jitdump.c reads only a whole file, and only to rewrite a recording with it.
 */
#ifndef __PERF_SIMD_JIT_DUMP_H
#define __PERF_SIMD_JIT_DUMP_H

#include "code.h"
#include "unwritten.h"

struct jit_dump {
	/* -1 if the process has no jitdump */
	int fd;
	bool is_of_v8;
	/* Where the next record starts, or 0 before the header has been read */
	u64 offset;
	/* A function's lines come in a record of their own, before its code. */
	struct jr_code_debug_info *lines;
	struct jit_unwritten unwritten;
};

/* Read the header if that has not been done. Return false while there is no good one. */
bool jit_dump__read_header(struct jit_dump *dump);
/* Add the functions of the records that are new to @index. */
void jit_dump__read(struct jit_dump *dump, struct jit_index *index);
void jit_dump__close(struct jit_dump *dump);

#endif /* __PERF_SIMD_JIT_DUMP_H */
