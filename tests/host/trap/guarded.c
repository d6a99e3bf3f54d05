// SPDX-License-Identifier: GPL-2.0
/* guarded NAME: compute 0/0 while all exceptions are masked, and restore MXCSR afterwards. */
#include <fcntl.h>
#include <fenv.h>
#include <unistd.h>
#include <xmmintrin.h>
#include <sys/sendfile.h>

#include "cases.h"
#include "saved.h"

CASE(plain)
{
	unsigned int saved = _mm_getcsr();

	_mm_setcsr(_MM_MASK_MASK);
	invalid();
	_mm_setcsr(saved);
	printf("%g\n", sink);
}

CASE(by_fesetenv)
{
	fenv_t saved;

	fegetenv(&saved);
	fesetenv(FE_DFL_ENV);
	invalid();
	fesetenv(&saved);
	printf("%g\n", sink);
}

static void by_area(void (*save)(struct area *), void (*restore)(struct area *))
{
	struct area saved = {}, masked;

	save(&saved);
	masked = saved;
	masked.mxcsr = _MM_MASK_MASK;
	restore(&masked);
	invalid();
	restore(&saved);
	printf("%g\n", sink);
}

CASE(by_fxrstor)
{
	by_area(fxsave, fxrstor);
}

CASE(by_xrstor)
{
	by_area(xsave, xrstor);
}

CASE(generated)
{
	call_in_generated_guard(invalid, PROT_READ | PROT_EXEC);
	printf("%g\n", sink);
}

CASE(generated_and_writable)
{
	call_in_generated_guard(invalid, PROT_READ | PROT_WRITE | PROT_EXEC);
	printf("%g\n", sink);
}

static void run_plain_from(int fd)
{
	fexecve(fd, (char *[]) { "guarded", "plain", NULL }, environ);
	exit(1);
}

CASE(from_memfd)
{
	int fd = memfd_create("guarded", MFD_CLOEXEC);

	sendfile(fd, open(arguments[0], O_RDONLY), NULL, 1 << 30);
	run_plain_from(fd);
}

/* This case deletes the program's file. */
CASE(from_deleted_file)
{
	int fd = open(arguments[0], O_RDONLY);

	unlink(arguments[0]);
	run_plain_from(fd);
}
