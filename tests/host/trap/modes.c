// SPDX-License-Identifier: GPL-2.0
/* modes NAME ROUNDS: read MXCSR in some way, write back what was read, and compute 0/0. */
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <xmmintrin.h>

#include "cases.h"
#include "saved.h"

static volatile unsigned int mode;

static void divide(void)
{
	invalid();
	printf("%g\n", sink);
}

static void *divide_in_mode(void *unused)
{
	_mm_setcsr(mode);
	divide();
	return NULL;
}

static void read_mode(void)
{
	for (long left = atol(arguments[2]); left > 0; left--)
		asm volatile("stmxcsr %0" : "=m"(mode));
}

CASE(from_fegetenv)
{
	fenv_t saved;

	for (long left = atol(arguments[2]); left > 0; left--)
		fegetenv(&saved);
	mode = saved.__mxcsr;
	divide_in_mode(NULL);
}

CASE(from_stmxcsr)
{
	read_mode();
	divide_in_mode(NULL);
}

CASE(with_other_rounding)
{
	read_mode();
	mode |= _MM_ROUND_UP | _MM_FLUSH_ZERO_ON;
	divide_in_mode(NULL);
}

CASE(with_one_more_mask)
{
	read_mode();
	mode |= _MM_MASK_DIV_ZERO;
	divide_in_mode(NULL);
}

CASE(from_another_thread)
{
	pthread_t thread;

	read_mode();
	pthread_create(&thread, NULL, divide_in_mode, NULL);
	pthread_join(thread, NULL);
}

static void divide_in_saved_mode(void (*save)(struct area *))
{
	struct area area = {};

	for (long left = atol(arguments[2]); left > 0; left--)
		save(&area);
	mode = area.mxcsr;
	divide_in_mode(NULL);
}

CASE(from_fxsave)
{
	divide_in_saved_mode(fxsave);
}

CASE(from_xsave)
{
	divide_in_saved_mode(xsave);
}

CASE(from_generated_code)
{
	/* stmxcsr (%rdi); ret */
	static const unsigned char reader[] = { 0x0f, 0xae, 0x1f, 0xc3 };
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, reader, sizeof(reader));
	for (long left = atol(arguments[2]); left > 0; left--)
		((void (*)(volatile unsigned int *))code)(&mode);
	divide_in_mode(NULL);
}

CASE(reads_and_writes)
{
	for (long left = atol(arguments[2]); left > 0; left--)
		_mm_setcsr(_mm_getcsr() | _MM_MASK_DIV_ZERO);
	divide();
}

CASE(disables)
{
	for (long left = atol(arguments[2]); left > 0; left--)
		fedisableexcept(FE_DIVBYZERO);
	divide();
}
