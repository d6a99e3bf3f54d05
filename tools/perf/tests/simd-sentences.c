// SPDX-License-Identifier: GPL-2.0
/* A finding in words. */
#include <string.h>

#include "simd-findings.h"
#include "simd/sentences.h"

static int check(const struct simd_report *report)
{
	char text[512] = "";
	struct simd_writer writer = { report, fmemopen(text, sizeof(text), "w"), " " };

	TEST_ASSERT_VAL("stream", writer.fp && report->nr_findings);
	simd_writer__finding(&writer, report->findings);
	fclose(writer.fp);

	pr_debug("%s\n", text);
	TEST_ASSERT_VAL("place", strstr(text, "sum has 100% of the time in a scalar f64 loop"));
	TEST_ASSERT_VAL("cause", strstr(text, "of 1,000 elements. It adds floats in their order"));
	TEST_ASSERT_VAL("advice", strstr(text, "keep several partial sums"));
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 loops: words", simd_sentences, simd_report_test__run(check));
