/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a view of the registers to the ring buffer.
 *
 * This costs more than saving them, so values go straight to the ring's page
 * with fixed-size moves. Only the one that ends a page takes the general path.
 */
#ifndef _X86_EVENTS_XREGS_COPY_H
#define _X86_EVENTS_XREGS_COPY_H

#include <linux/perf_event.h>
#include <asm/fpu/sample.h>
#include <asm/perf_regs.h>

/* Write the lowest @nr registers of @mask to @to, and return the rest of @mask. */
typedef u32 (*gather_t)(u64 *to, const void *from, u32 mask, unsigned int nr,
			unsigned int qwords);

static __always_inline void move_qwords(u64 *to, const u64 *from, unsigned int qwords)
{
#pragma GCC unroll 8
	for (unsigned int i = 0; i < qwords; i++)
		to[i] = from[i];
}

static __always_inline void advance(struct perf_output_handle *handle, unsigned long bytes)
{
	handle->addr += bytes;
	handle->size -= bytes;
}

/* A page must not be filled up here: only perf_output_copy() moves to the next. */
static __always_inline void put_qwords(struct perf_output_handle *handle, const u64 *from,
				       unsigned int qwords)
{
	if (likely(handle->size > qwords * sizeof(u64))) {
		move_qwords(handle->addr, from, qwords);
		advance(handle, qwords * sizeof(u64));
	} else {
		perf_output_copy(handle, from, qwords * sizeof(u64));
	}
}

static __always_inline void put_regs(struct perf_output_handle *handle, gather_t gather,
				     const void *from, u32 mask, unsigned int qwords)
{
	const unsigned int bytes = qwords * sizeof(u64);

	while (mask) {
		unsigned int nr = min_t(unsigned long, hweight32(mask), (handle->size - 1) / bytes);

		if (likely(nr)) {
			mask = gather(handle->addr, from, mask, nr, qwords);
			advance(handle, nr * bytes);
		} else {
			u64 last[PERF_X86_SIMD_QWORDS_MAX];

			mask = gather(last, from, mask, 1, qwords);
			perf_output_copy(handle, last, bytes);
		}
	}
}

static __always_inline u32 gather_qwords(u64 *to, const void *from, u32 mask, unsigned int nr,
					 unsigned int qwords)
{
	for (; nr; nr--, mask &= mask - 1)
		*to++ = ((const u64 *)from)[__builtin_ctz(mask)];
	return mask;
}

/* Each of the vector registers 0-15 is spread over three components. */
static __always_inline u32 gather_low(u64 *to, const void *from, u32 mask, unsigned int nr,
				      unsigned int qwords)
{
	const struct fpu_view *view = from;
	const u64 *xmm = view->part[FPU_XMM];
	const u64 *ymm = view->part[FPU_YMM_HIGH];
	const u64 *zmm = view->part[FPU_ZMM_HIGH];

	for (; nr; nr--, mask &= mask - 1, to += qwords) {
		unsigned long reg = __builtin_ctz(mask);

		move_qwords(to, xmm + 2 * reg, 2);
		if (qwords >= PERF_X86_YMM_QWORDS)
			move_qwords(to + 2, ymm + 2 * reg, 2);
		if (qwords >= PERF_X86_ZMM_QWORDS)
			move_qwords(to + 4, zmm + 4 * reg, 4);
	}
	return mask;
}

static __always_inline u32 gather_high(u64 *to, const void *from, u32 mask, unsigned int nr,
				       unsigned int qwords)
{
	for (; nr; nr--, mask &= mask - 1, to += qwords) {
		unsigned long reg = __builtin_ctz(mask);

		move_qwords(to, (const u64 *)from + PERF_X86_ZMM_QWORDS * reg, qwords);
	}
	return mask;
}

static __always_inline void put_width(struct perf_output_handle *handle,
				      const struct fpu_view *view, u32 mask, unsigned int qwords)
{
	put_regs(handle, gather_low, view, (u16)mask, qwords);
	put_regs(handle, gather_high, view->part[FPU_ZMM16], mask >> PERF_X86_H16ZMM_BASE, qwords);
}

/* Write the four counts and the vector and predicate registers. */
static __always_inline void put_simd(struct perf_output_handle *handle,
				     const struct fpu_view *view,
				     u32 vectors, unsigned int vector_qwords,
				     u32 preds, unsigned int pred_qwords)
{
	const u64 counts[] = { hweight32(vectors), vector_qwords, hweight32(preds), pred_qwords };

	put_qwords(handle, counts, ARRAY_SIZE(counts));

	/* A constant width gives each of these a loop without branches. */
	if (vector_qwords == PERF_X86_XMM_QWORDS)
		put_width(handle, view, vectors, PERF_X86_XMM_QWORDS);
	else if (vector_qwords == PERF_X86_YMM_QWORDS)
		put_width(handle, view, vectors, PERF_X86_YMM_QWORDS);
	else
		put_width(handle, view, vectors, PERF_X86_ZMM_QWORDS);

	put_regs(handle, gather_qwords, view->part[FPU_OPMASK], preds, PERF_X86_OPMASK_QWORDS);
}

#endif /* _X86_EVENTS_XREGS_COPY_H */
