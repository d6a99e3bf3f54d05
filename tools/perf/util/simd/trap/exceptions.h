/* SPDX-License-Identifier: GPL-2.0 */
/* The exceptions of SSE and AVX, as MXCSR has them. */
#ifndef __PERF_SIMD_TRAP_EXCEPTIONS_H
#define __PERF_SIMD_TRAP_EXCEPTIONS_H

#include <linux/bits.h>

/* These are in the order of their flags. A set of exceptions is a mask of such flags. */
enum trap_exception { INVALID, DENORMAL, DIVZERO, OVERFLOW, UNDERFLOW, NR_EXCEPTIONS };

#define ALL_EXCEPTIONS		(BIT(NR_EXCEPTIONS) - 1)
#define DEFAULT_EXCEPTIONS	(BIT(INVALID) | BIT(DIVZERO) | BIT(OVERFLOW))
/* Nearly all arithmetic raises "inexact", so that is never watched. */
#define INEXACT_FLAG		BIT(NR_EXCEPTIONS)
/* The bit that masks an exception is this far above its flag. */
#define MXCSR_MASK_SHIFT	7

#define EXCEPTION_NAMES		{ "invalid", "denormal", "divzero", "overflow", "underflow" }

#endif /* __PERF_SIMD_TRAP_EXCEPTIONS_H */
