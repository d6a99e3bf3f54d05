/* SPDX-License-Identifier: GPL-2.0 */
/* One x86 instruction, as a few typed facts. No other folder needs to know an opcode. */
#ifndef __PERF_X86_INSN_H
#define __PERF_X86_INSN_H

#include <stddef.h>
#include <linux/bits.h>

#include "vector.h"

#define X86_CACHE_LINE		64
#define X86_MAX_INSN_SIZE	15
#define X86_INSN_TEXT_LEN	96
#define X86_BREAKPOINT		0xcc

/* Registers have the numbers that DWARF gives them on x86-64, up to XMM15. */
enum x86_reg {
	X86_AX, X86_DX, X86_CX, X86_BX, X86_SI, X86_DI, X86_BP, X86_SP,
	X86_R8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15,
	X86_NR_GPRS,
	X86_IP = X86_NR_GPRS,
	X86_XMM0,
	X86_NR_REGS = X86_XMM0 + 32,
	X86_NO_REG = X86_NR_REGS,
};

/* The general registers that a callee must preserve */
#define X86_CALLEE_SAVED	(BIT(X86_BX) | BIT(X86_BP) | BIT(X86_SP) | \
				 GENMASK(X86_R15, X86_R12))

/* Where the code goes on after an instruction */
enum x86_flow {
	X86_FLOW_NEXT,
	X86_FLOW_CALL,
	/* A conditional jump */
	X86_FLOW_BRANCH,
	X86_FLOW_JUMP,
	X86_FLOW_RETURN,
	/* INT3, UD2 and HLT */
	X86_FLOW_STOP,
};

/* What an instruction does to general registers, or to the state of the FPU as a whole */
enum x86_op {
	X86_OP_OTHER,
	X86_OP_NOP,
	X86_OP_MOVE,
	/* A move that extends a narrower value by its sign, or by zeros */
	X86_OP_MOVE_SIGNED,
	X86_OP_MOVE_UNSIGNED,
	X86_OP_MOVE_IF,
	X86_OP_LEA,
	/* INC and DEC count as these two, with an immediate of 1. */
	X86_OP_ADD,
	X86_OP_SUBTRACT,
	X86_OP_NEGATE,
	X86_OP_NOT,
	X86_OP_MULTIPLY,
	X86_OP_DIVIDE,
	X86_OP_AND,
	X86_OP_OR,
	X86_OP_XOR,
	X86_OP_SHIFT_LEFT,
	X86_OP_SHIFT_RIGHT,
	X86_OP_COMPARE,
	X86_OP_TEST,
	X86_OP_PUSH,
	X86_OP_POP,
	X86_OP_PREFETCH,
	X86_OP_SYSCALL,
	/* CPUID, and the five instructions that UMIP guards. The kernel may emulate them. */
	X86_OP_EMULATED,
	X86_OP_LOAD_MXCSR,
	X86_OP_STORE_MXCSR,
	/* FXRSTOR, XRSTOR, FXSAVE, XSAVE and their variants, which include MXCSR */
	X86_OP_LOAD_STATE,
	X86_OP_STORE_STATE,
};

/* When a branch is taken. Signed and unsigned conditions count as the same. */
enum x86_condition {
	X86_IF_OTHER,
	X86_IF_EQUAL,
	X86_IF_NOT_EQUAL,
	X86_IF_LESS,
	X86_IF_NOT_LESS,
	X86_IF_GREATER,
	X86_IF_NOT_GREATER,
};

struct x86_operand {
	enum { X86_NO_OPERAND, X86_IN_GPR, X86_IN_MEMORY, X86_IMMEDIATE, X86_ELSEWHERE } kind:8;
	enum x86_reg reg:8;
	/* In bytes */
	u8 size;
};

struct x86_memory {
	/* An address that counts from the IP is in @displacement, with X86_IP for a base. */
	enum x86_reg base:8, index:8;
	u8 scale;
	enum { X86_FLAT, X86_IN_FS, X86_IN_GS } segment:8;
	/* LEA neither reads nor writes. A push writes, though it shows no operand in memory. */
	bool is_read, is_written;
	/* In bytes. A broadcast or a gather has the size of one element. */
	u16 size;
	s64 displacement;
};

struct x86_insn {
	u64 address;
	u8 bytes[X86_MAX_INSN_SIZE], length;
	bool is_64_bit;
	enum x86_flow flow:8;
	enum x86_condition condition:8;
	enum x86_op op:8;
	/* Of a call or a jump, or 0 if it is indirect */
	u64 target;
	struct x86_vector_use vector;

	/* x86_insn__skim() may leave the remaining members zero. */

	/* The destination is first. */
	struct x86_operand operands[3];
	s64 immediate;
	bool has_memory;
	struct x86_memory memory;
	/*
	 * A bit for each enum x86_reg. @uses has only those of @reads that show a register to
	 * hold a real value. "push %rax", for one, does not.
	 */
	u64 reads, uses, writes;
	bool writes_flags;
};

/* Some machine code, and the address that its first byte has */
struct x86_code {
	const u8 *bytes;
	u64 address, size;
	bool is_64_bit;
};

/* Decode the instruction at @address. Return false for what Zydis does not know, such as APX. */
bool x86_insn__decode(struct x86_insn *insn, const struct x86_code *code, u64 address);
/* The same in half the time, without the operands of integer instructions. */
bool x86_insn__skim(struct x86_insn *insn, const struct x86_code *code, u64 address);
const char *x86_insn__format(const struct x86_insn *insn, char text[X86_INSN_TEXT_LEN]);

/* The address of the next instruction */
static inline u64 x86_insn__end(const struct x86_insn *insn)
{
	return insn->address + insn->length;
}

static inline bool x86_insn__jumps(const struct x86_insn *insn)
{
	return insn->flow == X86_FLOW_BRANCH || insn->flow == X86_FLOW_JUMP;
}

/* Compilers fill the gaps between functions and blocks with such instructions. */
static inline bool x86_insn__is_padding(const struct x86_insn *insn)
{
	return insn->op == X86_OP_NOP || insn->flow == X86_FLOW_STOP;
}

/* The address in an operand such as "table(%rip)", or 0. */
u64 x86_insn__relative_address(const struct x86_insn *insn);
/* The address of the operand in memory, less its segment's base and a gather's index. */
u64 x86_insn__memory_address(const struct x86_insn *insn, const u64 gprs[X86_NR_GPRS]);

/*
 * Write to @copy an instruction that does the same at any address, provided that
 * both SI and R14 hold x86_insn__end(@insn). Return false if @copy is simply the
 * original, which needs neither. @insn must not itself use those two registers.
 */
bool x86_insn__make_movable(const struct x86_insn *insn, u8 copy[X86_MAX_INSN_SIZE]);

/* If the loop ends with x86_insn__end(@insn) below @end, the code there does not decode. */
#define x86_code__for_each_insn(code, insn, start, end)					\
	for ((insn)->address = (start), (insn)->length = 0;				\
	     x86_insn__end(insn) < (end) && x86_insn__decode(insn, code, x86_insn__end(insn));)

#endif /* __PERF_X86_INSN_H */
