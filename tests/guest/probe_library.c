// SPDX-License-Identifier: GPL-2.0
/*
 * A probe on every instruction of glibc's and libmvec's AVX2 and AVX-512
 * functions. Single-stepping them first tells how often each probe must fire.
 */
#include <ucontext.h>

#include "probes.h"

#define TRAP_FLAG	0x100
#define MAX_RESULTS	4096

/* The Makefile takes these names, and lists their instructions with objdump. */
#define STRING(name)	long name(const void *a, const void *b, long size)
#define VECTOR(name)	void name(void)
STRING(__strlen_avx2); STRING(__strlen_evex);
STRING(__strchr_avx2); STRING(__strchr_evex);
STRING(__strrchr_avx2); STRING(__strrchr_evex);
STRING(__memchr_avx2); STRING(__memchr_evex);
STRING(__strcmp_avx2); STRING(__strcmp_evex);
STRING(__memcmp_avx2_movbe); STRING(__memcmp_evex_movbe);
STRING(__strcpy_avx2); STRING(__strcpy_evex);
STRING(__memmove_avx_unaligned_erms); STRING(__memmove_avx512_unaligned_erms);
VECTOR(_ZGVdN4v_sin_avx2); VECTOR(_ZGVdN4v_exp_avx2); VECTOR(_ZGVdN4v_log_avx2);
VECTOR(_ZGVeN8v_sin_skx); VECTOR(_ZGVeN8v_exp_skx); VECTOR(_ZGVeN8v_log_skx);

#define FOR_BOTH(avx2, avx512, ...) \
	(note(avx2(__VA_ARGS__)), note(avx512(__VA_ARGS__)))

static unsigned long addresses[1 << 14], steps[ARRAY_SIZE(addresses)], hits[ARRAY_SIZE(addresses)];
static long results[MAX_RESULTS], without[MAX_RESULTS];
static unsigned int nr_addresses, nr_results;
static char text[1024] __attribute__((__aligned__(4096))), copy[1024];

static void note(long result)
{
	results[nr_results++] = result;
}

static void run_strings(unsigned int start, unsigned int size)
{
	const char *from = text + start;
	long sum = 0;

	text[start + size] = '\0';
	FOR_BOTH(__strlen_avx2, __strlen_evex, from, NULL, 0);
	FOR_BOTH(__strchr_avx2, __strchr_evex, from, (void *)'!', 0);
	FOR_BOTH(__strrchr_avx2, __strrchr_evex, from, (void *)'q', 0);
	FOR_BOTH(__memchr_avx2, __memchr_evex, from, NULL, size + 1);
	FOR_BOTH(__strcpy_avx2, __strcpy_evex, copy + 1, from, 0);
	copy[size] ^= 1;
	FOR_BOTH(__strcmp_avx2, __strcmp_evex, copy + 1, from, 0);
	FOR_BOTH(__memcmp_avx2_movbe, __memcmp_evex_movbe, copy + 1, from, size);
	__memmove_avx_unaligned_erms(copy + 2, copy, size);
	__memmove_avx512_unaligned_erms(copy + 300, from, size);
	for (unsigned int i = 0; i < 16; i++)
		sum = sum * 31 + *(long *)(copy + i * (size / 16)) + *(long *)(copy + 300 + i);
	note(sum);
	text[start + size] = 'x';
}

/* The arguments are 0.5, 3, 100, 1e-3, 1e6, -2, 710 and 1e22. */
static void run_math(void (*function)(void))
{
	static const __u64 in[] = {
		0x3fe0000000000000, 0x4008000000000000, 0x4059000000000000, 0x3f50624dd2f1a9fc,
		0x412e848000000000, 0xc000000000000000, 0x4086300000000000, 0x4480f0cf064dd592,
	};

	asm volatile("vmovupd %0, %%zmm0" : : "m" (in));
	function();
	asm volatile("vmovupd %%zmm0, %0" : "=m" (*(long (*)[8])(results + nr_results)));
	nr_results += 8;
}

static void run_all(void)
{
	static const unsigned int sizes[] = { 1, 7, 17, 40, 100, 200, 300, 600 };

	nr_results = 0;
	for (unsigned int i = 0; i < sizeof(copy) / 8; i++)
		((long *)copy)[i] = i;
	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++)
		run_strings(i * 13, sizes[i]);
	run_math(_ZGVdN4v_sin_avx2);
	run_math(_ZGVdN4v_exp_avx2);
	run_math(_ZGVdN4v_log_avx2);
	run_math(_ZGVeN8v_sin_skx);
	run_math(_ZGVeN8v_exp_skx);
	run_math(_ZGVeN8v_log_skx);
}

static void on_step(int signal, siginfo_t *info, void *context)
{
	unsigned long ip = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	unsigned int low = 0;

	for (unsigned int half = ARRAY_SIZE(addresses) / 2; half; half /= 2) {
		if (low + half < nr_addresses && addresses[low + half] <= ip)
			low += half;
	}
	steps[low] += addresses[low] == ip;
}

static void flip_trap_flag(void)
{
	asm volatile("sub $128, %%rsp; pushf; xorl %0, (%%rsp); popf; add $128, %%rsp"
		     : : "i" (TRAP_FLAG) : "memory");
}

TEST_F_TIMEOUT(probes, each_instruction, 600)
{
	struct sigaction action = { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO };
	unsigned long refused = 0, miscounted = 0, reached = 0, total = 0;
	FILE *list = fopen("probe_library.addresses", "r");
	__u64 bias = (unsigned long)run_all - file_offset(run_all);

	while (fscanf(list, "%lx", &addresses[nr_addresses]) == 1)
		refused += probe_add("/proc/self/exe", addresses[nr_addresses++] - bias) != 0;
	ASSERT_EQ(0, refused);
	for (unsigned int i = 0; i < sizeof(text); i++)
		text[i] = 'a' + i % 23;
	/* It puts an x where each string ended. */
	run_all();

	sigaction(SIGTRAP, &action, NULL);
	flip_trap_flag();
	run_all();
	flip_trap_flag();
	memcpy(without, results, sizeof(results));

	with_probes(run_all);
	ASSERT_EQ(nr_addresses, probes_finish(hits));
	for (unsigned int i = 0; i < nr_addresses; i++) {
		if (hits[i] != steps[i] && miscounted++ < 5)
			TH_LOG("%#lx: %lu hits for %lu steps", addresses[i], hits[i], steps[i]);
		reached += !!steps[i];
		total += hits[i];
	}
	ksft_print_msg("%u probes, %lu of them reached, %lu hits, %lu miscounted\n", nr_addresses,
		       reached, total, miscounted);
	EXPECT_EQ(0, memcmp(without, results, sizeof(results)));
	ASSERT_EQ(0, miscounted);
	ASSERT_GE(reached, 1500);
}

TEST_HARNESS_MAIN
