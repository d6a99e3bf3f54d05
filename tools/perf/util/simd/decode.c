// SPDX-License-Identifier: GPL-2.0
/*
 * From Zydis' account of an instruction to the lanes that it really uses.
 *
 * Zydis describes whole registers. Which instructions are scalar, and which of
 * those only pass a source's upper lanes on, shows in the mnemonic alone.
 */
#include <string.h>
#include <Zydis/Zydis.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../sample.h"
#include "insn.h"
#include "isa.h"

enum trait {
	SCALAR_SOURCE, UNARY, COMPARES, MAKES_MASK, ESTIMATES, OPAQUE, ACCUMULATES, INTEGER_WORK,
	SHIFTS_BYTES, X87_WORK, VECTOR_MASK, BYTE_MASK, EXTRACTS, QWORD_INDEX, TWO_SOURCES, RESIZES,
	OWN_SOURCE_SIZE, WRONG_SIZE, UNPACKS, DIVIDES, NR_TRAITS
};

/* A mnemonic has a trait if it has one of these blank-separated parts. */
static const char * const trait_parts[NR_TRAITS] = {
	[SCALAR_SOURCE]	  = "ss2 sd2 sh2",
	[UNARY]		  = "sqrt round rndscale getexp getmant reduce rcp",
	[COMPARES]	  = "cmp comi min max range",
	[MAKES_MASK]	  = "cmp",
	[ESTIMATES]	  = "rcp rsqrt",
	[OPAQUE]	  = "dpp fixupimm bf16",
	[ACCUMULATES]	  = "madd msub ternlog pdp ermi2 ermt2",
	[INTEGER_WORK]	  = "padd psub pmul pmadd pavg pmin pmax psad pabs psign phadd phsub psll "
			    "psrl psra prol pror pshld pshrd pcmp pdp popcnt plzcnt aes clmul sha gf2p8",
	[SHIFTS_BYTES]	  = "slldq srldq",
	[X87_WORK]	  = "add sub mul div sqrt sin cos tan 2x scale prem rndint",
	[VECTOR_MASK]	  = "maskmov",
	[BYTE_MASK]	  = "maskmovdqu",
	[EXTRACTS]	  = "vextractf vextracti",
	[QWORD_INDEX]	  = "gatherq scatterq",
	[TWO_SOURCES]	  = "ne2",
	[RESIZES]	  = "pmov",
	[OWN_SOURCE_SIZE] = "pmovzx pmovsx pack pmadd dq bw",
	[WRONG_SIZE]	  = "sllv srlv shufbit",
	[UNPACKS]	  = "punpck pmovzx pmovsx pshuf",
	[DIVIDES]	  = "div sqrt rcp",
};

struct decoded {
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand op[ZYDIS_MAX_OPERAND_COUNT];
	/* Without the v of VEX and EVEX */
	const char *name;
	u32 traits;
};

static u32 traits_of(ZydisMnemonic mnemonic)
{
	static u32 known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
	const char *name = ZydisMnemonicGetString(mnemonic);
	u32 traits = BIT(NR_TRAITS);

	for (int trait = 0; !known[mnemonic] && trait < NR_TRAITS; trait++) {
		for (const char *part = trait_parts[trait]; *part;) {
			size_t len = strcspn(part, " ");

			traits |= memmem(name, strlen(name), part, len) ? BIT(trait) : 0;
			part += len + !!part[len];
		}
	}
	return known[mnemonic] |= traits;
}

static bool is(const struct decoded *d, enum trait trait)
{
	return d->traits & BIT(trait);
}

static bool converts(const struct decoded *d)
{
	return d->insn.meta.category == ZYDIS_CATEGORY_CONVERT;
}

static unsigned int vector_qwords(const ZydisDecodedOperand *op)
{
	ZydisRegister reg = op->type == ZYDIS_OPERAND_TYPE_REGISTER ? op->reg.value : 0;

	return reg < ZYDIS_REGISTER_XMM0 || reg > ZYDIS_REGISTER_ZMM31 ? 0 :
	       2 << (reg - ZYDIS_REGISTER_XMM0) / 32;
}

static unsigned int vector_nr(const ZydisDecodedOperand *op)
{
	return (op->reg.value - ZYDIS_REGISTER_XMM0) % 32;
}

