// SPDX-License-Identifier: GPL-2.0
/*
 * From Zydis' account of an instruction to the lanes that the instruction really uses.
 *
 * Zydis describes whole registers. Only the mnemonic tells which instructions are
 * scalar, and which of those merely pass the upper lanes of a source on.
 */
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "decoded.h"
#include "isa.h"
#include "vector.h"

enum trait {
	SCALAR_SOURCE, UNARY, COMPARES, MAKES_MASK, RECIPROCAL, INVERSE_ROOT, OPAQUE, ACCUMULATES,
	INTEGER_WORK, SHIFTS_BYTES, X87_WORK, VECTOR_MASK, BYTE_MASK, EXTRACTS, QWORD_INDEX,
	TWO_SOURCES, RESIZES, OWN_SOURCE_SIZE, WRONG_SIZE, UNPACKS, DIVIDES, ROOT, MULTIPLY_ADD,
	MULTIPLIES, ADDS, HORIZONTAL, TO_UNSIGNED, CANCELS, WRITES_ALL, OF_BF16, OF_BYTES, OF_WORDS,
	NR_TRAITS
};

/* A mnemonic has a trait if it contains one of these blank-separated parts. */
static const char * const trait_parts[NR_TRAITS] = {
	[SCALAR_SOURCE]	  = "ss2 sd2 sh2",
	[UNARY]		  = "sqrt round rndscale getexp getmant reduce rcp",
	[COMPARES]	  = "cmp comi min max range",
	[MAKES_MASK]	  = "cmp",
	[RECIPROCAL]	  = "rcp",
	[INVERSE_ROOT]	  = "rsqrt",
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
	[DIVIDES]	  = "div",
	[ROOT]		  = "sqrt",
	[MULTIPLY_ADD]	  = "fmadd fmsub fnmadd fnmsub",
	[MULTIPLIES]	  = "mul",
	[ADDS]		  = "add sub",
	[HORIZONTAL]	  = "hadd hsub",
	[TO_UNSIGNED]	  = "2udq 2uqq 2usi 2uw",
	[CANCELS]	  = "xor psub cmp",
	[WRITES_ALL]	  = "vzero xrstor",
	[OF_BF16]	  = "bf16",
	[OF_BYTES]	  = "pdpb tdpbs tdpbu aes",
	[OF_WORDS]	  = "pdpw",
};

static noinline u64 find_traits(const char *mnemonic)
{
	/* The extra bit tells that a mnemonic without traits has been looked at. */
	u64 traits = BIT_ULL(NR_TRAITS);

	for (int trait = 0; trait < NR_TRAITS; trait++) {
		for (const char *part = trait_parts[trait]; *part; part += strspn(part, " ")) {
			size_t length = strcspn(part, " ");

			if (memmem(mnemonic, strlen(mnemonic), part, length))
				traits |= BIT_ULL(trait);
			part += length;
		}
	}
	return traits;
}

static inline bool is(const struct x86_decoded *d, enum trait trait)
{
	static u64 known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
	u64 *traits = &known[d->insn.mnemonic];

	if (!*traits)
		*traits = find_traits(ZydisMnemonicGetString(d->insn.mnemonic));
	return *traits & BIT_ULL(trait);
}

static bool converts(const struct x86_decoded *d)
{
	return d->insn.meta.category == ZYDIS_CATEGORY_CONVERT;
}

/* The width of a vector register, or 0 for any other register */
static unsigned int register_qwords(ZydisRegister reg)
{
	if (reg < ZYDIS_REGISTER_XMM0 || reg > ZYDIS_REGISTER_ZMM31)
		return 0;
	return 2 << (reg - ZYDIS_REGISTER_XMM0) / 32;
}

static unsigned int vector_qwords(const ZydisDecodedOperand *op)
{
	return op->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_qwords(op->reg.value) : 0;
}

static unsigned int vector_nr(ZydisRegister reg)
{
	return (reg - ZYDIS_REGISTER_XMM0) % 32;
}

/* Zydis 4.0 has many elements wrong, as in paddq and roundsd. Where the mnemonic tells, it wins. */
static struct x86_element element_of(const struct x86_decoded *d, const ZydisDecodedOperand *op)
{
	static const char sizes[] = "bwdq";
	const char *name = d->name, *end = name + strlen(name) - 2, *size = strchr(sizes, end[1]);
	unsigned int bits = min(max_t(unsigned int, op->element_size, 8), 64U);
	bool is_float = op->element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
			op->element_type <= ZYDIS_ELEMENT_TYPE_FLOAT64;

