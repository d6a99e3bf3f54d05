// SPDX-License-Identifier: GPL-2.0
/*
 * The series' own save and copy code on this CPU, in TSC ticks a sample, beside
 * the floor and beside a call and a put for each qword. All three fill a ring
 * of pages, and the first and the last must fill it alike. Then the clearing of a
 * kernel FPU section, and the two encodings of a move while the upper halves are in use.
 */
#include <cpuid.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"
#include "../arch/x86/kernel/fpu/sample_area.h"
#include "../arch/x86/events/xregs_copy.h"

#define PAGE		4096
#define RING_PAGES	128	/* perf record's default */
#define BATCH		200
#define ROUNDS		2001
#define OPAQUE		__attribute__((__noipa__))

const u64 fpu_zero_part[128];

static char ring[RING_PAGES * PAGE] __attribute__((__aligned__(PAGE)));
static union {
	struct xregs_state state;
	char bytes[PAGE];
} area __attribute__((__aligned__(PAGE))), pattern;

static struct area_layout layout = { .part[FPU_XMM] = 160 };
static u32 xfeatures, vectors, preds;
static unsigned int qwords, bytes;

/* The kernel's memcpy() on a CPU with fast strings. */
static inline void string_copy(void *to, const void *from, unsigned long len)
{
	asm volatile("rep movsb" : "+D" (to), "+S" (from), "+c" (len) : : "memory");
}

OPAQUE unsigned int perf_output_copy(struct perf_output_handle *handle, const void *buf,
				     unsigned int len)
{
	while (len) {
		unsigned int now = min_t(unsigned long, len, handle->size);

		string_copy(handle->addr, buf, now);
		advance(handle, now);
		buf += now;
		len -= now;
		if (!handle->size)
			handle->size = PAGE;
	}
	return 0;
}

static OPAQUE void series(struct perf_output_handle *handle)
{
	struct fpu_view view;

	area_save(&area.state, xfeatures);
	area_view(&view, &area, &layout, area.state.xfeatures & xfeatures);
	put_simd(handle, &view, vectors, qwords, preds, !!preds);
}

/* It puts nothing in order, and ignores the ends of pages. */
static OPAQUE void the_floor(struct perf_output_handle *handle)
{
	area_save(&area.state, xfeatures);
	string_copy(handle->addr, area.bytes + 576, bytes);
	handle->addr += bytes;
}

static OPAQUE u64 one_qword(unsigned int reg, unsigned int q, bool pred)
{
	enum fpu_part part = pred ? FPU_OPMASK : reg >= 16 ? FPU_ZMM16 :
			     q >= 4 ? FPU_ZMM_HIGH : q >= 2 ? FPU_YMM_HIGH : FPU_XMM;
	unsigned int each = pred ? 1 : reg >= 16 ? 8 : q >= 4 ? 4 : 2;

	return ((u64 *)(area.bytes + layout.part[part]))[reg % 16 * each + q % each];
}

static OPAQUE void by_qword(struct perf_output_handle *handle)
{
	const u64 counts[] = { hweight32(vectors), qwords, hweight32(preds), !!preds };

	area_save(&area.state, xfeatures);
	for (int i = 0; i < 4; i++)
		perf_output_copy(handle, &counts[i], 8);
	for (unsigned int i = 0; i < counts[0] * qwords + counts[2]; i++) {
		bool pred = i >= counts[0] * qwords;
		u64 value = pred ? one_qword(i - counts[0] * qwords, 0, true) :
				   one_qword(i / qwords, i % qwords, false);

		perf_output_copy(handle, &value, 8);
	}
}

/* XRSTOR of a header without components puts them all into their initial state. */
static OPAQUE void clear_section(struct perf_output_handle *handle)
{
	static struct {
		struct xregs_state state;
		char components[PAGE];
	} cleared = { .state.legacy = { [24] = 0x80, 0x1f } };

	asm volatile("xrstor64 %0" : : "m" (cleared), "a" (xfeatures), "d" (0));
}

