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
#include <linux/perf_regs.h>
#include <asm/fpu/sample.h>

/* Write @nr registers of @qwords each, from register @first on, to @to. */
typedef void (*gather_t)(u64 *to, const void *from, unsigned long first, unsigned long nr,
			 unsigned int qwords);

static __always_inline void move_qwords(u64 *to, const u64 *from, unsigned int qwords)
{
#if defined(__clang__) || __GNUC__ >= 8
#pragma GCC unroll 8
#endif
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

/* Take @mask a run of neighbours at a time, and as much of a run as the page has room for. */
static __always_inline void put_regs(struct perf_output_handle *handle, gather_t gather,
				     const void *from, u32 mask, unsigned int qwords)
{
	const unsigned int bytes = qwords * sizeof(u64);

	if (!mask)
		return;

	/* One register, such as an argument or a result, is common and needs no loop. */
	if (!(mask & (mask - 1)) && likely(handle->size > bytes)) {
		gather(handle->addr, from, __ffs64(mask), 1, qwords);
		advance(handle, bytes);
		return;
	}

	for (u64 left = mask; left;) {
		unsigned long first = __ffs64(left), nr = __ffs64(~(left >> first));

		if (unlikely(nr * bytes >= handle->size))
			nr = (handle->size - 1) / bytes;

		if (likely(nr)) {
			gather(handle->addr, from, first, nr, qwords);
			advance(handle, nr * bytes);
		} else {
			u64 last[PERF_X86_SIMD_QWORDS_MAX];

			nr = 1;
			gather(last, from, first, nr, qwords);
			perf_output_copy(handle, last, bytes);
		}
		left &= ~0ULL << (first + nr);
	}
}

static __always_inline void gather_qwords(u64 *to, const void *from, unsigned long first,
					  unsigned long nr, unsigned int qwords)
{
	for (unsigned long i = 0; i < nr; i++)
		to[i] = ((const u64 *)from)[first + i];
}

/* Each of the vector registers 0-15 is spread over three components. */
static __always_inline void gather_low(u64 *to, const void *from, unsigned long first,
				       unsigned long nr, unsigned int qwords)
{
	const struct fpu_view *view = from;
	const u64 *xmm = fpu_view_part(view, FPU_XMM);
	const u64 *ymm = fpu_view_part(view, FPU_YMM_HIGH);
	const u64 *zmm = fpu_view_part(view, FPU_ZMM_HIGH);

#if defined(__clang__) || __GNUC__ >= 8
#pragma GCC unroll 2
#endif
	for (unsigned long at = 2 * first; at != 2 * (first + nr); at += 2, to += qwords) {
		move_qwords(to, xmm + at, 2);
		if (qwords >= PERF_X86_YMM_QWORDS)
			move_qwords(to + 2, ymm + at, 2);
		if (qwords >= PERF_X86_ZMM_QWORDS)
			move_qwords(to + 4, zmm + 2 * at, 4);
	}
}

static __always_inline void gather_high(u64 *to, const void *from, unsigned long first,
					unsigned long nr, unsigned int qwords)
{
	const u64 *zmm = fpu_view_part(from, FPU_ZMM16) + PERF_X86_ZMM_QWORDS * first;

#ifdef CONFIG_X86_64
	/* Whole registers are one piece, and twelve of them are worth a string move. */
	if (qwords == PERF_X86_ZMM_QWORDS && nr >= 12) {
		nr *= qwords;
		asm volatile("rep movsq" : "+D" (to), "+S" (zmm), "+c" (nr) : : "memory");
		return;
	}
#endif
	for (; nr; nr--, to += qwords, zmm += PERF_X86_ZMM_QWORDS)
		move_qwords(to, zmm, qwords);
}

static __always_inline void put_width(struct perf_output_handle *handle,
				      const struct fpu_view *view, u32 mask, unsigned int qwords)
{
	put_regs(handle, gather_low, view, (u16)mask, qwords);
	put_regs(handle, gather_high, view, mask >> PERF_X86_H16ZMM_BASE, qwords);
}

/* Write all ZMM registers and masks in one go, if that is the request and the page has room. */
static __always_inline bool put_whole(struct perf_output_handle *handle,
				      const struct fpu_view *view, u32 vectors, u32 preds)
{
	struct {
		u64 low[PERF_X86_H16ZMM_BASE * PERF_X86_ZMM_QWORDS];
		u64 high[PERF_X86_H16ZMM_BASE * PERF_X86_ZMM_QWORDS];
		u64 masks[PERF_X86_SIMD_PRED_REGS_MAX];
	} *to = handle->addr;

	if (vectors != U32_MAX || preds != PERF_X86_SIMD_PRED_MASK || handle->size <= sizeof(*to))
		return false;

	gather_low(to->low, view, 0, PERF_X86_H16ZMM_BASE, PERF_X86_ZMM_QWORDS);
	move_qwords(to->masks, fpu_view_part(view, FPU_OPMASK), PERF_X86_SIMD_PRED_REGS_MAX);
	gather_high(to->high, view, 0, PERF_X86_H16ZMM_BASE, PERF_X86_ZMM_QWORDS);
	advance(handle, sizeof(*to));
	return true;
}

/* The array is on the stack only at the end of a page. */
static __always_inline void put_counts(struct perf_output_handle *handle,
				       u64 a, u64 b, u64 c, u64 d)
{
	if (likely(handle->size > 4 * sizeof(u64))) {
		move_qwords(handle->addr, (const u64[]) { a, b, c, d }, 4);
		advance(handle, 4 * sizeof(u64));
	} else {
		perf_output_copy(handle, (const u64[]) { a, b, c, d }, 4 * sizeof(u64));
	}
}

/* Write the four counts and the vector and predicate registers. */
static __always_inline void put_simd(struct perf_output_handle *handle,
				     const struct fpu_view *view,
				     u32 vectors, unsigned int vector_qwords,
				     u32 preds, unsigned int pred_qwords)
{
	put_counts(handle, hweight32(vectors), vector_qwords, hweight32(preds), pred_qwords);

	/* A constant width gives each of these a loop without branches. */
	if (vector_qwords == PERF_X86_XMM_QWORDS) {
		put_width(handle, view, vectors, PERF_X86_XMM_QWORDS);
	} else if (vector_qwords == PERF_X86_YMM_QWORDS) {
		put_width(handle, view, vectors, PERF_X86_YMM_QWORDS);
	} else {
		if (put_whole(handle, view, vectors, preds))
			return;
		put_width(handle, view, vectors, PERF_X86_ZMM_QWORDS);
	}

	if (preds == PERF_X86_SIMD_PRED_MASK)
		put_qwords(handle, fpu_view_part(view, FPU_OPMASK), PERF_X86_SIMD_PRED_REGS_MAX);
	else if (preds)
		put_regs(handle, gather_qwords, fpu_view_part(view, FPU_OPMASK), preds, 1);
}

#endif /* _X86_EVENTS_XREGS_COPY_H */
