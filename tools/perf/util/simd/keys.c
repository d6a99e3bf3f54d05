// SPDX-License-Identifier: GPL-2.0
/* The keys that need a sample's instruction. */
#include <string.h>
#include <strings.h>
#include <linux/kernel.h>

#include "../xregs/state-keys.h"
#include "op.h"

/* The values that are no width, type or lanes. The first is in order before those. */
#define NONE	0
#define UNKNOWN	0xffffff

static u64 width_of(const struct simd_op *op)
{
	return op->site->insn.width;
}

static u64 type_of(const struct simd_op *op)
{
	return op->site->insn.type->kind << 8 | op->site->insn.type->bits;
}

static u64 lanes_of(const struct simd_op *op)
{
	int active = simd_op__active_lanes(op);

	return active < 0 ? UNKNOWN : op->site->insn.lanes << 8 | active;
}

#define DEFINE_GET(what)								\
static enum xreg_status get_##what(const struct xregs_sample *at,			\
				   const struct xregs_block *block __maybe_unused, u64 *value) \
{											\
	struct simd_op op;								\
											\
	simd_op__init(&op, at);								\
	*value = !op.site ? UNKNOWN : op.site->insn.width ? what##_of(&op) : NONE;	\
	return XREG_VALID;								\
}

DEFINE_GET(width)
DEFINE_GET(type)
DEFINE_GET(lanes)

static enum xreg_status get_class(const struct xregs_sample *at,
				  const struct xregs_block *block __maybe_unused, u64 *value)
{
	struct simd_op op;

	simd_op__init(&op, at);
	*value = simd_op__class(&op);
	return XREG_VALID;
}

static bool format_other(u64 value, char text[XREGS_TEXT_LEN])
{
	strcpy(text, value == NONE ? "-" : "unknown");
	return value == NONE || value == UNKNOWN;
}

static void format_width(u64 value, char text[XREGS_TEXT_LEN])
{
	if (!format_other(value, text))
		scnprintf(text, XREGS_TEXT_LEN, value == SIMD_SCALAR ? "scalar" : "%u", (u32)value);
}

static void format_type(u64 value, char text[XREGS_TEXT_LEN])
{
	if (!format_other(value, text))
		scnprintf(text, XREGS_TEXT_LEN, "%c%u", (char)(value >> 8), (u8)value);
}

static void format_lanes(u64 value, char text[XREGS_TEXT_LEN])
{
	if (!format_other(value, text))
		scnprintf(text, XREGS_TEXT_LEN, "%u/%u", (u8)value, (u8)(value >> 8));
}

static void format_class(u64 value, char text[XREGS_TEXT_LEN])
{
	strcpy(text, value == OP_NO_FLOATS ? "-" : value == OP_UNKNOWN ? "unknown" :
		     float_class_names[value]);
}

static void print_values(const struct xregs_sample *at, FILE *fp)
{
	struct simd_op op;

	simd_op__init(&op, at);
	simd_op__fprintf(&op, fp);
}

#define OP_KEY(key, ...) \
	{ .name = key, .needs = "xmm", .missing = SIMD_MISSING, __VA_ARGS__ }

static const struct xregs_named_key keys[] = {
	OP_KEY("op_width", .get = get_width, .format = format_width,
	       .words = "scalar,128,256,512,-,unknown"),
	OP_KEY("op_type", .get = get_type, .format = format_type,
	       .words = "f16,f32,f64,i8,i16,i32,i64,-,unknown"),
	OP_KEY("op_lanes", .get = get_lanes, .format = format_lanes,
	       .words = "ACTIVE/ALL,-,unknown"),
	OP_KEY("op_class", .get = get_class, .format = format_class,
	       .words = "nan,inf,subnormal,normal,-,unknown"),
	OP_KEY("op_values", .print = print_values),
};

const struct xregs_named_key *xregs__op_key(const char *name)
{
	return xregs__key_among(keys, ARRAY_SIZE(keys), name);
}