static OPAQUE void xmm0_by_movups(struct perf_output_handle *handle)
{
	asm volatile("movups %%xmm0, (%0); vpor %%ymm1, %%ymm1, %%ymm1" : : "r" (ring) : "memory");
}

static OPAQUE void xmm0_by_vmovups(struct perf_output_handle *handle)
{
	asm volatile("vmovups %%xmm0, (%0); vpor %%ymm1, %%ymm1, %%ymm1" : : "r" (ring) : "memory");
}

static OPAQUE long batch(void (*sample)(struct perf_output_handle *))
{
	struct perf_output_handle handle = { PAGE, ring };
	u64 start;

	asm volatile("xrstor64 %0; lfence" : : "m" (pattern), "a" (xfeatures), "d" (0));
	start = __builtin_ia32_rdtsc();
	for (int i = 0; i < BATCH; i++)
		sample(&handle);
	asm volatile("lfence");
	return __builtin_ia32_rdtsc() - start;
}

static void set_up(void)
{
	unsigned int a, b, c, d;

	asm("xgetbv" : "=a" (xfeatures), "=d" (d) : "c" (0));
	xfeatures &= 0xe6;
	qwords = xfeatures & BIT(XFEATURE_ZMM_Hi256) ? 8 : xfeatures & BIT(XFEATURE_YMM) ? 4 : 2;
	vectors = qwords == 8 ? 0xffffffff : 0xffff;
	preds = qwords == 8 ? 0xff : 0;
	bytes = 8 * (4 + hweight32(vectors) * qwords + hweight32(preds));

	for (int i = FPU_YMM_HIGH; i < NR_FPU_PARTS; i++) {
		__cpuid_count(0xd, fpu_part_xfeature[i], a, b, c, d);
		layout.part[i] = b;
	}
	for (int i = 160; i < PAGE; i++)
		pattern.bytes[i] = i < 416 || i >= 576 ? random() : 0;
	*(u32 *)(pattern.bytes + 24) = 0x1f80;
	pattern.state.xfeatures = xfeatures;
}

static int compare(const void *a, const void *b)
{
	return *(const long *)a - *(const long *)b;
}

static bool fill_alike(void (*a)(struct perf_output_handle *),
		       void (*b)(struct perf_output_handle *))
{
	static char expected[sizeof(ring)];

	memset(ring, 0, sizeof(ring));
	batch(a);
	memcpy(expected, ring, sizeof(ring));
	memset(ring, 0, sizeof(ring));
	batch(b);
	return !memcmp(expected, ring, sizeof(ring)) && !memcmp(ring + 32, pattern.bytes + 160, 16);
}

int main(void)
{
	static const struct {
		const char *name;
		void (*sample)(struct perf_output_handle *handle);
		unsigned int bytes;
	} ways[] = {
		{ "floor", the_floor }, { "series", series }, { "by_qword", by_qword },
		{ "clear_section", clear_section, 1 },
		{ "xmm0_by_movups", xmm0_by_movups, 16 },
		{ "xmm0_by_vmovups", xmm0_by_vmovups, 16 },
	};
	static long ticks[ARRAY_SIZE(ways)][ROUNDS];

	set_up();
	if (!fill_alike(by_qword, series)) {
		fputs("the series' code wrote other bytes than it should\n", stderr);
		return 1;
	}

	/* In turns, so that all see the same machine. */
	for (int round = 0; round < ROUNDS; round++) {
		for (unsigned int w = 0; w < ARRAY_SIZE(ways); w++)
			ticks[w][round] = batch(ways[w].sample);
	}
	for (unsigned int w = 0; w < ARRAY_SIZE(ways); w++) {
		qsort(ticks[w], ROUNDS, sizeof(long), compare);
		printf("%s %ld %u\n", ways[w].name, (ticks[w][ROUNDS / 2] + BATCH / 2) / BATCH,
		       ways[w].bytes ?: bytes);
	}
	return 0;
}
