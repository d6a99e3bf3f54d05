// SPDX-License-Identifier: GPL-2.0
/* A report as text and as JSON, and the status of --fail-on. */
#include <errno.h>
#include <string.h>

#include "simd-findings.h"
#include "simd/gate.h"
#include "simd/print.h"

static int check(const struct simd_report *report)
{
	char text[8192] = "";
	FILE *fp = fmemopen(text, sizeof(text), "w");

	TEST_ASSERT_VAL("stream", fp);
	simd_report__fprintf(report, /*min_percent=*/1, fp);
	simd_reports__fprintf_json(report, 1, /*min_percent=*/1, fp);
	fclose(fp);

	pr_debug("%s\n", text);
	TEST_ASSERT_VAL("text", strstr(text, "scalar f64, SSE2, 1,000 elements, stride 128\n"));
	TEST_ASSERT_VAL("JSON", strstr(text, "\"cause\": \"ordered_sum\""));

	TEST_ASSERT_VAL("found",
			simd_gate__check(report, 1, BIT(KIND_STRIDE)) == SIMD_STATUS_FOUND);
	TEST_ASSERT_VAL("not found", !simd_gate__check(report, 1, BIT(KIND_DIVIDE)));
	/* The samples lack the upper halves of the registers. */
	TEST_ASSERT_VAL("not checked",
			simd_gate__check(report, 1, BIT(KIND_DIRTY_UPPER)) == -EINVAL);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 loops: reports", simd_print, simd_report_test__run(check));
