// SPDX-License-Identifier: GPL-2.0
/* fenv NAME: programs that read and write their floating-point environment. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <xmmintrin.h>

#include "cases.h"

static volatile double tiny = DBL_MIN;
static sigjmp_buf back;

static void show(void)
{
	printf("%x\n", _mm_getcsr());
}

CASE(reads_masks)
{
	show();
	invalid();
	show();
	feclearexcept(FE_ALL_EXCEPT);
	divzero();
	printf("%x %x\n", fetestexcept(FE_ALL_EXCEPT), fegetexcept());
}

CASE(sets_environment)
{
	fesetenv(FE_DFL_ENV);
	invalid();
	_mm_setcsr(0x7f80);
	divzero();
	show();
}

CASE(holds_exceptions)
{
	fenv_t saved;

	divzero();
	feholdexcept(&saved);
	invalid();
	show();
	fesetenv(&saved);
	show();
}

/* Each sin() saves MXCSR, and with another rounding sets and restores it. */
CASE(busy)
{
	for (int i = 0; i < 10000; i++) {
		fesetround(i % 2 ? FE_TONEAREST : FE_UPWARD);
		sink = sin(one + i);
	}
	invalid();
	printf("%g\n", sink);
}

CASE(busy_reads)
{
	for (int i = 0; i < 10000; i++)
		sink = sin(one + i);
	invalid();
	printf("%x %x\n", fetestexcept(FE_INVALID), fegetexcept());
}

/* The usual way to turn on flush-to-zero, after the read has lost its breakpoint */
CASE(busy_copy)
{
	for (int i = 0; i < 1000; i++)
		_mm_setcsr(_mm_getcsr() ^ 0x8000);
	invalid();
	printf("%g\n", sink);
}

/* The flood is paused between a read and the write that restores it. */
CASE(busy_guard)
{
	for (int i = 0; i < 2000000; i++) {
		unsigned int old = _mm_getcsr();

		_mm_setcsr(old | 0x8000);
		invalid();
		_mm_setcsr(old);
	}
	printf("%g\n", sink);
}

CASE(busy_masking)
{
	for (int i = 0; i < 5000; i++)
		_mm_setcsr(0x1f80);
	invalid();
	_mm_setcsr(0x1f80);
}

CASE(exact_tiny)
{
	sink = tiny / 2;
	printf("%x\n", fetestexcept(FE_ALL_EXCEPT));
}

CASE(flush_to_zero)
{
	_mm_setcsr(0x9f80);
	sink = tiny / 2;
	show();
	printf("%a\n", sink);
}

static void on_fpe(int signal, siginfo_t *info, void *context)
{
	printf("SIGFPE %d\n", info->si_code);
	siglongjmp(back, 1);
}

static void catch_fpe(void)
{
	struct sigaction action = { .sa_sigaction = on_fpe, .sa_flags = SA_SIGINFO };

	sigaction(SIGFPE, &action, NULL);
}

static void only_divzero_is_caught(void)
{
	catch_fpe();
	if (sigsetjmp(back, 1))
		return;
	invalid();
	puts("went on");
	divzero();
	puts("not caught");
}

CASE(enables)
{
	feenableexcept(FE_DIVBYZERO);
	only_divzero_is_caught();
}

CASE(unmasks)
{
	_mm_setcsr(_mm_getcsr() & ~_MM_MASK_DIV_ZERO);
	only_divzero_is_caught();
}

CASE(unmasks_when_busy)
{
	for (int i = 0; i < 1000; i++)
		sink = _mm_getcsr();
	_mm_setcsr(0x1f80 & ~_MM_MASK_DIV_ZERO);
	only_divzero_is_caught();
}

/* The kernel takes si_code from the flags that are unmasked, old ones too. */
CASE(unmasks_old_flag)
{
	catch_fpe();
	_mm_setcsr((0x1f80 | _MM_EXCEPT_INVALID) & ~(_MM_MASK_INVALID | _MM_MASK_DIV_ZERO));
	if (!sigsetjmp(back, 1))
		divzero();
}

CASE(dies_of_its_trap)
{
	feenableexcept(FE_INVALID);
	invalid();
}

CASE(integer_division)
{
	static volatile int number = 7, none;

	catch_fpe();
	invalid();
	if (!sigsetjmp(back, 1))
		number /= none;
	signal(SIGFPE, SIG_DFL);
	divzero();
	number /= none;
}

CASE(x87)
{
	volatile long double nothing = 0;

	printf("%Lg\n", nothing / nothing);
}

/* Run "ldmxcsr (%rdi); ret" from memory that has no file. */
static void mask_in_generated_code(void)
{
	void *code = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, "\x0f\xae\x17\xc3", 4);
	mprotect(code, 4096, PROT_READ | PROT_EXEC);
	((void (*)(int *))code)(&(int) { 0x1f80 });
}

CASE(generated)
{
	mask_in_generated_code();
	invalid();
}

CASE(generated_and_cleared)
{
	mask_in_generated_code();
	invalid();
	fesetenv(FE_DFL_ENV);
}

CASE(generated_and_killed)
{
	mask_in_generated_code();
	invalid();
	raise(SIGTERM);
}

/* FXSAVE has no breakpoint, so it shows whether the tracer has unmasked these. */
static void spin_while_masked(unsigned int masks)
{
	struct _fpstate state __attribute__((aligned(16)));

	do {
		asm volatile("fxsave %0" : "=m"(state));
	} while (state.mxcsr & masks);
}

CASE(generated_and_later)
{
	mask_in_generated_code();
	spin_while_masked(_MM_MASK_INVALID);
	invalid();
}

CASE(flood)
{
	for (int i = 0; i < 5000000; i++)
		invalid();
	divzero();
	spin_while_masked(_MM_MASK_INVALID);
	sink = __builtin_inf() * zero;
}
