// SPDX-License-Identifier: GPL-2.0
/* A draft of the tracer's report is replaced by the final one. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "debug.h"
#include "simd/trap/output.h"
#include "tests.h"

static bool file_has(int fd, const char *wanted)
{
	char text[1024] = "";

	return pread(fd, text, sizeof(text) - 1, 0) > 0 && strstr(text, wanted);
}

static int test__trap_output(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct trap_result result = {
		.watched = BIT(INVALID), .places = LIST_HEAD_INIT(result.places),
	};
	char path[] = "/tmp/perf-test-XXXXXX";
	struct trap_output output = { .json = false };
	int fd = mkstemp(path);

	TEST_ASSERT_VAL("open", fd >= 0 && !trap_output__open(&output, path) && !unlink(path));
	TEST_ASSERT_VAL("draft", trap_output__draft(&output, &result) &&
			file_has(fd, "not ended"));

	TEST_ASSERT_VAL("text", !trap_output__write(&output, &result) &&
			file_has(fd, "Nothing trapped on invalid.") && !file_has(fd, "not ended"));

	output.json = true;
	result.gaps = BIT(GAP_FLOOD);
	TEST_ASSERT_VAL("JSON", !trap_output__write(&output, &result) &&
			file_has(fd, "\"complete\": false"));
	close(output.fd);
	close(fd);
	return TEST_OK;
}

DEFINE_SUITE("x86 traps: reports", trap_output);
