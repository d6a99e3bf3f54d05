// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "decoded.h"
#include "insn.h"

#define M(name)	[ZYDIS_MNEMONIC_##name]

static const u8 ops[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
	M(NOP) = X86_OP_NOP, M(MOV) = X86_OP_MOVE, M(MOVZX) = X86_OP_MOVE_UNSIGNED,
	M(MOVSX) = X86_OP_MOVE_SIGNED, M(MOVSXD) = X86_OP_MOVE_SIGNED, M(CDQE) = X86_OP_MOVE_SIGNED,
	M(LEA) = X86_OP_LEA, M(ADD) = X86_OP_ADD, M(INC) = X86_OP_ADD,
	M(SUB) = X86_OP_SUBTRACT, M(DEC) = X86_OP_SUBTRACT, M(NEG) = X86_OP_NEGATE,
	M(NOT) = X86_OP_NOT, M(IMUL) = X86_OP_MULTIPLY,
	M(DIV) = X86_OP_DIVIDE, M(IDIV) = X86_OP_DIVIDE,
	M(AND) = X86_OP_AND, M(OR) = X86_OP_OR, M(XOR) = X86_OP_XOR, M(SHL) = X86_OP_SHIFT_LEFT,
	M(SHR) = X86_OP_SHIFT_RIGHT, M(SAR) = X86_OP_SHIFT_RIGHT,
	M(CMP) = X86_OP_COMPARE, M(TEST) = X86_OP_TEST, M(PUSH) = X86_OP_PUSH, M(POP) = X86_OP_POP,
	M(SYSCALL) = X86_OP_SYSCALL,
	M(CPUID) = X86_OP_EMULATED, M(SGDT) = X86_OP_EMULATED, M(SIDT) = X86_OP_EMULATED,
	M(SLDT) = X86_OP_EMULATED, M(SMSW) = X86_OP_EMULATED, M(STR) = X86_OP_EMULATED,
	M(LDMXCSR) = X86_OP_LOAD_MXCSR, M(VLDMXCSR) = X86_OP_LOAD_MXCSR,
	M(STMXCSR) = X86_OP_STORE_MXCSR, M(VSTMXCSR) = X86_OP_STORE_MXCSR,
	M(FXRSTOR) = X86_OP_LOAD_STATE, M(FXRSTOR64) = X86_OP_LOAD_STATE,
	M(XRSTOR) = X86_OP_LOAD_STATE, M(XRSTOR64) = X86_OP_LOAD_STATE,
	M(FXSAVE) = X86_OP_STORE_STATE, M(FXSAVE64) = X86_OP_STORE_STATE,
	M(XSAVE) = X86_OP_STORE_STATE, M(XSAVE64) = X86_OP_STORE_STATE,
	M(XSAVEC) = X86_OP_STORE_STATE, M(XSAVEC64) = X86_OP_STORE_STATE,
	M(XSAVEOPT) = X86_OP_STORE_STATE, M(XSAVEOPT64) = X86_OP_STORE_STATE,
};

static const u8 conditions[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
	M(JZ) = X86_IF_EQUAL, M(JNZ) = X86_IF_NOT_EQUAL,
	M(JL) = X86_IF_LESS, M(JB) = X86_IF_LESS, M(JS) = X86_IF_LESS,
	M(JNL) = X86_IF_NOT_LESS, M(JNB) = X86_IF_NOT_LESS, M(JNS) = X86_IF_NOT_LESS,
	M(JNLE) = X86_IF_GREATER, M(JNBE) = X86_IF_GREATER,
	M(JLE) = X86_IF_NOT_GREATER, M(JBE) = X86_IF_NOT_GREATER,
};

static enum x86_op op_of(const ZydisDecodedInstruction *decoded)
{
	if (decoded->meta.category == ZYDIS_CATEGORY_CMOV)
		return X86_OP_MOVE_IF;
	if (decoded->meta.category == ZYDIS_CATEGORY_PREFETCH)
		return X86_OP_PREFETCH;
	return ops[decoded->mnemonic];
}

static enum x86_flow flow_of(const ZydisDecodedInstruction *decoded)
{
	switch ((int)decoded->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return X86_FLOW_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		/* Zydis counts XEND as a branch too. */
		return decoded->raw.imm[0].is_relative ? X86_FLOW_BRANCH : X86_FLOW_NEXT;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return decoded->mnemonic == ZYDIS_MNEMONIC_JMP ? X86_FLOW_JUMP : X86_FLOW_NEXT;
	case ZYDIS_CATEGORY_RET:
		return X86_FLOW_RETURN;
	default:
		break;
	}

	if (decoded->mnemonic == ZYDIS_MNEMONIC_INT3 || decoded->mnemonic == ZYDIS_MNEMONIC_UD2 ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_HLT)
		return X86_FLOW_STOP;
	return X86_FLOW_NEXT;
}