#define for_each_visible(d, op)                       \
	for (const ZydisDecodedOperand *op = (d)->op; \
	     op < (d)->op + (d)->insn.operand_count_visible; op++)

/* Zydis 4.0 has many elements wrong, as in paddq and roundsd. Where the mnemonic tells, it wins. */
static const struct lane_type *type_of(const struct decoded *d, const ZydisDecodedOperand *op)
{
	static const char sizes[] = "bwdq";
	const char *name = d->name, *end = name + strlen(name) - 2, *size = strchr(sizes, end[1]);
	unsigned int bits = min(max_t(unsigned int, op->element_size, 8), 64U);
	bool real = op->element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
		    op->element_type <= ZYDIS_ELEMENT_TYPE_FLOAT64;

	if (converts(d)) {
		real = !strcmp(name, "cvtqq2pd") ? !op->id : real;
	} else if (*name == 'p') {
		bool doubtful = d->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
				is(d, WRONG_SIZE);

		/* The last letter is the result's size, and a source's unless that has its own. */
		if (doubtful && size && !(op->id && is(d, OWN_SOURCE_SIZE)))
			bits = 8 << (size - sizes);
	} else if (!strcmp(name, "movddup") ||
		   (strchr("ps", end[0]) && strchr("sd", end[1]) && !strstr(name, "bf16"))) {
		real = true;
		bits = end[1] == 's' ? 32 : 64;
	} else if (!strcmp(name, "movq") || !strcmp(name, "lddqu")) {
		real = false;
		bits = 64;
	}
	return lane_type__of(real ? 'f' : 'i', bits) ?: lane_type__of('i', 64);
}

static bool is_scalar(const struct decoded *d)
{
	const char *name = d->name, *end = name + strlen(name) - 2;

	if (!strcmp(name, "movd") || !strcmp(name, "movq") || !strcmp(name, "movw"))
		return true;
	if (*name == 'p' || d->insn.meta.category == ZYDIS_CATEGORY_BROADCAST)
		return false;
	return (end[0] == 's' && strchr("sdh", end[1])) || is(d, SCALAR_SOURCE);
}

static bool can_raise_exception(const struct decoded *d)
{
	switch ((int)d->insn.meta.exception_class) {
	case ZYDIS_EXCEPTION_CLASS_SSE2: case ZYDIS_EXCEPTION_CLASS_SSE3:
	case ZYDIS_EXCEPTION_CLASS_AVX2: case ZYDIS_EXCEPTION_CLASS_AVX3:
	case ZYDIS_EXCEPTION_CLASS_AVX11: case ZYDIS_EXCEPTION_CLASS_E2:
	case ZYDIS_EXCEPTION_CLASS_E3: case ZYDIS_EXCEPTION_CLASS_E3NF:
	case ZYDIS_EXCEPTION_CLASS_E11:
		return true;
	default:
		return d->insn.meta.category == ZYDIS_CATEGORY_FMA4;
	}
}

/* Such as pxor, psubd or pcmpeqd of a register with itself, which only make a constant. */
static bool has_equal_sources(const struct decoded *d)
{
	const ZydisDecodedOperand *last = &d->op[d->insn.operand_count_visible - 1];

	return last > d->op && vector_qwords(last) && vector_qwords(last - 1) &&
	       last->reg.value == last[-1].reg.value &&
	       (strstr(d->name, "xor") || strstr(d->name, "psub") || is(d, MAKES_MASK));
}

static enum simd_role role_of(const struct simd_insn *insn, const struct decoded *d)
{
	if (converts(d) && insn->width != SIMD_SCALAR)
		return ROLE_INTEGER;
	if (insn->arithmetic || insn->opaque || converts(d))
		return ROLE_FLOAT;
	if (has_equal_sources(d))
		return ROLE_MOVE;
	if (is(d, INTEGER_WORK) && !is(d, SHIFTS_BYTES))
		return ROLE_INTEGER;
	if (is(d, UNPACKS))
		return ROLE_UNPACK;
	return d->insn.meta.category == ZYDIS_CATEGORY_LOGICAL ||
	       d->insn.meta.category == ZYDIS_CATEGORY_LOGICAL_FP ? ROLE_LOGIC : ROLE_MOVE;
}

