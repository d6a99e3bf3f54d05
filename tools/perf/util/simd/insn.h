/* SPDX-License-Identifier: GPL-2.0 */
/* One x86 instruction, as far as its vector operands and its jumps go. */
#ifndef __PERF_SIMD_INSN_H
#define __PERF_SIMD_INSN_H

#include <stdbool.h>
#include <linux/types.h>

#include "../xregs/lanes.h"

/* Beside 128, 256 and 512, and 0 for no vector operand */
#define SIMD_SCALAR		1
#define SIMD_UNKNOWN_WIDTH	2	/* MMX, 3DNow! and AMX */

#define MAX_INSN_SIZE		15
#define MAX_SIMD_INPUTS		3
#define INSN_TEXT_LEN		96

struct simd_operand {
	/* NULL if there is no such operand */
	const struct lane_type *type;
	u8 lanes;
	/* A vector register and its width, or with a width of 0, memory */
	u8 nr, qwords;
};

/* What an instruction adds to the work of a loop */
enum simd_role {
	ROLE_NONE,
	/* Moves and shuffles */
	ROLE_MOVE,
	/* It widens integers, which code for single numbers has no use for. */
	ROLE_UNPACK,
	ROLE_LOGIC,
	/* Integer arithmetic and conversions, which compilers also use for single numbers */
	ROLE_INTEGER,
	ROLE_FLOAT,
};

struct simd_insn {
	u8 bytes[MAX_INSN_SIZE], length;
	bool is_64_bit;
	/* As in struct simd_flags */
	u8 arch;
	/* For simd_isa__name(), or 0 if every x86-64 CPU has it without an extension */
	u8 isa;
	u8 role;
	u16 width;
	const struct lane_type *type;
	u8 lanes;
	/* It moves several lanes from or to memory other than the stack or a constant. */
	bool streams;

	/* The number of an opmask register other than K0, or a vector of sign bits */
	u8 opmask;
	struct simd_operand vector_mask;
	bool changes_mask;
	/* A bit for each vector register that it writes */
	u32 writes;
	bool writes_opmask;

	/* It computes with floats, and does not just move bits that may be anything. */
	bool arithmetic;
	/* Its floats cannot be judged: x87, bf16, dot products and the like */
	bool opaque;
	struct simd_operand inputs[MAX_SIMD_INPUTS], result;
	/* A comparison's result is a mask, whatever its type. */
	bool result_is_number;
	/* A comparison, minimum or maximum: infinities and tiny numbers are its usual limits. */
	bool compares;
	/* A division or a root, which can make a NaN or an infinity of healthy numbers */
	bool divides;
	/* It makes a mask, or moves only the lanes of one. */
	bool selects;
};

/* Where the code goes on after an instruction. */
struct simd_flow {
	enum { FLOW_NEXT, FLOW_CALL, FLOW_BRANCH, FLOW_JUMP, FLOW_INDIRECT, FLOW_STOP } kind;
	/* A part of a switch, and the general register that it has that part in */
	enum { SWITCH_NONE, SWITCH_LIMIT, SWITCH_TABLE, SWITCH_LOAD, SWITCH_ABSOLUTE } part;
	u8 reg;
	bool is_padding;
	/* The target or the table, from the instruction's end; or the limit or absolute table */
	s64 number;
};

/* What a memory operand's address is made of. Registers have the numbers of their encoding. */
struct simd_address {
	enum { ADDRESS_NO_REG = -1, ADDRESS_IP = -2 } base, index;
	u8 scale;
	bool fs, gs;
	s64 displacement;
	/* In bytes. A broadcast has one element. */
	unsigned int size;
};

/* Return false for what Zydis does not know, such as APX. */
bool simd_insn__decode(struct simd_insn *insn, struct simd_flow *flow, const u8 *code, size_t size,
		       bool is_64_bit);
bool simd_insn__address(const struct simd_insn *insn, struct simd_address *address);
const char *simd_insn__format(const struct simd_insn *insn, char text[INSN_TEXT_LEN]);

#endif /* __PERF_SIMD_INSN_H */
