/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copy saved registers to the ring buffer.
 *
 * A full block has 264 words, and a call of perf_output_copy() for each would
 * cost several times the rest of the sample. So they go straight to the ring's
 * page, and only the register that ends a page takes that call.
 */
#ifndef _X86_EVENTS_XREGS_COPY_H
#define _X86_EVENTS_XREGS_COPY_H

#include <linux/perf_event.h>
#include <linux/perf_regs.h>
#include <asm/fpu/sample.h>

/* Store @nr registers of @qwords each, from register @first on, at @to. */
typedef void (*gather_t)(u64 *to, const void *from, unsigned long first, unsigned long nr,
			 unsigned int qwords);

/* A page must not be filled up this way: only perf_output_copy() moves to the next. */
static __always_inline void advance(struct perf_output_handle *handle, unsigned long bytes)
{
	handle->addr += bytes;
	handle->size -= bytes;
}

/* Write the registers of @mask, a run of neighbours at a time. */
static __always_inline void put_regs(struct perf_output_handle *handle, gather_t gather,
				     const void *from, u32 mask, unsigned int qwords)
{
	const unsigned int bytes = qwords * sizeof(u64);

	for (u64 left = mask; left;) {
		unsigned long first = __ffs64(left), nr = __ffs64(~(left >> first));
		u64 last[PERF_X86_SIMD_QWORDS_MAX] __uninitialized;

		if (unlikely(nr * bytes >= handle->size))
			nr = (handle->size - 1) / bytes;

		gather(nr ? handle->addr : last, from, first, nr ?: 1, qwords);
		advance(handle, nr * bytes);
		if (unlikely(!nr))
			perf_output_copy(handle, last, bytes);
		left &= ~0ULL << (first + (nr ?: 1));
	}
}

static __always_inline void gather_qwords(u64 *to, const void *from, unsigned long first,
					  unsigned long nr, unsigned int qwords)
{
	for (unsigned long i = 0; i < nr; i++)
		to[i] = ((const u64 *)from)[first + i];
}

static __always_inline void put_qwords(struct perf_output_handle *handle, const u64 *from,
				       unsigned int qwords)
{
	if (unlikely(qwords * sizeof(u64) >= handle->size)) {
		perf_output_copy(handle, from, qwords * sizeof(u64));
		return;
	}
	gather_qwords(handle->addr, from, 0, qwords, 1);
	advance(handle, qwords * sizeof(u64));
}

static __always_inline void join_vector(u64 *to, const u64 *xmm, const u64 *ymm_high,
					const u64 *zmm_high, unsigned int qwords)
{
	memcpy(to, xmm, sizeof(struct reg_128_bit));
	if (qwords >= PERF_X86_YMM_QWORDS)
		memcpy(to + PERF_X86_XMM_QWORDS, ymm_high, sizeof(struct reg_128_bit));
	if (qwords >= PERF_X86_ZMM_QWORDS)
		memcpy(to + PERF_X86_YMM_QWORDS, zmm_high, sizeof(struct reg_256_bit));
}

/* Each of the vector registers 0-15 is spread over three XSAVE components. */
static __always_inline void gather_low(u64 *to, const void *view, unsigned long first,
				       unsigned long nr, unsigned int qwords)
{
	const u64 *xmm = fpu_view_part(view, FPU_XMM);
	const u64 *ymm = fpu_view_part(view, FPU_YMM_HIGH);
	const u64 *zmm = fpu_view_part(view, FPU_ZMM_HIGH);

	for (unsigned long at = 2 * first; at != 2 * (first + nr); at += 2, to += qwords)
		join_vector(to, xmm + at, ymm + at, zmm + 2 * at, qwords);
}

static __always_inline void gather_high(u64 *to, const void *view, unsigned long first,
					unsigned long nr, unsigned int qwords)
{
	const u64 *zmm = fpu_view_part(view, FPU_ZMM16) + PERF_X86_ZMM_QWORDS * first;

	for (; nr; nr--, to += qwords, zmm += PERF_X86_ZMM_QWORDS)
		join_vector(to, zmm, zmm + PERF_X86_XMM_QWORDS, zmm + PERF_X86_YMM_QWORDS, qwords);
}

static __always_inline void put_vectors(struct perf_output_handle *handle,
					const struct fpu_view *view, u32 mask, unsigned int qwords)
{
	put_regs(handle, gather_low, view, (u16)mask, qwords);
	put_regs(handle, gather_high, view, mask >> PERF_X86_H16ZMM_BASE, qwords);
}

/* Write the four counts and the vector and predicate registers. */
static __always_inline void put_simd(struct perf_output_handle *handle,
				     const struct fpu_view *view,
				     u32 vectors, unsigned int vector_qwords,
				     u32 preds, unsigned int pred_qwords)
{
	const u64 counts[] = { hweight32(vectors), vector_qwords, hweight32(preds), pred_qwords };

	put_qwords(handle, counts, ARRAY_SIZE(counts));
	/* A constant width takes the tests out of the longest loops. */
	if (vector_qwords == PERF_X86_ZMM_QWORDS)
		put_vectors(handle, view, vectors, PERF_X86_ZMM_QWORDS);
	else
		put_vectors(handle, view, vectors, vector_qwords);
	put_regs(handle, gather_qwords, fpu_view_part(view, FPU_OPMASK), preds, 1);
}

#endif /* _X86_EVENTS_XREGS_COPY_H */
