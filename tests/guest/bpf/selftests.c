// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_selftests [usdt]: the series' tests of selftests/bpf, or built as bpf_usdt the kernel's
 * own test of USDT, with results in TAP. The kernel's test_progs would need a newer compiler,
 * its test modules and a far larger configuration.
 */
#ifdef KERNELS_USDT
#include "prog_tests/usdt.c"
#else
#include "prog_tests/usdt_floats.c"
#include "prog_tests/user_xreg.c"
#endif

struct test_env env;
static char *current;
static bool failed, skipped;
static int results;

void test__fail(void)
{
	failed = true;
}

void test__skip(void)
{
	skipped = true;
}

void hexdump(const char *prefix, const void *bytes, size_t size)
{
	printf("%s", prefix);
	for (size_t i = 0; i < size; i++)
		printf(" %02x", ((const unsigned char *)bytes)[i]);
	printf("\n");
}

void test__end_subtest(void)
{
	results += current || failed || skipped;
	if (current || failed || skipped)
		printf("%sok - %s%s\n", failed ? "not " : "", current ?: "set-up",
		       skipped ? " # SKIP" : "");
	current = NULL;
	failed = false;
	skipped = false;
}

bool test__start_subtest(const char *name)
{
	test__end_subtest();
	current = strdup(name);
	return true;
}

int main(int argc, char **argv)
{
#ifdef KERNELS_USDT
	test_usdt();
#else
	if (argc < 2)
		test_user_xreg();
	test__end_subtest();
	test_usdt_floats();
#endif
	test__end_subtest();
	printf("1..%d\n", results);
	return 0;
}
