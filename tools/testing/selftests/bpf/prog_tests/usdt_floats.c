// SPDX-License-Identifier: GPL-2.0
/* USDT arguments that are floats, or in vector registers. */
#include <test_progs.h>

#ifdef __x86_64__
#include "../sdt.h"
#include "usdt_floats.skel.h"

#define DOUBLE	0x3ff8000000000000	/* 1.5 */
#define FLOAT	0xc0200000		/* -2.5 */
#define JUNK	0x1234567800000000

static noinline void pass_markers(void)
{
	const __u64 memory[] = { DOUBLE, JUNK | FLOAT };

	asm volatile("movq %%rdx, %%xmm0; movq %%rcx, %%xmm15; movq %%rdi, %%xmm10;"
		     STAP_PROBE_ASM(floats, plain, 8f@%%rdx 4f@%%ecx 8f@(%%rsi) 4f@8(%%rsi))
		     STAP_PROBE_ASM(floats, xmm, 8f@%%xmm0 4f@%%xmm15 8@%%xmm10 -4@%%xmm10)
		     STAP_PROBE_ASM(floats, bad, 8f@%%xmm32)
		     : : "d" (memory[0]), "c" (memory[1]), "S" (memory), "D" (JUNK | 0xfffffff9)
		     : "xmm0", "xmm10", "xmm15", "memory");
}

/* Return the error of attaching to the marker @name. */
static int trace(struct usdt_floats *skel, const char *name)
{
	struct bpf_link *link;

	memset(skel->bss->args, 0, sizeof(skel->bss->args));
	link = bpf_program__attach_usdt(skel->progs.get_args, 0, "/proc/self/exe", "floats", name,
					NULL);
	if (!link)
		return -errno;

	pass_markers();
	return bpf_link__destroy(link);
}

static void check(struct usdt_floats *skel, const char *name, long third, long fourth)
{
	const long want[] = { DOUBLE, FLOAT, third, fourth };

	ASSERT_OK(trace(skel, name), name);
	ASSERT_EQ(skel->bss->errors, 0, "errors");
	for (int i = 0; i < ARRAY_SIZE(want); i++)
		ASSERT_EQ(skel->bss->args[i], want[i], name);
}

void test_usdt_floats(void)
{
	struct usdt_floats *skel = usdt_floats__open_and_load();

	if (!ASSERT_OK_PTR(skel, "load"))
		return;

	check(skel, "plain", DOUBLE, FLOAT);
	ASSERT_EQ(trace(skel, "bad"), -ENOENT, "no such register");
	if (skel->bss->has_kfunc && test__start_subtest("xmm"))
		check(skel, "xmm", JUNK | 0xfffffff9, -7);
	if (!skel->bss->has_kfunc && test__start_subtest("xmm_is_refused"))
		ASSERT_EQ(trace(skel, "xmm"), -ENOENT, "attach");
	usdt_floats__destroy(skel);
}
#else
void test_usdt_floats(void)
{
	test__skip();
}
#endif
