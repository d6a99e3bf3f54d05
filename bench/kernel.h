/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel as its save and copy code needs in a user program. */
#ifndef BENCH_KERNEL_H
#define BENCH_KERNEL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/cdefs.h>

#define CONFIG_X86_64
#define __maybe_unused	__attribute__((__unused__))
#define __uninitialized
#define likely(x)	__builtin_expect(!!(x), 1)
#define unlikely(x)	__builtin_expect(!!(x), 0)
#define __ffs64		__builtin_ctzll
#define cpu_feature_enabled(...)	true
#define U32_MAX		UINT32_MAX
#define BIT(n)		(1UL << (n))
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define hweight32	__builtin_popcount
#define min_t(t, a, b)	({ t _a = (a), _b = (b); _a < _b ? _a : _b; })

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

enum {
	XFEATURE_SSE = 1, XFEATURE_YMM, XFEATURE_OPMASK = 5, XFEATURE_ZMM_Hi256, XFEATURE_Hi16_ZMM,
	XFEATURE_APX = 19,
};

enum {
	PERF_X86_OPMASK_QWORDS = 1, PERF_X86_XMM_QWORDS = 2, PERF_X86_YMM_QWORDS = 4,
	PERF_X86_ZMM_QWORDS = 8, PERF_X86_SIMD_QWORDS_MAX = 8, PERF_X86_H16ZMM_BASE = 16,
	PERF_X86_SIMD_PRED_MASK = 0xff, PERF_X86_SIMD_PRED_REGS_MAX = 8,
};

struct reg_128_bit { u8 bytes[16]; };
struct reg_256_bit { u8 bytes[32]; };
struct reg_512_bit { u8 bytes[64]; };

struct xregs_state {
	u8 legacy[512];
	u64 xfeatures;
} __attribute__((__aligned__(64)));

struct perf_output_handle {
	unsigned long size;
	void *addr;
};

unsigned int perf_output_copy(struct perf_output_handle *handle, const void *buf, unsigned int len);

#endif
