// SPDX-License-Identifier: GPL-2.0
/* The program that sweep.c executes. It has no C library, which would use XMM. */
#include <cpuid.h>
#include <sys/syscall.h>

#include "knobs.h"
#include "xregs_cpu.h"

void _start(void)
{
	unsigned int a, b, c, d;

	__cpuid_count(MODEL_LEAF + MODEL_STEP, 0, a, b, c, d);
	raw_syscall(SYS_exit, 0, 0, 0);
}
