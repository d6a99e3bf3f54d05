// SPDX-License-Identifier: GPL-2.0
/* Ordinary programs, for perf to look at. The first argument chooses one. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
/* No compiler passes a probe's argument in XMM0 unless it is told to. */
#define STAP_SDT_ARG_CONSTRAINT Yz
#include <sys/sdt.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "xregs_cpu.h"

#define OPAQUE __attribute__((__noipa__))

OPAQUE double power(double base, int exponent)
{
	double result = 1;

	while (exponent--)
		result *= base;
	return result;
}

OPAQUE double divide(double a, double b)
{
	return a / b;
}

/* The two callers tell apart the call that goes wrong. */
OPAQUE double healthy(double x)
{
	return divide(x, x) + 1;
}

OPAQUE double culprit(double x)
{
	return divide(x, x) + 2;
}

OPAQUE double decaying(double state)
{
	return state * 0.5;
}

OPAQUE double steady(double state)
{
	return state * 0.5 + 1;
}

OPAQUE void marker(void)
{
	asm volatile("nop");
}

OPAQUE void locked(int *counter)
{
	asm volatile("lock incl %0" : "+m" (*counter));
}

OPAQUE void descend(int calls)
{
	if (calls)
		descend(calls - 1);
	else
		marker();
	asm volatile("");
}

static void run_power(void)
{
	power(5, 4);
}

static void run_histogram(void)
{
	for (int i = 0; i < 1000; i++)
		power(i % 10 < 7 ? 4 : i % 10 < 9 ? 9 : 2, 2);
}

/* A pointer keeps the compiler from using the instruction. */
double (*root)(double) = sqrt;

OPAQUE double side_of_square(double area)
{
	return root(area) + 1;
}

static void run_roots(void)
{
	for (int i = 0; i < 1000; i++)
		root(i % 10 < 7 ? 4 : i % 10 < 9 ? 9 : 2);
	side_of_square(-1);
	/* bpftrace can name the functions of a stack only while the process lives. */
	pause();
}

static void run_usdt(void)
{
	STAP_PROBE1(workload, value, 1.5);
}

static void run_arguments(void)
{
	const double values[] = { 0.1, -2, 14 };

	asm volatile("movsd %0, %%xmm0; movsd %1, %%xmm1; movsd %2, %%xmm14; call marker"
		     : : "m" (values[0]), "m" (values[1]), "m" (values[2])
		     : "xmm0", "xmm1", "xmm14");
}

static void run_nan(void)
{
	for (int call = 1; call <= 1000; call++)
		(call == 731 ? culprit : healthy)(call != 731);
}

/* From 2^-1000, 22 halvings are normal and the next 52 subnormal. */
static void run_filters(void)
{
	double a = __builtin_ldexp(1, -1000), b = a;

	for (int i = 0; i < 100; i++) {
		a = decaying(a);
		b = steady(b);
	}
}

/* Fill all the registers with their numbers, and check them for a while. */
static void run_self_check(void)
{
	unsigned long loops = 20000, wrong = 0;

	asm volatile(".set i, 0; .rept 32\n"
		     ".altmacro; .macro fill n; mov $\\n + 1, %%eax; vpbroadcastq %%rax, %%zmm\\n\n"
		     ".if \\n < 8; kmovq %%rax, %%k\\n; .endif; .endm; fill %%i; .purgem fill\n"
		     ".set i, i + 1; .endr\n"
		     "1: .set i, 0; .rept 32\n"
		     ".macro test_one n; vmovdqu64 %%zmm\\n, (%2)\n"
		     ".irp lane, 0, 8, 16, 24, 32, 40, 48, 56\n"
		     "cmpq $\\n + 1, \\lane(%2); jne 2f; .endr\n"
		     ".if \\n < 8; kmovq %%k\\n, %%rax; cmp $\\n + 1, %%rax; jne 2f; .endif\n"
		     ".endm; test_one %%i; .purgem test_one\n"
		     ".set i, i + 1; .endr; .noaltmacro\n"
		     "dec %0; jnz 1b; jmp 3f\n"
		     "2: inc %1\n"
		     "3:"
		     : "+r" (loops), "+r" (wrong) : "r" (malloc(64)) : "rax", "memory");
	puts(wrong ? "changed" : "unchanged");
}

static void run_upper_halves(void)
{
	asm volatile("vzeroupper; vpcmpeqd %%ymm1, %%ymm1, %%ymm1; call marker\n"
		     "vzeroupper; call marker" : : : "xmm1");
}

static void run_gather(void)
{
	static const int index[16] = { 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0 };

	asm volatile("vmovdqu32 (%0), %%zmm1; mov $0xff, %%eax; kmovw %%eax, %%k1\n"
		     ".globl gather; gather: vpgatherdd (%0, %%zmm1, 4), %%zmm0%{%%k1%}"
		     : : "r" (index) : "rax", "xmm0", "xmm1");
}

typedef float eight_floats __attribute__((__vector_size__(32)));
__attribute__((__target__("avx2"))) eight_floats _ZGVdN8v_logf(eight_floats x);

OPAQUE __attribute__((__target__("avx2"))) eight_floats logarithms(eight_floats x)
{
	return _ZGVdN8v_logf(x);
}

/* Three of a hundred calls have a negative number, each in another lane. */
static __attribute__((__target__("avx2"))) void run_lanes(void)
{
	for (int call = 0; call < 100; call++) {
		eight_floats x = { 1, 2, 3, 4, 5, 6, 7, 8 };

		if (call == 10 || call == 12 || call == 17)
			x[call - 10] = -1;
		logarithms(x);
	}
}

OPAQUE double widen(float x)
{
	return 2.0 * x;
}

static void run_widen(void)
{
	widen(1.5f);
}

static void run_rounding(void)
{
	marker();
	fesetround(FE_UPWARD);
	marker();
}

static void print_address_of_power(void)
{
	printf("%p\n", power);
}

static void print_address_of_gather(void)
{
	void *address;

	asm("lea gather(%%rip), %0" : "=r" (address));
	printf("%p\n", address);
}

static void run_shadow_stack(void)
{
	if (shadow_stack_on())
		exit(1);
	descend(0);
	descend(5);
	shadow_stack_off();
}

/* As an argument, the value is in XMM0 from the first instruction on. */
OPAQUE void spin_on(double value)
{
	unsigned long loops = 10000000;

	asm volatile("1: dec %0; jnz 1b" : "+r" (loops) : "Yz" (value));
}

static void run_spin(void)
{
	spin_on(1.5);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} programs[] = {
		{ "power", run_power }, { "histogram", run_histogram }, { "usdt", run_usdt },
		{ "arguments", run_arguments }, { "nan", run_nan }, { "filters", run_filters },
		{ "self_check", run_self_check }, { "upper_halves", run_upper_halves },
		{ "gather", run_gather }, { "shadow_stack", run_shadow_stack },
		{ "spin", run_spin }, { "address_of_gather", print_address_of_gather },
		{ "address_of_power", print_address_of_power }, { "lanes", run_lanes },
		{ "widen", run_widen }, { "rounding", run_rounding }, { "roots", run_roots },
	};

	for (size_t i = 0; argc > 1 && i < sizeof(programs) / sizeof(programs[0]); i++) {
		if (!strcmp(argv[1], programs[i].name)) {
			programs[i].run();
			return 0;
		}
	}
	return 2;
}
