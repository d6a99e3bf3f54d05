// SPDX-License-Identifier: GPL-2.0
/* The findings on a loop. */
#include "simd-findings.h"
#include "simd/findings.h"

static int (*the_check)(const struct simd_report *report);

static int run(struct simd_profile *profile, struct simd_row *row __maybe_unused)
{
	struct simd_report report;
	int result;

	TEST_ASSERT_VAL("entries", !simd_report__init(&report, profile, HOT_LOOPS));
	simd_report__find_bad_values(&report);
	simd_report__find_slow_loops(&report);
	simd_report__add_notes(&report);
	result = the_check(&report);
	simd_report__exit(&report);
	return result;
}

int simd_report_test__run(int (*check)(const struct simd_report *report))
{
	the_check = check;
	return simd_profile_test__run(run);
}

static int check_kinds(const struct simd_report *report)
{
	TEST_ASSERT_VAL("findings", report->nr_findings == 2 &&
			report->findings[0].kind == KIND_SCALAR &&
			report->findings[1].kind == KIND_STRIDE);
	TEST_ASSERT_VAL("note", report->nr_notes && report->notes->kind == NOTE_FEW_SAMPLES);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 loops: findings", simd_findings, simd_report_test__run(check_kinds));
