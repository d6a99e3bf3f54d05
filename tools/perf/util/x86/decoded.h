/* SPDX-License-Identifier: GPL-2.0 */
/* An instruction as Zydis gives it. Only the files of this folder see that form. */
#ifndef __PERF_X86_DECODED_H
#define __PERF_X86_DECODED_H

#include <Zydis/Zydis.h>

struct x86_decoded {
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand op[ZYDIS_MAX_OPERAND_COUNT];
	/* The mnemonic, without the v of VEX and EVEX */
	const char *name;
};

#define for_each_visible_operand(d, op)			\
	for (const ZydisDecodedOperand *op = (d)->op;	\
	     op < (d)->op + (d)->insn.operand_count_visible; op++)

#endif /* __PERF_X86_DECODED_H */