static bool is_input(const struct decoded *d, const ZydisDecodedOperand *op, bool scalar)
{
	/*
	 * Of a square root or a conversion, all but the last source is only merged
	 * into the result.
	 */
	bool unary = converts(d) || is(d, UNARY);

	if (!(op->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
		return false;
	if (op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
		return !unary && (d->insn.avx.mask.mode != ZYDIS_MASK_MODE_MERGING ||
				  is(d, ACCUMULATES));
	}
	return !(scalar && unary && op->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD);
}

static bool streams(const struct decoded *d, const ZydisDecodedOperand *op)
{
	ZydisRegister base = op->mem.base;

	if (op->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
		return true;
	if (!op->mem.index && (!base || base == ZYDIS_REGISTER_RIP || base == ZYDIS_REGISTER_RSP ||
			       (base == ZYDIS_REGISTER_RBP && op->mem.disp.value < 0)))
		return false;
	return op->size >= 128 || converts(d) || is(d, RESIZES);
}

static void set_operands(struct simd_insn *insn, const struct decoded *d)
{
	bool by_lane = insn->arithmetic || insn->width == SIMD_SCALAR;
	bool has_vector_mask = d->insn.meta.category == ZYDIS_CATEGORY_AVX2GATHER ||
			       (is(d, VECTOR_MASK) && !is(d, BYTE_MASK));
	unsigned int nr = 0;

	for_each_visible(d, op) {
		struct simd_operand operand = { .qwords = vector_qwords(op) };

		if (!operand.qwords && op->type != ZYDIS_OPERAND_TYPE_MEMORY)
			continue;

		operand.type = type_of(d, op);
		operand.nr = operand.qwords ? vector_nr(op) : 0;
		operand.lanes = operand.qwords ? operand.qwords * 64 / operand.type->bits :
						 insn->lanes;
		if (by_lane)
			operand.lanes = min(operand.lanes, insn->lanes);
		if (!operand.qwords && insn->width != SIMD_SCALAR)
			insn->streams = streams(d, op);

		if (has_vector_mask && op->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD) {
			insn->vector_mask = operand;
			continue;
		}
		if (is_input(d, op, insn->width == SIMD_SCALAR) && nr < MAX_SIMD_INPUTS)
			insn->inputs[nr++] = operand;
		if (!op->id && (op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			insn->result = operand;
	}
}

static void set_writes(struct simd_insn *insn, const struct decoded *d)
{
	for (const ZydisDecodedOperand *op = d->op; op < d->op + d->insn.operand_count; op++) {
		if (op->type != ZYDIS_OPERAND_TYPE_REGISTER ||
		    !(op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;

		if (vector_qwords(op))
			insn->writes |= 1U << vector_nr(op);
		insn->writes_opmask |= op->reg.value >= ZYDIS_REGISTER_K0 &&
				       op->reg.value <= ZYDIS_REGISTER_K7;
		insn->changes_mask |= insn->opmask && op->reg.value == d->insn.avx.mask.reg;
	}
	insn->changes_mask |= insn->vector_mask.type && (insn->writes >> insn->vector_mask.nr & 1);

	if (strstarts(d->name, "zero") || strstr(d->name, "xrstor")) {
		insn->writes = ~0U;
		insn->writes_opmask = true;
	}
}

/* As many as a mask would have bits. @first is the first vector register. */
static unsigned int count_lanes(const struct simd_insn *insn, const struct decoded *d,
				const ZydisDecodedOperand *first)
{
	unsigned int widest = insn->type->bits;

	if (insn->width == SIMD_SCALAR)
		return 1;
	if (is(d, EXTRACTS))
		return d->op->size / widest;
	if (is(d, QWORD_INDEX))
		return insn->width / 64;
	if ((!converts(d) || is(d, TWO_SOURCES)) && !is(d, RESIZES))
		return max(first->size / widest, 1U);

	/* These change the elements' size, and the wider ones fill the vector. */
	for_each_visible(d, op) {
		if (vector_qwords(op) || op->type == ZYDIS_OPERAND_TYPE_MEMORY)
			widest = max(widest, type_of(d, op)->bits);
	}
	return insn->width / widest;
}

static void describe_vectors(struct simd_insn *insn, const struct decoded *d,
			     const ZydisDecodedOperand *first)
{
	ZydisMaskMode mode = d->insn.avx.mask.mode;

	insn->arch = SIMD_OP_FLAGS_ARCH_AVX;
	if (d->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		insn->arch = SIMD_OP_FLAGS_ARCH_SSE;
	else if (d->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
		insn->arch = SIMD_OP_FLAGS_ARCH_AVX512;

	insn->width = is_scalar(d) ? SIMD_SCALAR : d->insn.avx.vector_length ?: 128;
	insn->type = type_of(d, first);
	insn->lanes = count_lanes(insn, d, first);
	/* A dot product picks its lanes by an immediate, and a fix-up's table is integers. */
	insn->opaque = is(d, OPAQUE);
	insn->arithmetic = !insn->opaque && (can_raise_exception(d) || is(d, ESTIMATES));
	/* The estimate for zero is infinite, and the code after it allows for that. */
	insn->result_is_number = insn->arithmetic && !is(d, MAKES_MASK) && !is(d, ESTIMATES);
	insn->compares = is(d, COMPARES);
	insn->role = role_of(insn, d);
	/* A blend's mask chooses between two sources, and leaves no lane idle. */
	if (mode == ZYDIS_MASK_MODE_MERGING || mode == ZYDIS_MASK_MODE_ZEROING)
		insn->opmask = ZydisRegisterGetId(d->insn.avx.mask.reg);
	set_operands(insn, d);
	insn->divides = is(d, DIVIDES) && !insn->opmask;
	insn->selects = insn->opmask || insn->vector_mask.type ||
			(is(d, MAKES_MASK) && !has_equal_sources(d));
}

static void describe(struct simd_insn *insn, const struct decoded *d)
{
	static const struct lane_type f80 = { "f80", 'f', 80, 63 };
	const ZydisDecodedOperand *first = NULL;
	bool other_unit = false;

	for_each_visible(d, op) {
		ZydisRegisterClass class = op->type != ZYDIS_OPERAND_TYPE_REGISTER ? 0 :
					   ZydisRegisterGetClass(op->reg.value);

		first = first ?: vector_qwords(op) ? op : NULL;
		other_unit |= class == ZYDIS_REGCLASS_MMX || class == ZYDIS_REGCLASS_TMM;
	}

	insn->isa = simd_isa__of_set(d->insn.meta.isa_set);
	if (d->insn.meta.category == ZYDIS_CATEGORY_X87_ALU ||
	    d->insn.meta.category == ZYDIS_CATEGORY_FCMOV) {
		insn->isa = simd_isa__of_set(ZYDIS_ISA_SET_X87);
		insn->width = SIMD_SCALAR;
		insn->type = &f80;
		insn->lanes = 1;
		insn->opaque = true;
		insn->role = is(d, X87_WORK) ? ROLE_FLOAT : ROLE_MOVE;
	} else if (other_unit) {
		insn->width = SIMD_UNKNOWN_WIDTH;
		insn->opaque = true;
	} else if (first) {
		describe_vectors(insn, d, first);
	}
	set_writes(insn, d);
}

static void describe_flow(struct simd_flow *flow, const ZydisDecodedInstruction *insn)
{
	bool direct = insn->raw.imm[0].is_relative;
	bool has_sib = insn->attributes & ZYDIS_ATTRIB_HAS_SIB;

	*flow = (struct simd_flow) { .number = insn->raw.imm[0].value.s };
	switch ((int)insn->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		flow->kind = FLOW_CALL;
		flow->number = direct ? flow->number : 0;
		return;
	case ZYDIS_CATEGORY_COND_BR:
		flow->kind = direct ? FLOW_BRANCH : FLOW_NEXT;
		return;
	case ZYDIS_CATEGORY_UNCOND_BR:
		flow->kind = direct ? FLOW_JUMP : FLOW_INDIRECT;
		/* jmp *table(,%index,8) */
		if (has_sib && insn->raw.modrm.mod == 0 && insn->raw.sib.base == 5) {
			flow->part = SWITCH_ABSOLUTE;
			flow->number = insn->raw.disp.value;
		}
		return;
	case ZYDIS_CATEGORY_RET:
		flow->kind = FLOW_STOP;
		return;
	default:
		break;
	}

	switch ((int)insn->mnemonic) {
	case ZYDIS_MNEMONIC_INT3: case ZYDIS_MNEMONIC_UD2: case ZYDIS_MNEMONIC_HLT:
		flow->kind = FLOW_STOP;
		fallthrough;
	case ZYDIS_MNEMONIC_NOP:
		flow->is_padding = true;
		break;
	case ZYDIS_MNEMONIC_CMP:
		flow->part = insn->raw.imm[0].size ? SWITCH_LIMIT : SWITCH_NONE;
		break;
	case ZYDIS_MNEMONIC_LEA:	/* lea table(%rip), %reg */
		flow->part = insn->attributes & ZYDIS_ATTRIB_IS_RELATIVE ? SWITCH_TABLE :
									   SWITCH_NONE;
		flow->reg = insn->raw.rex.R << 3 | insn->raw.modrm.reg;
		flow->number = insn->raw.disp.value;
		break;
	case ZYDIS_MNEMONIC_MOVSXD:	/* movslq (%reg,%index,4), ... */
		flow->part = has_sib && insn->raw.sib.scale == 2 ? SWITCH_LOAD : SWITCH_NONE;
		flow->reg = insn->raw.rex.B << 3 | insn->raw.sib.base;
		break;
	default:
		break;
	}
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

bool simd_insn__decode(struct simd_insn *insn, struct simd_flow *flow, const u8 *code, size_t size,
		       bool is_64_bit)
{
	ZydisDecoderContext context;
	ZydisDecoder decoder;
	struct decoded d;

	init_decoder(&decoder, is_64_bit);
	/* Zydis 4.0 takes APX's EVEX prefixes for those of Knights Corner. */
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, code, size, &d.insn)) ||
	    d.insn.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX)
		return false;

	*insn = (struct simd_insn) { .length = d.insn.length, .is_64_bit = is_64_bit };
	memcpy(insn->bytes, code, insn->length);
	describe_flow(flow, &d.insn);
	if (d.insn.meta.isa_ext == ZYDIS_ISA_EXT_BASE ||
	    d.insn.meta.isa_ext == ZYDIS_ISA_EXT_LONGMODE)
		return true;

	if (ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &d.insn, d.op,
						   d.insn.operand_count)))
		return false;

	d.name = ZydisMnemonicGetString(d.insn.mnemonic);
	d.name += *d.name == 'v';
	d.traits = traits_of(d.insn.mnemonic);
	describe(insn, &d);
	return true;
}

static int address_register(ZydisRegister reg)
{
	if (reg == ZYDIS_REGISTER_RIP)
		return ADDRESS_IP;
	return reg ? ZydisRegisterGetId(reg) : ADDRESS_NO_REG;
}

bool simd_insn__address(const struct simd_insn *insn, struct simd_address *address)
{
	ZydisDecoder decoder;
	struct decoded d;

	init_decoder(&decoder, insn->is_64_bit);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, insn->bytes, insn->length, &d.insn,
					       d.op)) ||
	    d.insn.address_width != 64)
		return false;

	for_each_visible(&d, op) {
		if (op->type != ZYDIS_OPERAND_TYPE_MEMORY || op->mem.type != ZYDIS_MEMOP_TYPE_MEM)
			continue;

		*address = (struct simd_address) {
			.base	      = address_register(op->mem.base),
			.index	      = address_register(op->mem.index),
			.scale	      = op->mem.scale,
			.fs	      = op->mem.segment == ZYDIS_REGISTER_FS,
			.gs	      = op->mem.segment == ZYDIS_REGISTER_GS,
			.displacement = op->mem.disp.value,
			.size	      = op->size / 8,
		};
		return true;
	}
	return false;
}

const char *simd_insn__format(const struct simd_insn *insn, char text[INSN_TEXT_LEN])
{
	ZydisDisassembledInstruction all;
	bool known = ZYAN_SUCCESS(ZydisDisassembleATT(mode_of(insn->is_64_bit),
						      ZYDIS_RUNTIME_ADDRESS_NONE, insn->bytes,
						      insn->length, &all));
	const char *operands = known ? strchr(all.text, ' ') : NULL;

	/* Zydis adds a size to some mnemonics that have none, as in vdivsdq. */
	if (operands && insn->arithmetic && !strstr(all.text, "cvt"))
		scnprintf(text, INSN_TEXT_LEN, "%s%s", ZydisMnemonicGetString(all.info.mnemonic),
			  operands);
	else
		strlcpy(text, known ? all.text : "unknown", INSN_TEXT_LEN);
	return text;
}
