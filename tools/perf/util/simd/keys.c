// SPDX-License-Identifier: GPL-2.0
/* The keys that need a sample's instruction. Without Zydis, each only says so. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>

#include "../dso.h"
#include "../xregs/state-keys.h"
#include "hooks.h"

#ifdef HAVE_LIBZYDIS_SUPPORT
#include "../x86/isa.h"
#include "loop-line.h"
#include "op.h"

/* Two values that each key may have. They sort before and behind its other values. */
#define NONE	0
#define UNKNOWN	0xffffff

static u64 width_of(const struct simd_op *op)
{
	unsigned int width = op->code->insn.vector.width;

	return width == X86_WIDTH_UNKNOWN ? UNKNOWN : width;
}

static u64 type_of(const struct simd_op *op)
{
	const struct x86_vector_use *use = &op->code->insn.vector;

	if (use->element.kind)
		return use->element.kind << 8 | use->element.bits;
	return use->width ? UNKNOWN : NONE;
}

static u64 lanes_of(const struct simd_op *op)
{
	int active = simd_op__active_lanes(op);

	if (!op->code->insn.vector.width)
		return NONE;
	return active < 0 ? UNKNOWN : op->code->insn.vector.lanes << 8 | active;
}

static u64 isa_of(const struct simd_op *op)
{
	return op->code->insn.vector.isa;
}

static u64 class_of(const struct simd_op *op)
{
	unsigned int class = simd_op__class(op);

	return class == SIMD_UNKNOWN_CLASS ? UNKNOWN : class;
}

#define DEFINE_GET(what)								\
static enum xreg_status get_##what(const struct xregs_sample *at,			\
				   const struct xregs_block *block __maybe_unused, u64 *value) \
{											\
	struct simd_op op;								\
											\
	simd_op__init(&op, at, simd_spot__of_sample(at));				\
	*value = op.code ? what##_of(&op) : UNKNOWN;					\
	return XREG_VALID;								\
}

DEFINE_GET(width)
DEFINE_GET(type)
DEFINE_GET(lanes)
DEFINE_GET(isa)
DEFINE_GET(class)

/* The value is the address of a shared text, so that the copies of a loop are one row. */
static u64 loop_of(struct simd_spot spot)
{
	char text[XREGS_TEXT_LEN];
	struct simd_line line;
	const char *shared;
	int loop;

	if (!spot.function || simd_spot__lack(spot))
		return UNKNOWN;

	loop = simd_function__loop_at(spot.function, spot.address);
	if (loop == X86_NO_LOOP)
		return NONE;

	line = simd_loop__line(spot.function, loop);
	if (line.file) {
		scnprintf(text, sizeof(text), "%.50s:%u", line.file, line.line);
	} else {
		scnprintf(text, sizeof(text), "%.40s+%#" PRIx64,
			  dso__short_name(spot.function->binary->dso),
			  simd_function__loop_address(spot.function, loop));
	}
	shared = simd_text__intern(text);
	return shared ? (unsigned long)shared : UNKNOWN;
}

static enum xreg_status get_loop(const struct xregs_sample *at,
				 const struct xregs_block *block __maybe_unused, u64 *value)
{
	*value = loop_of(simd_spot__of_sample(at));
	return XREG_VALID;
}

#define DEFINE_FORMAT(what, ...)							\
static void format_##what(u64 value, char text[XREGS_TEXT_LEN])				\
{											\
	char word[SIMD_WORD_LEN] __maybe_unused;					\
											\
	if (value == NONE || value == UNKNOWN)						\
		strcpy(text, value == NONE ? "-" : "unknown");				\
	else										\
		scnprintf(text, XREGS_TEXT_LEN, __VA_ARGS__);				\
}

DEFINE_FORMAT(width, "%s", simd_width__name(value, word))
DEFINE_FORMAT(type, "%s", simd_element__name((struct x86_element) { value >> 8, value }, word))
DEFINE_FORMAT(lanes, "%u/%u", (u8)value, (u8)(value >> 8))
DEFINE_FORMAT(isa, "%s", x86_isa__name(value))
DEFINE_FORMAT(class, "%s", float_class_names[value])
DEFINE_FORMAT(loop, "%s", (const char *)(unsigned long)value)

static void print_values(const struct xregs_sample *at, FILE *fp)
{
	struct simd_op op;

	simd_op__init(&op, at, simd_spot__of_sample(at));
	simd_op__fprintf(&op, fp);
}

#define KEY(key, what, ...) { .name = key, .get = get_##what, .format = format_##what, __VA_ARGS__ }
#define FIELD(key, how)	    { .name = key, .needs = "xmm", .print = how }
#else
#define KEY(key, ...)	    { .name = key, .missing = SIMD_MISSING }
#define FIELD(key, how)	    KEY(key)
#endif

static const struct xregs_named_key keys[] = {
	KEY("loop", loop, .words = XREGS_ANY_WORD),
	KEY("op_isa", isa, .words = XREGS_ANY_WORD),
	KEY("op_width", width, .words = "scalar,128,256,512,tile,-,unknown"),
	KEY("op_type", type, .words = "bf16,f16,f32,f64,f80,i8,i16,i32,i64,-,unknown"),
	KEY("op_lanes", lanes, .needs = "xmm", .words = "ACTIVE/ALL,-,unknown"),
	KEY("op_class", class, .needs = "xmm", .words = "nan,inf,subnormal,normal,-,unknown"),
	FIELD("op_values", print_values),
	{ .name = NULL }
};

void simd__add_keys(void)
{
	xregs__add_named_keys(keys);
}
