// SPDX-License-Identifier: GPL-2.0
/* The keys that need a sample's instruction. Without Zydis, each only says so. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>

#include "../addr_location.h"
#include "../dso.h"
#include "../map.h"
#include "../xregs/state-keys.h"
#include "hooks.h"
#include "isa.h"
#include "op.h"
#include "source.h"

#ifdef HAVE_LIBZYDIS_SUPPORT
/* The values that are no width, type or lanes. The first is in order before those. */
#define NONE	0
#define UNKNOWN	0xffffff

static u64 width_of(const struct simd_op *op)
{
	return op->site->insn.width == SIMD_UNKNOWN_WIDTH ? UNKNOWN : op->site->insn.width;
}

static u64 type_of(const struct simd_op *op)
{
	const struct lane_type *type = op->site->insn.type;

	return type ? type->kind << 8 | type->bits : op->site->insn.width ? UNKNOWN : NONE;
}

static u64 lanes_of(const struct simd_op *op)
{
	int active = simd_op__active_lanes(op);

	return !op->site->insn.width ? NONE :
	       active < 0	     ? UNKNOWN :
				       op->site->insn.lanes << 8 | active;
}

static u64 isa_of(const struct simd_op *op)
{
	return op->site->insn.isa;
}

static u64 class_of(const struct simd_op *op)
{
	return simd_op__class(op) == OP_UNKNOWN ? UNKNOWN : simd_op__class(op);
}

#define DEFINE_GET(what)								\
static enum xreg_status get_##what(const struct xregs_sample *at,			\
				   const struct xregs_block *block __maybe_unused, u64 *value) \
{											\
	struct simd_op op;								\
											\
	simd_op__init(&op, at);								\
	*value = op.site ? what##_of(&op) : UNKNOWN;					\
	return XREG_VALID;								\
}

DEFINE_GET(width)
DEFINE_GET(type)
DEFINE_GET(lanes)
DEFINE_GET(isa)
DEFINE_GET(class)

static u64 loop_of(const struct simd_place *place, struct map *map)
{
	const struct simd_graph *graph = &place->function->graph;
	int loop = graph->blocks[place->block].loop;
	char text[XREGS_TEXT_LEN];
	const char *shared;
	struct simd_line line;

	if (loop == NO_LOOP)
		return NONE;

	line = simd_line__of_loop(map, place->function, loop);
	if (line.file) {
		scnprintf(text, sizeof(text), "%.50s:%u", line.file, line.line);
	} else {
		u64 header =
			place->function->start + graph->blocks[graph->loops[loop].header].start;

		scnprintf(text, sizeof(text), "%.40s+%#" PRIx64, dso__short_name(map__dso(map)),
			  map__rip_2objdump(map, header));
	}
	shared = simd_text__intern(text);
	return shared ? (unsigned long)shared : UNKNOWN;
}

/* The value is the text's address, so that loops of two files compare by their lines. */
static enum xreg_status get_loop(const struct xregs_sample *at,
				 const struct xregs_block *block __maybe_unused, u64 *value)
{
	struct addr_location al;
	struct simd_place place;

	addr_location__init(&al);
	simd_sample__locate(at, &al);
	*value = simd_place__find(&place, &al, at->evsel) && !simd_place__lack(&place) ?
		 loop_of(&place, al.map) : UNKNOWN;
	addr_location__exit(&al);
	return XREG_VALID;
}

#define DEFINE_FORMAT(what, ...)							\
static void format_##what(u64 value, char text[XREGS_TEXT_LEN])				\
{											\
	if (value == NONE || value == UNKNOWN)						\
		strcpy(text, value == NONE ? "-" : "unknown");				\
	else										\
		scnprintf(text, XREGS_TEXT_LEN, __VA_ARGS__);				\
}

DEFINE_FORMAT(width, value == SIMD_SCALAR ? "scalar" : "%u", (u32)value)
DEFINE_FORMAT(type, "%c%u", (char)(value >> 8), (u8)value)
DEFINE_FORMAT(lanes, "%u/%u", (u8)value, (u8)(value >> 8))
DEFINE_FORMAT(isa, "%s", simd_isa__name(value))
DEFINE_FORMAT(class, "%s", float_class_names[value])
DEFINE_FORMAT(loop, "%s", (const char *)(unsigned long)value)

static void print_values(const struct xregs_sample *at, FILE *fp)
{
	struct simd_op op;

	simd_op__init(&op, at);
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
	KEY("op_width", width, .words = "scalar,128,256,512,-,unknown"),
	KEY("op_type", type, .words = "f16,f32,f64,f80,i8,i16,i32,i64,-,unknown"),
	KEY("op_lanes", lanes, .needs = "xmm", .words = "ACTIVE/ALL,-,unknown"),
	KEY("op_class", class, .needs = "xmm", .words = "nan,inf,subnormal,normal,-,unknown"),
	FIELD("op_values", print_values),
};

const struct xregs_named_key *xregs__op_key(const char *name)
{
	return xregs__key_among(keys, ARRAY_SIZE(keys), name);
}
