/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record samples for perf simd. */
#ifndef __PERF_SIMD_RECORD_H
#define __PERF_SIMD_RECORD_H

/*
 * The bytes of stack to sample: enough for a loop's variables, or to unwind from a libm
 * function to its caller.
 */
#define SIMD_STACK_BYTES	256
/* For sample_regs_user: AX to IP, and R8 to R15 */
#define SIMD_GPRS_MASK		0xff01ffULL

struct evlist;
struct record_opts;

/* Add the registers that the report needs, as far as the kernel has them, and default events. */
int simd__config_record(struct record_opts *opts, struct evlist *evlist);

#endif /* __PERF_SIMD_RECORD_H */
