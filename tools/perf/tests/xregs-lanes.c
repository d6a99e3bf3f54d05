// SPDX-License-Identifier: GPL-2.0
/* The lanes of a register as text. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "xregs/lanes.h"

static int test__lanes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		const char *type;
		u64 bits;
		const char *text;
	} cases[] = {
		{ "f64", 0x4014ULL << 48, "5" },	{ "f64", 0x3fb999999999999a, "0.1" },
		{ "f64", 1ULL << 63, "-0" },		{ "f64", 1, "5e-324" },
		{ "f64", 0xfff0ULL << 48, "-inf" },	{ "f64", 0xfff8ULL << 48, "nan" },
		{ "f64", 0x4059ULL << 48, "100" },	{ "f64", 0x412e848000000000, "1e+06" },
		{ "f64", 0x3d3ULL << 52, "5.684341886080802e-14" },
		{ "f64", 0xffefffffffffffff, "-1.7976931348623157e+308" },
		{ "f32", 0x3dcccccd, "0.1" },		{ "f32", 0x3a83126f, "0.001" },
		{ "f16", 0x3e00, "1.5" },		{ "f16", 1, "6e-08" },
		{ "bf16", 0x4049, "3.14" },		{ "bf16", 0x7f80, "inf" },
		{ "i8", 0x80, "-128" },			{ "i64", ~0ULL, "-1" },
		{ "u16", 0xffff, "65535" },		{ "x32", 0xbeef, "0xbeef" },
	};
	char text[LANE_TEXT_LEN];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		lane_type__format(lane_type__find(cases[i].type), cases[i].bits, text);
		pr_debug("%s, expected %s\n", text, cases[i].text);
		TEST_ASSERT_VAL("text", !strcmp(text, cases[i].text));
	}
	return TEST_OK;
}

/* Read @text as a float of @type, in a way that owes nothing to the code under test. */
static u64 read_float(const struct lane_type *type, const char *text)
{
	union { double value; u64 bits; } d = { strtod(text, NULL) };
	union { float value; u32 bits; } f = { strtof(text, NULL) };
	int least = type->fraction_bits == 10 ? -14 : -126, exponent;

	if (type->bits != 16)
		return type->bits == 64 ? d.bits : f.bits;
	if (isinf(d.value))
		return (d.bits >> 63) << 15 |
		       (0x7fff >> type->fraction_bits << type->fraction_bits);

	exponent = max(d.value ? ilogb(d.value) : least, least);
	return (d.bits >> 63) << 15 | (((exponent - least) << type->fraction_bits) +
				       lrint(ldexp(fabs(d.value), type->fraction_bits - exponent)));
}

static int test__round_trip(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const char * const names[] = { "f16", "bf16", "f32", "f64" };
	char text[LANE_TEXT_LEN];
	u64 state = 1;

	for (size_t t = 0; t < ARRAY_SIZE(names); t++) {
		const struct lane_type *type = lane_type__find(names[t]);

		for (u64 i = 0; i < (type->bits == 16 ? 0x10000 : 1000000); i++) {
			u64 bits;

			state = state * 6364136223846793005ULL + 1442695040888963407ULL;
			bits = type->bits == 16 ? i : state >> (64 - type->bits);
			lane_type__format(type, bits, text);
			if (lane_type__class(type, bits) == FLOAT_NAN ? !strcmp(text, "nan") :
			    read_float(type, text) == bits)
				continue;

			pr_debug("%s %#" PRIx64 " became %s\n", names[t], bits, text);
			return TEST_FAIL;
		}
	}
	return TEST_OK;
}

static struct test_case tests__xregs_lanes[] = {
	TEST_CASE("Format lanes", lanes),
	TEST_CASE("Floats read back to their bits", round_trip),
	{ .name = NULL, }
};

struct test_suite suite__xregs_lanes = {
	.desc = "x86 extended registers: lanes",
	.test_cases = tests__xregs_lanes,
};
