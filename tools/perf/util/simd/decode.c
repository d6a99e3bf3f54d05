// SPDX-License-Identifier: GPL-2.0
/*
 * From Zydis' account of an instruction to the lanes that it really uses.
 *
 * Zydis describes whole registers. Which instructions are scalar, and which of
 * those only pass a source's upper lanes on, shows in the mnemonic alone.
 */
#include <string.h>
#include <Zydis/Zydis.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../sample.h"
#include "decode.h"

struct decoded {
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand op[ZYDIS_MAX_OPERAND_COUNT];
	const char *name;
};

/* Does the mnemonic have one of the blank-separated @parts? */
static bool name_has(const struct decoded *d, const char *parts)
{
	for (size_t len; *parts; parts += len + !!parts[len]) {
		len = strcspn(parts, " ");
		if (memmem(d->name, strlen(d->name), parts, len))
			return true;
	}
	return false;
}

static unsigned int vector_qwords(const ZydisDecodedOperand *op)
{
	ZydisRegisterClass class = op->type == ZYDIS_OPERAND_TYPE_REGISTER ?
				   ZydisRegisterGetClass(op->reg.value) : ZYDIS_REGCLASS_INVALID;

	return class == ZYDIS_REGCLASS_XMM ? 2 : class == ZYDIS_REGCLASS_YMM ? 4 :
	       class == ZYDIS_REGCLASS_ZMM ? 8 : 0;
}

static bool is_float(const ZydisDecodedOperand *op)
{
	return op->element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
	       op->element_type <= ZYDIS_ELEMENT_TYPE_FLOAT64;
}

/* Zydis 4.0 has many elements wrong, as in paddq and roundsd. Where the mnemonic tells, it wins. */
static const struct lane_type *type_of(const struct decoded *d, const ZydisDecodedOperand *op)
{
	static const char sizes[] = "bwdq";
	const char *name = d->name + (*d->name == 'v'), *end = name + strlen(name) - 2;
	unsigned int bits = min(max_t(unsigned int, op->element_size, 8), 64U);
	const char *size = strchr(sizes, end[1]);
	bool real = is_float(op);
	char text[8];

	if (d->insn.meta.category == ZYDIS_CATEGORY_CONVERT) {
		real = !strcmp(name, "cvtqq2pd") ? !op->id : real;
	} else if (*name == 'p') {
		bool doubtful = d->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
				name_has(d, "sllv srlv shufbit");

		/*
		 * The last letter is the result's size, and a source's unless it
		 * has one of its own.
		 */
		if (doubtful && size && !(op->id && name_has(d, "pmovzx pmovsx pack pmadd dq bw")))
			bits = 8 << (size - sizes);
	} else if (!strcmp(name, "movddup") ||
		   (strchr("ps", end[0]) && strchr("sd", end[1]) && !name_has(d, "bf16"))) {
		real = true;
		bits = end[1] == 's' ? 32 : 64;
	} else if (!strcmp(name, "movq") || !strcmp(name, "lddqu")) {
		real = false;
		bits = 64;
	}

	scnprintf(text, sizeof(text), "%c%u", real ? 'f' : 'i', bits);
	return lane_type__find(text);
}

static bool is_scalar(const struct decoded *d)
{
	const char *end = d->name + strlen(d->name) - 2, *name = d->name + (*d->name == 'v');

	if (!strcmp(name, "movd") || !strcmp(name, "movq") || !strcmp(name, "movw"))
		return true;
	if (*name == 'p' || d->insn.meta.category == ZYDIS_CATEGORY_BROADCAST)
		return false;
	return (end[0] == 's' && strchr("sdh", end[1])) || name_has(d, "ss2 sd2 sh2");
}

/* These are the classes that can raise a floating-point exception. */
static bool is_arithmetic(const struct decoded *d)
{
	static const ZydisExceptionClass classes[] = {
		ZYDIS_EXCEPTION_CLASS_SSE2, ZYDIS_EXCEPTION_CLASS_SSE3, ZYDIS_EXCEPTION_CLASS_AVX2,
		ZYDIS_EXCEPTION_CLASS_AVX3, ZYDIS_EXCEPTION_CLASS_AVX11, ZYDIS_EXCEPTION_CLASS_E2,
		ZYDIS_EXCEPTION_CLASS_E3, ZYDIS_EXCEPTION_CLASS_E3NF, ZYDIS_EXCEPTION_CLASS_E11,
	};

	/* A dot product picks its lanes by an immediate, and a fix-up's table is integers. */
	if (name_has(d, "dpp fixupimm"))
		return false;

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (d->insn.meta.exception_class == classes[i])
			return true;
	}
	return d->insn.meta.category == ZYDIS_CATEGORY_FMA4;
}

