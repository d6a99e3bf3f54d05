/* SPDX-License-Identifier: GPL-2.0 */
/* A function that has samples: its blocks and loops, and the arithmetic of each. */
#ifndef __PERF_SIMD_FUNCTION_H
#define __PERF_SIMD_FUNCTION_H

#include "../x86/loops.h"
#include "binary.h"
#include "work.h"

struct simd_bb {
	struct simd_work work;
	/* The vector loop whose exit leads here before any other loop does, or X86_NO_LOOP */
	int after;
};

struct simd_loop {
	/* Of its own blocks, without those of its inner loops */
	struct simd_tally tally;
	struct simd_work work;
	/* These three belong to loop-line.c. */
	struct simd_line line, library_line;
	bool has_lines;
};

struct simd_function {
	struct simd_binary *binary;
	/* Its address is the one that objdump shows. It has bytes once it is decoded. */
	struct x86_code code;
	/* Where it starts in the file */
	u64 offset;
	/* Without a symbol, this is its address or "[unknown]". */
	const char *name;
	bool has_symbol;
	bool is_in_libm;
	enum simd_lack lack;

	/* The rest is filled in by simd_function__decode(), unless that finds a lack. */
	bool is_decoded;
	struct x86_cfg cfg;
	struct x86_loops nest;
	struct simd_bb *blocks;
	struct simd_loop *loops;
	u8 *copied_bytes;
};

/* Return false if the function has a lack. A second call costs nothing. */
bool simd_function__decode(struct simd_function *function);
/* Free what the decoding has made. The function can be decoded again. */
void simd_function__exit(struct simd_function *function);

/* The innermost loop around @address in a function that is decoded, or X86_NO_LOOP */
static inline int simd_function__loop_at(const struct simd_function *function, u64 address)
{
	return function->nest.of_block[x86_cfg__block_at(&function->cfg, address)];
}

/* The block at @offset from the start of a function that is decoded */
static inline u32 simd_function__block_at(const struct simd_function *function, u32 offset)
{
	return x86_cfg__block_at(&function->cfg, function->code.address + offset);
}

static inline u64 simd_function__loop_address(const struct simd_function *function, int loop)
{
	return x86_cfg__start(&function->cfg, function->nest.loops[loop].header);
}

#define simd_function__for_each_insn(function, block, insn)				\
	x86_code__for_each_insn(&(function)->code, insn,				\
				x86_cfg__start(&(function)->cfg, block),		\
				x86_cfg__end(&(function)->cfg, block))

#endif /* __PERF_SIMD_FUNCTION_H */
