/* SPDX-License-Identifier: GPL-2.0 */
/* All that needs Zydis. */
#ifndef __PERF_SIMD_DECODE_H
#define __PERF_SIMD_DECODE_H

#include <stdio.h>
#include <linux/compiler.h>

#include "code.h"

/* Where an instruction may go on, other than at the next one. */
struct simd_jump {
	enum { JUMP_NONE, JUMP_RELATIVE, JUMP_MAYBE, JUMP_ANYWHERE } kind;
	/* From the end of the instruction */
	s64 distance;
};

#ifdef HAVE_LIBZYDIS_SUPPORT
bool simd_insn__decode(struct simd_insn *insn, struct simd_jump *jump, const u8 *code, size_t size,
		       bool is_64_bit);
void simd_insn__fprintf(const struct simd_insn *insn, FILE *fp);
#else
static inline bool simd_insn__decode(struct simd_insn *insn __maybe_unused,
				     struct simd_jump *jump __maybe_unused,
				     const u8 *code __maybe_unused, size_t size __maybe_unused,
				     bool is_64_bit __maybe_unused)
{
	return false;
}

static inline void simd_insn__fprintf(const struct simd_insn *insn __maybe_unused,
				      FILE *fp __maybe_unused) { }
#endif

#endif /* __PERF_SIMD_DECODE_H */
