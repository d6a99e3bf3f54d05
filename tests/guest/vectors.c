// SPDX-License-Identifier: GPL-2.0
/* Loops of one instruction each, with known widths, masks and classes. An argument names a set. */
#include <cpuid.h>
#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#define ROUNDS		40000
#define MASKED_ROUNDS	100

/* What vectors 1 and 2 are loaded with: the given lanes, and ones. */
struct inputs {
	const void *first, *second;
};

#define FLOATS(...)	((struct inputs) { (const float[16]) { __VA_ARGS__ }, ones_f32 })
#define DOUBLES(...)	((struct inputs) { (const double[8]) { __VA_ARGS__ }, ones_f64 })

const float ones_f32[16] = { [0 ... 15] = 1 };
static const double ones_f64[8] = { [0 ... 7] = 1 };

#define LOOP(name, insn)						\
static __attribute__((__naked__, __noipa__)) void name(long rounds)	\
{									\
	asm("1: .rept 8\n" insn "\n.endr; dec %rdi; jnz 1b; ret");	\
}

LOOP(sse_scalar, "mulss %xmm2, %xmm1")
LOOP(sse_nan, "addsd %xmm2, %xmm1")
LOOP(sse_infinite, "addps %xmm2, %xmm1")
LOOP(sse_integers, "paddq %xmm2, %xmm1")
LOOP(sse_dirty, "mulps %xmm2, %xmm1")
LOOP(vex_subnormal, "vmulpd %ymm2, %ymm1, %ymm0")
LOOP(vex_merged, "vsqrtsd %xmm2, %xmm1, %xmm0")
LOOP(vex_memory, "vaddps ones_f32(%rip), %ymm2, %ymm0")
LOOP(vex_masked_load, "vmaskmovps ones_f32(%rip), %ymm1, %ymm0")
LOOP(evex_low_floats, "vaddps %zmm2, %zmm1, %zmm0{%k1}")
LOOP(evex_low_doubles, "vaddpd %zmm2, %zmm1, %zmm0{%k1}")
LOOP(evex_high_doubles, "vaddpd %zmm2, %zmm1, %zmm0{%k1}")
LOOP(evex_zmm17, "vaddps %zmm17, %zmm17, %zmm17")
/* The mask is the square of the rounds that are left. */
LOOP(changing_mask, "mov %edi, %eax; imul %eax, %eax; kmovw %eax, %k1\n"
		    "vaddps %zmm2, %zmm2, %zmm0{%k1}; vaddps %zmm2, %zmm2, %zmm0{%k1}")

static void sse(void (*loop)(long), struct inputs in)
{
	asm volatile("movups (%0), %%xmm1; movups (%1), %%xmm2"
		     : : "r" (in.first), "r" (in.second) : "memory");
	loop(ROUNDS);
}

static void vex(void (*loop)(long), struct inputs in)
{
	asm volatile("vmovups (%0), %%ymm1; vmovups (%1), %%ymm2"
		     : : "r" (in.first), "r" (in.second) : "memory");
	loop(ROUNDS);
	asm volatile("vzeroupper");
}

static void evex(void (*loop)(long), int mask, struct inputs in)
{
	asm volatile("vmovups (%0), %%zmm1; vmovups (%1), %%zmm2; kmovw %2, %%k1\n"
		     "vpxord %%zmm17, %%zmm17, %%zmm17"
		     : : "r" (in.first), "r" (in.second), "r" (mask) : "memory");
	loop(ROUNDS);
	asm volatile("vzeroupper");
}

static unsigned long steps, active;
static unsigned int opmask_offset;

static void on_step(int signal, siginfo_t *info, void *context)
{
	const mcontext_t *regs = &((ucontext_t *)context)->uc_mcontext;
	const unsigned char *xsave = (const void *)regs->fpregs;

	/* Only the additions have an EVEX prefix. The header tells if the masks were saved. */
	if (*(const unsigned char *)regs->gregs[REG_RIP] != 0x62)
		return;
	steps++;
	if (xsave[512] & 1 << 5)
		active += __builtin_popcount(*(const unsigned short *)(xsave + opmask_offset + 8));
}

/* Print the percentage of active lanes. */
static void step_through(void)
{
	unsigned int unused;

	__cpuid_count(0xd, 5, unused, opmask_offset, unused, unused);
	sigaction(SIGTRAP, &(struct sigaction) { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO },
		  NULL);
	asm volatile("pushf; orl $0x100, (%rsp); popf");
	changing_mask(MASKED_ROUNDS);
	asm volatile("pushf; andl $~0x100, (%rsp); popf");
	printf("%.1f\n", 100.0 * active / (16 * steps));
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "sse")) {
			sse(sse_scalar, FLOATS(1, NAN, NAN, NAN));
			sse(sse_nan, DOUBLES(NAN));
			sse(sse_infinite, FLOATS(1, 1, INFINITY));
			sse(sse_integers, DOUBLES(NAN, NAN));
		} else if (!strcmp(argv[i], "vex")) {
			vex(vex_subnormal, DOUBLES(1, 1, 1, DBL_MIN / 100));
			vex(vex_merged, DOUBLES(NAN, NAN));
			vex(vex_memory, FLOATS(1));
			vex(vex_masked_load, FLOATS(-1, 1, -1, 1, 1, 1, 1, -1));
		} else if (!strcmp(argv[i], "evex")) {
			evex(evex_low_floats, 0x000f, FLOATS(1, 2, 3, 4, NAN));
			evex(evex_low_doubles, 0x000f, DOUBLES(1, 2, 3, 4, NAN));
			evex(evex_high_doubles, 0xfff0, DOUBLES(1, 2, 3, 4, NAN));
			evex(evex_zmm17, 0x000f, FLOATS(1));
		} else if (!strcmp(argv[i], "demo")) {
			sse(sse_scalar, FLOATS(1));
			vex(vex_subnormal, DOUBLES(1, 1, 1, DBL_MIN / 100));
			evex(evex_low_floats, 0x000f, FLOATS(1, 2, 3, 4, NAN));
		} else if (!strcmp(argv[i], "dirty")) {
			vex(sse_dirty, FLOATS(1, 1, 1, 1, 1));
		} else if (!strcmp(argv[i], "masks")) {
			for (int again = 0; again < 600; again++)
				changing_mask(MASKED_ROUNDS);
		} else if (!strcmp(argv[i], "step")) {
			step_through();
		} else {
			return 2;
		}
	}
	return 0;
}