static bool is_input(const struct decoded *d, const ZydisDecodedOperand *op, bool scalar)
{
	/*
	 * Of a square root or a conversion, all but the last source is only
	 * merged into the result.
	 */
	bool unary = d->insn.meta.category == ZYDIS_CATEGORY_CONVERT ||
		     name_has(d, "sqrt round rndscale getexp getmant reduce rcp");

	if (!(op->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
		return false;
	if (op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
		return !unary && (d->insn.avx.mask.mode != ZYDIS_MASK_MODE_MERGING ||
				  name_has(d, "madd msub ternlog pdp ermi2 ermt2"));
	}
	return !(scalar && unary && op->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD);
}

static void set_operands(struct simd_insn *insn, const struct decoded *d)
{
	bool by_lane = insn->arithmetic || insn->width == SIMD_SCALAR;
	bool has_vector_mask = d->insn.meta.category == ZYDIS_CATEGORY_AVX2GATHER ||
			       (name_has(d, "maskmov") && !name_has(d, "maskmovdqu"));
	unsigned int nr = 0;

	for (const ZydisDecodedOperand *op = d->op; op < d->op + d->insn.operand_count_visible;
	     op++) {
		struct simd_operand operand = { .qwords = vector_qwords(op) };

		if (!operand.qwords && op->type != ZYDIS_OPERAND_TYPE_MEMORY)
			continue;

		operand.type = type_of(d, op);
		operand.nr = operand.qwords ? ZydisRegisterGetId(op->reg.value) : 0;
		operand.lanes = operand.qwords * 64 / operand.type->bits;
		if (by_lane)
			operand.lanes = min(operand.lanes, insn->lanes);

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

static void set_mask(struct simd_insn *insn, const struct decoded *d)
{
	ZydisMaskMode mode = d->insn.avx.mask.mode;

	/* A blend's mask chooses between two sources, and leaves no lane idle. */
	if (mode == ZYDIS_MASK_MODE_MERGING || mode == ZYDIS_MASK_MODE_ZEROING)
		insn->opmask = ZydisRegisterGetId(d->insn.avx.mask.reg);

	for (const ZydisDecodedOperand *op = d->op; op < d->op + d->insn.operand_count; op++) {
		if (op->type != ZYDIS_OPERAND_TYPE_REGISTER ||
		    !(op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;
		if (insn->opmask ? op->reg.value == d->insn.avx.mask.reg :
		    vector_qwords(op) && ZydisRegisterGetId(op->reg.value) == insn->vector_mask.nr)
			insn->changes_mask = true;
	}
}

/* As many as a mask would have bits. @first is the first vector register. */
static unsigned int count_lanes(const struct simd_insn *insn, const struct decoded *d,
				const ZydisDecodedOperand *first)
{
	unsigned int widest = insn->type->bits;

	if (insn->width == SIMD_SCALAR)
		return 1;
	if (name_has(d, "vextractf vextracti"))
		return d->op->size / widest;
	if (name_has(d, "gatherq scatterq"))
		return insn->width / 64;
	if ((d->insn.meta.category != ZYDIS_CATEGORY_CONVERT || name_has(d, "ne2")) &&
	    !name_has(d, "pmov"))
		return max(first->size / widest, 1U);

	/* These change the elements' size, and the wider ones fill the vector. */
	for (const ZydisDecodedOperand *op = d->op; op < d->op + d->insn.operand_count_visible;
	     op++) {
		if (vector_qwords(op) || op->type == ZYDIS_OPERAND_TYPE_MEMORY)
			widest = max(widest, type_of(d, op)->bits);
	}
	return insn->width / widest;
}

static void describe(struct simd_insn *insn, const struct decoded *d)
{
	const ZydisDecodedOperand *first = NULL;

	for (int i = d->insn.operand_count_visible - 1; i >= 0; i--)
		first = vector_qwords(&d->op[i]) ? &d->op[i] : first;
	if (!first)
		return;

	insn->arch = SIMD_OP_FLAGS_ARCH_AVX;
	if (d->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		insn->arch = SIMD_OP_FLAGS_ARCH_SSE;
	else if (d->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
		insn->arch = SIMD_OP_FLAGS_ARCH_AVX512;
	insn->width = is_scalar(d) ? SIMD_SCALAR : d->insn.avx.vector_length ?: 128;
	insn->type = type_of(d, first);
	insn->lanes = count_lanes(insn, d, first);
	insn->arithmetic = is_arithmetic(d);
	insn->result_is_number = insn->arithmetic && !name_has(d, "cmp");
	insn->hides_inputs = name_has(d, "cmp min max");
	set_operands(insn, d);
	set_mask(insn, d);
}

static ZydisMachineMode mode_of(bool is_64_bit)
{
	return is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32;
}

bool simd_insn__decode(struct simd_insn *insn, struct simd_jump *jump, const u8 *code, size_t size,
		       bool is_64_bit)
{
	ZydisDecoder decoder;
	struct decoded d;

	ZydisDecoderInit(&decoder, mode_of(is_64_bit),
			 is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, size, &d.insn, d.op)))
		return false;

	d.name = ZydisMnemonicGetString(d.insn.mnemonic);
	*insn = (struct simd_insn) { .length = d.insn.length, .is_64_bit = is_64_bit };
	memcpy(insn->bytes, code, insn->length);
	describe(insn, &d);

	*jump = (struct simd_jump) { JUMP_NONE, d.insn.raw.imm[0].value.s };
	if (d.insn.raw.imm[0].is_relative)
		jump->kind = d.insn.meta.category == ZYDIS_CATEGORY_COND_BR ? JUMP_MAYBE :
			     JUMP_RELATIVE;
	else if (d.insn.meta.category == ZYDIS_CATEGORY_UNCOND_BR)
		jump->kind = JUMP_ANYWHERE;
	return true;
}

void simd_insn__fprintf(const struct simd_insn *insn, FILE *fp)
{
	ZydisDisassembledInstruction text;

	if (ZYAN_SUCCESS(ZydisDisassembleATT(mode_of(insn->is_64_bit), ZYDIS_RUNTIME_ADDRESS_NONE,
					     insn->bytes, insn->length, &text)))
		fputs(text.text, fp);
}
