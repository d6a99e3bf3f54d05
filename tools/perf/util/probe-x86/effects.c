// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <Zydis/Zydis.h>

#include "effects.h"

static u64 bit_of(ZydisRegister part)
{
	ZydisRegister reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);

	if (reg >= ZYDIS_REGISTER_RAX && reg <= ZYDIS_REGISTER_R15)
		return BIT_ULL(dwarf_nr_of_encoding(reg - ZYDIS_REGISTER_RAX));
	if (reg >= ZYDIS_REGISTER_ZMM0 && reg <= ZYDIS_REGISTER_ZMM15)
		return BIT_ULL(DWARF_XMM0 + reg - ZYDIS_REGISTER_ZMM0);
	return 0;
}

static bool starts_with_any(const char *name, const char * const *starts)
{
	while (*starts && !strstarts(name, *starts))
		starts++;
	return *starts;
}

/*
 * Compilers also read a register that holds nothing, as in "push %rax", "xorps
 * %xmm0,%xmm0" or a shuffle. So only some reads count as a use of its value.
 */
static bool is_use(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *op)
{
	static const char * const use_all[] = {
		"add", "sub", "mul", "imul", "div", "min", "max", "fm", "fnm", "cmp", "comi",
		"ucomi", "test", "shr", "sar", "lea", "cdqe", "pextr", "extract", NULL
	};
	static const char * const use_last[] = { "mov", "cvt", "sqrt", NULL };
	const char *name = ZydisMnemonicGetString(decoded->mnemonic);

	name += *name == 'v';
	return starts_with_any(name, use_all) ||
	       (starts_with_any(name, use_last) &&
		(op->id == decoded->operand_count_visible - 1 ||
		 op->type == ZYDIS_OPERAND_TYPE_MEMORY));
}

static void add_store(struct effects *effects, const ZydisDecodedOperand *op)
{
	effects->store = op->mem.index ? STORES_ANYWHERE :
			 op->mem.base == ZYDIS_REGISTER_RSP ? STORES_AT_SP :
			 op->mem.base == ZYDIS_REGISTER_RBP ? STORES_AT_BP : STORES_ANYWHERE;
	effects->displacement = op->mem.disp.value;
}

struct effects code_insn__effects(const struct code_insn *insn)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	struct effects effects = { .read = 0 };
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, insn->bytes, insn->next - insn->address,
					       &decoded, operands)))
		return UNKNOWN_EFFECTS;

	for (int i = 0; i < decoded.operand_count; i++) {
		const ZydisDecodedOperand *op = &operands[i];
		u64 reg = op->type == ZYDIS_OPERAND_TYPE_REGISTER ? bit_of(op->reg.value) : 0;
		u64 read = op->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? reg : 0;
		bool writes = op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;

		if (op->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			read = bit_of(op->mem.base) | bit_of(op->mem.index);
			if (writes)
				add_store(&effects, op);
		}
		effects.read |= read;
		effects.used |= is_use(&decoded, op) ? read : 0;
		effects.written |= writes ? reg : 0;
	}
	effects.copies_to_ax = decoded.mnemonic == ZYDIS_MNEMONIC_MOV &&
			       decoded.operand_width == 64 && effects.written == BIT(DWARF_AX) &&
			       operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
	return effects;
}