	if (converts(d)) {
		if (!strcmp(name, "cvtqq2pd"))
			is_float = !op->id;
	} else if (*name == 'p') {
		bool doubtful = d->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
				is(d, WRONG_SIZE);

		/*
		 * The mnemonic's last letter gives the size of the result's elements, and of
		 * the sources' too unless it has the trait OWN_SOURCE_SIZE.
		 */
		if (doubtful && size && !(op->id && is(d, OWN_SOURCE_SIZE)))
			bits = 8 << (size - sizes);
	} else if (!strcmp(name, "movddup") ||
		   (strchr("ps", end[0]) && strchr("sd", end[1]) && !is(d, OF_BF16))) {
		is_float = true;
		bits = end[1] == 's' ? 32 : 64;
	} else if (!strcmp(name, "movq") || !strcmp(name, "lddqu")) {
		is_float = false;
		bits = 64;
	}

	if (bits & (bits - 1) || (is_float && bits == 8))
		return (struct x86_element) { 'i', 64 };
	return (struct x86_element) { is_float ? 'f' : 'i', bits };
}

static struct x86_element work_element_of(const struct x86_decoded *d, struct x86_element first)
{
	if (is(d, OF_BF16))
		return (struct x86_element) { 'b', 16 };
	if (is(d, OF_BYTES))
		return (struct x86_element) { 'i', 8 };
	if (is(d, OF_WORDS))
		return (struct x86_element) { 'i', 16 };
	return first;
}

static bool is_scalar(const struct x86_decoded *d)
{
	const char *name = d->name, *end = name + strlen(name) - 2;

	if (!strcmp(name, "movd") || !strcmp(name, "movq") || !strcmp(name, "movw"))
		return true;
	if (*name == 'p' || d->insn.meta.category == ZYDIS_CATEGORY_BROADCAST)
		return false;
	return (end[0] == 's' && strchr("sdh", end[1])) || is(d, SCALAR_SOURCE);
}

static bool can_raise_exception(const struct x86_decoded *d)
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

/* A pxor, psubd or pcmpeqd of a register with itself only makes a constant. */
static bool makes_constant(const struct x86_decoded *d)
{
	const ZydisDecodedOperand *last = &d->op[d->insn.operand_count_visible - 1];

	return last > d->op && vector_qwords(last) && vector_qwords(last - 1) &&
	       last->reg.value == last[-1].reg.value && is(d, CANCELS);
}

static enum x86_role role_of(const struct x86_vector_use *use, const struct x86_decoded *d)
{
	if (converts(d) && use->width != X86_WIDTH_SCALAR)
		return X86_ROLE_INTEGER;
	if (use->arithmetic || use->opaque || converts(d))
		return X86_ROLE_FLOAT;
	if (use->makes_constant)
		return X86_ROLE_MOVE;
	if (is(d, INTEGER_WORK) && !is(d, SHIFTS_BYTES))
		return X86_ROLE_INTEGER;
	if (is(d, UNPACKS))
		return X86_ROLE_UNPACK;
	if (d->insn.meta.category == ZYDIS_CATEGORY_LOGICAL ||
	    d->insn.meta.category == ZYDIS_CATEGORY_LOGICAL_FP)
		return X86_ROLE_LOGIC;
	return X86_ROLE_MOVE;
}

static enum x86_operation operation_of(const struct x86_decoded *d)
{
	/* The first that fits counts, as "rsqrt" contains "sqrt" and "fmadd" contains "add". */
	static const struct {
		enum trait trait;
		enum x86_operation operation;
	} rows[] = {
		{ INVERSE_ROOT, X86_ESTIMATES_ROOT },
		{ RECIPROCAL,	X86_ESTIMATES_RECIPROCAL },
		{ ROOT,		X86_TAKES_ROOT },
		{ DIVIDES,	X86_DIVIDES },
		{ MULTIPLY_ADD, X86_MULTIPLIES_AND_ADDS },
		{ MULTIPLIES,	X86_MULTIPLIES },
		{ ADDS,		X86_ADDS },
		{ COMPARES,	X86_COMPARES },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (is(d, rows[i].trait))
			return rows[i].operation;
	}
	return X86_OTHER_OPERATION;
}

