// SPDX-License-Identifier: GPL-2.0
/* Extended registers in samples, from made-up records: no kernel support is needed. */
#include <byteswap.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "event.h"
#include "evsel.h"
#include "sample.h"
#include "session.h"
#include "tests.h"
#include "util/xregs/print.h"
#include "util/xregs/key.h"
#include "../../arch/x86/include/uapi/asm/perf_regs.h"

#define DOUBLE_5	0x4014000000000000ULL

static const struct perf_event_attr attr = {
	.size				= sizeof(attr),
	.sample_type			= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_PHYS_ADDR,
	.sample_regs_user		= 1 | 1ULL << PERF_REG_X86_R17 | 1ULL << PERF_REG_X86_SSP,
	.sample_regs_intr		= 2,
	.sample_simd_regs_enabled	= 1,
	.sample_simd_pred_reg_qwords	= 1,
	.sample_simd_vec_reg_qwords	= 4,
	.sample_simd_pred_reg_intr	= 4,
	.sample_simd_pred_reg_user	= 1 << 1,
	.sample_simd_vec_reg_intr	= 8,
	.sample_simd_vec_reg_user	= 1 << 3 | 1 << 20,
};

/* Shortened: YMM20 and the upper half of YMM3 are left out. */
struct record {
	struct perf_event_header header;
	u64 abi, words[3], counts[4], data[3], phys_addr;
};

static const struct record shortened = {
	{ PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(shortened) },
	6, { 1, 0x17, 0x7f00 }, { 1, 2, 1, 1 }, { DOUBLE_5, 7, 0xff }, 0xabc,
};

static struct evsel *the_evsel(void)
{
	static struct evsel *evsel;
	struct perf_event_attr copy = attr;

	evsel = evsel ?: evsel__new(&copy);
	/* It is of x86, whatever this machine is. */
	if (evsel) {
		evsel->xregs = (struct xregs_event) {
			.known = true, .has = { true },
			.set = { xregs__requested(&attr, XREGS_USER) },
		};
	}
	return evsel;
}

static int test__block(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct evsel *evsel = the_evsel();
	struct record record = shortened, copy = shortened;
	struct perf_sample sample;
	struct xregs_sample at = { evsel, &sample, NULL };
	struct xregs_key key;
	char text[512] = "";
	FILE *fp;
	u64 value;

	TEST_ASSERT_VAL("parse", evsel && !evsel__parse_sample(evsel, (void *)&record, &sample));
	TEST_ASSERT_VAL("next field", sample.phys_addr == 0xabc);

	fp = fmemopen(text, sizeof(text), "w");
	TEST_ASSERT_VAL("print", fp && xregs__fprintf(evsel, &sample, XREGS_USER, fp));
	fclose(fp);
	pr_debug("%s\n", text);
	TEST_ASSERT_VAL("text", !strcmp(text,
					" ABI:6    AX:0x1   R17:0x17   SSP:0x7f00 "
					"YMM[3][0]:0x4014000000000000 YMM[3][1]:0x7 "
					"YMM[3][2]:0x0 YMM[3][3]:0x0 YMM[20][0]:0x0 YMM[20][1]:0x0 "
					"YMM[20][2]:0x0 YMM[20][3]:0x0 OPMASK[1]:0xff "));

	TEST_ASSERT_VAL("lane", !xregs_key__parse(&key, "xmm3.u32.2") &&
			!xregs_key__get(&key, &at, &value) && value == 7);
	TEST_ASSERT_VAL("ones", !xregs_key__parse(&key, "%K1.ones") &&
			!xregs_key__get(&key, &at, &value) && value == 8);
	TEST_ASSERT_VAL("width", !xregs_key__parse(&key, "vec_width") &&
			!xregs_key__get(&key, &at, &value) && value == 128);
	TEST_ASSERT_VAL("too wide", !xregs_key__parse(&key, "zmm3.f64") &&
			xregs_key__get(&key, &at, &value) == XREG_NOT_RECORDED);

	memset(copy.counts, 0xee, sizeof(copy.counts));
	memset(copy.data, 0xee, sizeof(copy.data));
	TEST_ASSERT_VAL("synthesize",
			simd_block__synthesize(sample.user_regs, copy.counts) == &copy.phys_addr &&
			!memcmp(&copy, &record, sizeof(record)));
	perf_sample__exit(&sample);
	return TEST_OK;
}

static int test__damaged(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const u64 counts[][4] = {
		{ 3, 0, 1, 1 }, { 0, 8, 1, 1 }, { 1, 2, 2, 0 }, { 1, 2, 0, 2 },
		{ 2, 4, 1, 1 }, { 1ULL << 61, 8, 1, 1 }, { ~0ULL, ~0ULL, 1, 1 },
	};
	struct evsel *evsel = the_evsel();
	struct perf_sample sample;

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		struct record record = shortened;

		memcpy(record.counts, counts[i], sizeof(record.counts));
		TEST_ASSERT_VAL("refused",
				evsel && evsel__parse_sample(evsel, (void *)&record, &sample));
		perf_sample__exit(&sample);
	}
	return TEST_OK;
}

static int test__swap(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct perf_event_attr other = {
		.size				= bswap_32(attr.size),
		.sample_type			= bswap_64(attr.sample_type),
		.sample_regs_user		= bswap_64(attr.sample_regs_user),
		.sample_regs_intr		= bswap_64(attr.sample_regs_intr),
		.sample_simd_regs_enabled	= bswap_16(attr.sample_simd_regs_enabled),
		.sample_simd_pred_reg_qwords	= bswap_16(attr.sample_simd_pred_reg_qwords),
		.sample_simd_vec_reg_qwords	= bswap_16(attr.sample_simd_vec_reg_qwords),
		.sample_simd_pred_reg_intr	= bswap_32(attr.sample_simd_pred_reg_intr),
		.sample_simd_pred_reg_user	= bswap_32(attr.sample_simd_pred_reg_user),
		.sample_simd_vec_reg_intr	= bswap_64(attr.sample_simd_vec_reg_intr),
		.sample_simd_vec_reg_user	= bswap_64(attr.sample_simd_vec_reg_user),
	};

	perf_event__attr_swap(&other);
	TEST_ASSERT_VAL("attr", !memcmp(&other, &attr, sizeof(attr)));
	return TEST_OK;
}

static int test__lanes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		const char *type;
		u64 bits;
		const char *text;
	} cases[] = {
		{ "f64", DOUBLE_5, "5" },		{ "f64", 0x3fb999999999999a, "0.1" },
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

static struct test_case tests__xregs[] = {
	TEST_CASE("Parse, print and synthesize a block", block),
	TEST_CASE("Refuse damaged blocks", damaged),
	TEST_CASE("Byte-swap the attr", swap),
	TEST_CASE("Format lanes", lanes),
	TEST_CASE("Floats read back to their bits", round_trip),
	{ .name = NULL, }
};

struct test_suite suite__xregs = {
	.desc = "x86 extended registers",
	.test_cases = tests__xregs,
};
