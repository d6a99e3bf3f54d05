// SPDX-License-Identifier: GPL-2.0
/* Preload this, and the first operation that makes a NaN raises SIGFPE. */
#include <fenv.h>

static __attribute__((__constructor__)) void trap_invalid(void)
{
	feenableexcept(FE_INVALID);
}