static bool is_input(const struct x86_decoded *d, const ZydisDecodedOperand *op, bool scalar)
{
	/* A root or a conversion computes with its last source, and only merges the others in. */
	bool unary = converts(d) || is(d, UNARY);

	if (!(op->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
		return false;
	if (op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
		return !unary && (d->insn.avx.mask.mode != ZYDIS_MASK_MODE_MERGING ||
				  is(d, ACCUMULATES));
	}
	return !(scalar && unary && op->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD);
}

static bool streams(const struct x86_decoded *d, const ZydisDecodedOperand *op)
{
	ZydisRegister base = op->mem.base;

	if (op->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
		return true;
	if (!op->mem.index && (!base || base == ZYDIS_REGISTER_RIP || base == ZYDIS_REGISTER_RSP ||
			       (base == ZYDIS_REGISTER_RBP && op->mem.disp.value < 0)))
		return false;
	return op->size >= 128 || converts(d) || is(d, RESIZES);
}

static void set_indices(struct x86_vector_use *use, const struct x86_decoded *d, ZydisRegister reg)
{
	use->operation = X86_GATHERS;
	use->indices = (struct x86_vector_operand) {
		.element = { 'i', is(d, QWORD_INDEX) ? 64 : 32 },
		.lanes	 = use->lanes,
		.nr	 = vector_nr(reg),
		.qwords	 = register_qwords(reg),
	};
}

static void set_operands(struct x86_vector_use *use, const struct x86_decoded *d)
{
	bool scalar = use->width == X86_WIDTH_SCALAR;
	bool has_vector_mask = d->insn.meta.category == ZYDIS_CATEGORY_AVX2GATHER ||
			       (is(d, VECTOR_MASK) && !is(d, BYTE_MASK));
	unsigned int nr = 0;

	for_each_visible_operand(d, op) {
		struct x86_vector_operand operand = { .qwords = vector_qwords(op) };

		if (!operand.qwords && op->type != ZYDIS_OPERAND_TYPE_MEMORY)
			continue;

		operand.element = element_of(d, op);
		if (operand.qwords) {
			operand.nr = vector_nr(op->reg.value);
			operand.lanes = operand.qwords * 64 / operand.element.bits;
		} else {
			operand.lanes = use->lanes;
			use->streams = !scalar && streams(d, op);
			if (op->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
				set_indices(use, d, op->mem.index);
		}
		if (use->arithmetic || scalar)
			operand.lanes = min(operand.lanes, use->lanes);

		if (has_vector_mask && op->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD) {
			use->vector_mask = operand;
			continue;
		}
		if (is_input(d, op, scalar) && nr < X86_MAX_INPUTS)
			use->inputs[nr++] = operand;
		if (!op->id && (op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			use->result = operand;
	}
}

/* The last digit of a name such as vfmadd231ps is the number of the operand that is added. */
static unsigned int special_input_of(const struct x86_vector_use *use, const struct x86_decoded *d)
{
	const char *digits = strpbrk(d->name, "123");

	if (use->operation != X86_MULTIPLIES_AND_ADDS)
		return 1;
	return digits ? digits[2] - '1' : 2;
}

static void set_writes(struct x86_vector_use *use, const struct x86_decoded *d)
{
	for (const ZydisDecodedOperand *op = d->op; op < d->op + d->insn.operand_count; op++) {
		if (op->type != ZYDIS_OPERAND_TYPE_REGISTER ||
		    !(op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;

		if (vector_qwords(op))
			use->writes |= 1U << vector_nr(op->reg.value);
		if (op->reg.value >= ZYDIS_REGISTER_K0 && op->reg.value <= ZYDIS_REGISTER_K7)
			use->writes_opmask = true;
		if (use->opmask && op->reg.value == d->insn.avx.mask.reg)
			use->changes_mask = true;
	}
	if (use->vector_mask.element.kind && (use->writes >> use->vector_mask.nr & 1))
		use->changes_mask = true;

	if (is(d, WRITES_ALL)) {
		use->writes = ~0U;
		use->writes_opmask = true;
	}
}

/* @first is the instruction's first vector register. */
static unsigned int count_lanes(const struct x86_vector_use *use, const struct x86_decoded *d,
				const ZydisDecodedOperand *first)
{
	unsigned int widest = use->element.bits;

	if (use->width == X86_WIDTH_SCALAR)
		return 1;
	if (is(d, EXTRACTS))
		return d->op->size / widest;
	if (is(d, QWORD_INDEX))
		return use->width / 64;
	if ((!converts(d) || is(d, TWO_SOURCES)) && !is(d, RESIZES))
		return max(first->size / widest, 1U);

	/* The instruction changes the size of the elements. The wider ones fill the vector. */
	for_each_visible_operand(d, op) {
		if (vector_qwords(op) || op->type == ZYDIS_OPERAND_TYPE_MEMORY)
			widest = max_t(unsigned int, widest, element_of(d, op).bits);
	}
	return use->width / widest;
}

static enum x86_encoding encoding_of(const struct x86_decoded *d)
{
	if (d->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		return X86_LEGACY_SSE;
	return d->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ? X86_EVEX : X86_VEX;
}

static void describe_vectors(struct x86_vector_use *use, const struct x86_decoded *d,
			     const ZydisDecodedOperand *first)
{
	ZydisMaskMode mode = d->insn.avx.mask.mode;

	use->encoding = encoding_of(d);
	if (is_scalar(d))
		use->width = X86_WIDTH_SCALAR;
	else
		use->width = d->insn.avx.vector_length ?: 128;
	use->element = element_of(d, first);
	use->work_element = work_element_of(d, use->element);
	use->lanes = count_lanes(use, d, first);
	use->operation = operation_of(d);
	use->makes_constant = makes_constant(d);
	use->crosses_lanes = is(d, HORIZONTAL);
	use->converts = converts(d);
	use->converts_to_unsigned = is(d, TO_UNSIGNED);
	use->suppresses_exceptions = d->insn.avx.has_sae || d->insn.avx.rounding.mode;

	/* A dot product picks its lanes by an immediate, and a fix-up's table is integers. */
	use->opaque = is(d, OPAQUE);
	use->arithmetic = !use->opaque &&
			  (can_raise_exception(d) || x86_vector_use__estimates(use));
	/* The estimate for zero is infinite, and the code after an estimate allows for that. */
	use->result_is_number = use->arithmetic && !is(d, MAKES_MASK) &&
				!x86_vector_use__estimates(use);
	use->role = role_of(use, d);

	/* The mask of a blend chooses between two sources, and leaves no lane idle. */
	if (mode == ZYDIS_MASK_MODE_MERGING || mode == ZYDIS_MASK_MODE_ZEROING)
		use->opmask = ZydisRegisterGetId(d->insn.avx.mask.reg);
	set_operands(use, d);
	use->special_input = special_input_of(use, d);
	use->selects = x86_vector_use__has_mask(use) || (is(d, MAKES_MASK) && !use->makes_constant);
}

static void describe_x87(struct x86_vector_use *use, const struct x86_decoded *d)
{
	use->isa = x86_isa__of_set(ZYDIS_ISA_SET_X87);
	use->width = X86_WIDTH_SCALAR;
	use->element = (struct x86_element) { 'f', 80 };
	use->work_element = use->element;
	use->lanes = 1;
	use->opaque = true;
	use->role = is(d, X87_WORK) ? X86_ROLE_FLOAT : X86_ROLE_MOVE;
}

static void describe_tiles(struct x86_vector_use *use, const struct x86_decoded *d)
{
	use->width = X86_WIDTH_TILE;
	use->element = work_element_of(d, (struct x86_element) { 0, 0 });
	use->work_element = use->element;
	use->lanes = 1;
	use->opaque = true;
	use->role = use->element.kind ? X86_ROLE_FLOAT : X86_ROLE_MOVE;
}

void x86_vector_use__describe(struct x86_vector_use *use, const struct x86_decoded *d)
{
	const ZydisDecodedOperand *first = NULL;
	bool has_mmx = false, has_tiles = false;

	for_each_visible_operand(d, op) {
		if (op->type != ZYDIS_OPERAND_TYPE_REGISTER)
			continue;
		if (!first && vector_qwords(op))
			first = op;
		has_mmx |= ZydisRegisterGetClass(op->reg.value) == ZYDIS_REGCLASS_MMX;
		has_tiles |= ZydisRegisterGetClass(op->reg.value) == ZYDIS_REGCLASS_TMM;
	}

	use->isa = x86_isa__of_set(d->insn.meta.isa_set);
	if (d->insn.meta.category == ZYDIS_CATEGORY_X87_ALU ||
	    d->insn.meta.category == ZYDIS_CATEGORY_FCMOV) {
		describe_x87(use, d);
	} else if (has_tiles) {
		describe_tiles(use, d);
	} else if (has_mmx) {
		use->width = X86_WIDTH_UNKNOWN;
		use->opaque = true;
	} else if (first) {
		describe_vectors(use, d, first);
	} else if (d->insn.meta.isa_set == ZYDIS_ISA_SET_AVX512PF_512) {
		use->operation = X86_GATHERS;
	}
	set_writes(use, d);
}