/* The whole register that @part belongs to */
static enum x86_reg reg_of(ZydisRegister part)
{
	static const u8 first_eight[] = {
		X86_AX, X86_CX, X86_DX, X86_BX, X86_SP, X86_BP, X86_SI, X86_DI
	};
	ZydisRegister reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);

	if (reg >= ZYDIS_REGISTER_RAX && reg <= ZYDIS_REGISTER_RDI)
		return first_eight[reg - ZYDIS_REGISTER_RAX];
	if (reg >= ZYDIS_REGISTER_R8 && reg <= ZYDIS_REGISTER_R15)
		return X86_R8 + reg - ZYDIS_REGISTER_R8;
	if (reg >= ZYDIS_REGISTER_ZMM0 && reg <= ZYDIS_REGISTER_ZMM31)
		return X86_XMM0 + reg - ZYDIS_REGISTER_ZMM0;
	return X86_NO_REG;
}

static u64 bit_of(ZydisRegister part)
{
	return BIT_ULL(reg_of(part)) & ~BIT_ULL(X86_NO_REG);
}

static bool starts_with_any(const char *name, const char * const *starts)
{
	while (*starts && !strstarts(name, *starts))
		starts++;
	return *starts;
}

/*
 * Compilers also read a register that holds nothing, as in "push %rax", "xorps
 * %xmm0,%xmm0" or a shuffle. So only some reads show that a value is in use.
 */
static bool needs_value(const struct x86_decoded *d, const ZydisDecodedOperand *op)
{
	static const char * const need_all[] = {
		"add", "sub", "mul", "imul", "div", "min", "max", "fm", "fnm", "cmp", "comi",
		"ucomi", "test", "shr", "sar", "lea", "cdqe", "pextr", "extract", NULL
	};
	static const char * const need_last[] = { "mov", "cvt", "sqrt", NULL };
	enum { UNSEEN, NONE, LAST, ALL };
	static u8 known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
	u8 *needs = &known[d->insn.mnemonic];

	if (*needs == UNSEEN) {
		*needs = starts_with_any(d->name, need_last) ? LAST : NONE;
		if (starts_with_any(d->name, need_all))
			*needs = ALL;
	}
	if (*needs == LAST) {
		return op->id == d->insn.operand_count_visible - 1 ||
		       op->type == ZYDIS_OPERAND_TYPE_MEMORY;
	}
	return *needs == ALL;
}

static void set_memory(struct x86_insn *insn, const ZydisDecodedOperand *op)
{
	struct x86_memory *memory = &insn->memory;
	bool accesses = op->mem.type != ZYDIS_MEMOP_TYPE_AGEN && insn->op != X86_OP_NOP &&
			insn->op != X86_OP_PREFETCH;

	insn->has_memory = true;
	*memory = (struct x86_memory) {
		.base	      = reg_of(op->mem.base),
		.index	      = reg_of(op->mem.index),
		.scale	      = op->mem.scale,
		.is_read      = accesses && (op->actions & ZYDIS_OPERAND_ACTION_MASK_READ),
		.is_written   = accesses && (op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE),
		.size	      = op->size / 8,
		.displacement = op->mem.disp.value,
	};
	if (op->mem.base == ZYDIS_REGISTER_RIP) {
		memory->base = X86_IP;
		memory->displacement += x86_insn__end(insn);
	}
	if (op->mem.segment == ZYDIS_REGISTER_FS)
		memory->segment = X86_IN_FS;
	else if (op->mem.segment == ZYDIS_REGISTER_GS)
		memory->segment = X86_IN_GS;
}

static struct x86_operand operand_of(struct x86_insn *insn, const ZydisDecodedOperand *op)
{
	struct x86_operand operand = { X86_ELSEWHERE, X86_NO_REG, min(op->size / 8, 255) };

	if (op->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		operand.kind = X86_IN_MEMORY;
	} else if (op->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		operand.kind = X86_IMMEDIATE;
		insn->immediate = op->imm.value.s;
	} else if (op->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		operand.reg = reg_of(op->reg.value);
		if (operand.reg < X86_NR_GPRS)
			operand.kind = X86_IN_GPR;
	}
	return operand;
}

static void describe_operands(struct x86_insn *insn, const struct x86_decoded *d)
{
	const ZydisAccessedFlags *flags = d->insn.cpu_flags;
	ZydisMnemonic mnemonic = d->insn.mnemonic;

	for (int i = 0; i < d->insn.operand_count; i++) {
		const ZydisDecodedOperand *op = &d->op[i];
		bool writes = op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
		u64 reads = 0;

		if (op->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			reads = bit_of(op->mem.base) | bit_of(op->mem.index);
			/* Of two operands in memory, as in MOVSB, the destination is kept. */
			if (!insn->has_memory || (writes && insn->flow != X86_FLOW_CALL))
				set_memory(insn, op);
		} else if (op->type == ZYDIS_OPERAND_TYPE_REGISTER) {
			if (op->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
				reads = bit_of(op->reg.value);
			if (writes)
				insn->writes |= bit_of(op->reg.value);
		}
		insn->reads |= reads;
		if (needs_value(d, op))
			insn->uses |= reads;
		if (i < 3 && (i < d->insn.operand_count_visible || mnemonic == ZYDIS_MNEMONIC_CDQE))
			insn->operands[i] = operand_of(insn, op);
	}

	if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC) {
		insn->operands[1] = (struct x86_operand) { X86_IMMEDIATE, X86_NO_REG, 1 };
		insn->immediate = 1;
	}
	insn->writes_flags = flags &&
			     (flags->modified || flags->set_0 || flags->set_1 || flags->undefined);
}

