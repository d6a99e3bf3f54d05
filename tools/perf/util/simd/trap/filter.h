/* SPDX-License-Identifier: GPL-2.0 */
/* The seccomp filter that stops the program at the few system calls which the tracer follows. */
#ifndef __PERF_SIMD_TRAP_FILTER_H
#define __PERF_SIMD_TRAP_FILTER_H

/* Tells the filter's stops from those that a filter of the program's own asks for */
#define TRAP_FILTER_TAG	0x5d7

/* Install it in the calling process. If that fails, the tracer stops at every call instead. */
void trap_filter__install(void);

#endif /* __PERF_SIMD_TRAP_FILTER_H */
