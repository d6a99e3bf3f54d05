/* SPDX-License-Identifier: GPL-2.0 */
/* A made-up sample of x86, with the general registers, MXCSR, XMM0 and XMM1. */
#ifndef __PERF_TESTS_XREGS_SAMPLE_H
#define __PERF_TESTS_XREGS_SAMPLE_H

#include "sample.h"
#include "xregs/named-key.h"

/* As they are in a record */
struct test_registers {
	u64 ax, bx, cx, dx, si, di, bp, sp, ip, r8_to_r15[8], mxcsr;
	u64 counts[4];
	double xmm0[2], xmm1[2];
};

/* Return NULL on failure. The result is valid until the next call, and its @al is not set. */
struct xregs_sample *test_sample__make(struct test_registers registers);

#endif /* __PERF_TESTS_XREGS_SAMPLE_H */