static ZydisMachineMode mode_of(bool is_64_bit)
{
	return is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32;
}

static void init_decoder(ZydisDecoder *decoder, bool is_64_bit)
{
	ZydisDecoderInit(decoder, mode_of(is_64_bit),
			 is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
}

static bool decode(struct x86_insn *insn, const struct x86_code *code, u64 address, bool whole)
{
	u64 offset = address - code->address;
	ZydisDecoderContext context;
	struct x86_decoded d;
	ZydisDecoder decoder;
	bool is_integer;

	init_decoder(&decoder, code->is_64_bit);
	if (offset >= code->size ||
	    ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, code->bytes + offset,
						      code->size - offset, &d.insn)))
		return false;
	/* Zydis 4.0 takes APX's EVEX prefixes for those of Knights Corner. */
	if (d.insn.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX)
		return false;

	is_integer = d.insn.meta.isa_ext == ZYDIS_ISA_EXT_BASE ||
		     d.insn.meta.isa_ext == ZYDIS_ISA_EXT_LONGMODE;
	if ((whole || !is_integer) &&
	    ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &d.insn, d.op,
						   d.insn.operand_count)))
		return false;

	*insn = (struct x86_insn) {
		.address   = address,
		.length	   = d.insn.length,
		.is_64_bit = code->is_64_bit,
		.flow	   = flow_of(&d.insn),
		.condition = conditions[d.insn.mnemonic],
		.op	   = op_of(&d.insn),
	};
	memcpy(insn->bytes, code->bytes + offset, insn->length);
	if (d.insn.raw.imm[0].is_relative)
		insn->target = x86_insn__end(insn) + d.insn.raw.imm[0].value.s;

	d.name = ZydisMnemonicGetString(d.insn.mnemonic);
	if (*d.name == 'v')
		d.name++;
	if (!is_integer)
		x86_vector_use__describe(&insn->vector, &d);
	if (whole)
		describe_operands(insn, &d);
	return true;
}

bool x86_insn__decode(struct x86_insn *insn, const struct x86_code *code, u64 address)
{
	return decode(insn, code, address, /*whole=*/true);
}

bool x86_insn__skim(struct x86_insn *insn, const struct x86_code *code, u64 address)
{
	return decode(insn, code, address, /*whole=*/false);
}

u64 x86_insn__relative_address(const struct x86_insn *insn)
{
	return insn->has_memory && insn->memory.base == X86_IP ? insn->memory.displacement : 0;
}

u64 x86_insn__memory_address(const struct x86_insn *insn, const u64 gprs[X86_NR_GPRS])
{
	const struct x86_memory *memory = &insn->memory;
	u64 address = memory->displacement;

	if (memory->base < X86_NR_GPRS)
		address += gprs[memory->base];
	if (memory->index < X86_NR_GPRS)
		address += gprs[memory->index] * memory->scale;
	return address;
}

bool x86_insn__make_movable(const struct x86_insn *insn, u8 copy[X86_MAX_INSN_SIZE])
{
	/* A ModRM byte for disp32(%rsi). If the prefix has its bit B set, it means R14. */
	const u8 from_si = 0x86, reg_field = 0x38;
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	memcpy(copy, insn->bytes, insn->length);
	init_decoder(&decoder, insn->is_64_bit);
	if (!x86_insn__relative_address(insn) ||
	    ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, insn->bytes, insn->length,
						      &decoded)))
		return false;

	copy[decoded.raw.modrm.offset] &= reg_field;
	copy[decoded.raw.modrm.offset] |= from_si;
	return true;
}

const char *x86_insn__format(const struct x86_insn *insn, char text[X86_INSN_TEXT_LEN])
{
	ZydisDisassembledInstruction all;
	const char *operands;

	if (ZYAN_FAILED(ZydisDisassembleATT(mode_of(insn->is_64_bit), ZYDIS_RUNTIME_ADDRESS_NONE,
					    insn->bytes, insn->length, &all)))
		return strcpy(text, "unknown");

	/* Zydis adds a size to some mnemonics that have none, as in vdivsdq. */
	operands = strchr(all.text, ' ');
	if (operands && insn->vector.arithmetic && !insn->vector.converts) {
		scnprintf(text, X86_INSN_TEXT_LEN, "%s%s",
			  ZydisMnemonicGetString(all.info.mnemonic), operands);
	} else {
		strlcpy(text, all.text, X86_INSN_TEXT_LEN);
	}
	return text;
}
