// SPDX-License-Identifier: GPL-2.0
/* A filter for perf script that keeps the samples whose first vector starts with 9.0. */
#include <perf/perf_dlfilter.h>

struct perf_dlfilter_fns perf_dlfilter_fns;

int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	const struct perf_dlfilter_regs *regs = perf_dlfilter_fns.regs(ctx, 0);

	return !(regs && regs->simd && regs->simd[0] && regs->simd[4] == 0x4022000000000000);
}
