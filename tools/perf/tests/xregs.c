// SPDX-License-Identifier: GPL-2.0
/* Extended registers in samples, from made-up records: no kernel support is needed. */
#include <byteswap.h>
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

static struct test_case tests__xregs[] = {
	TEST_CASE("Parse, print and synthesize a block", block),
	TEST_CASE("Refuse damaged blocks", damaged),
	TEST_CASE("Byte-swap the attr", swap),
	{ .name = NULL, }
};

struct test_suite suite__xregs = {
	.desc = "x86 extended registers",
	.test_cases = tests__xregs,
};
