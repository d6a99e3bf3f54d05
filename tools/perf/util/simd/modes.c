// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "../addr_location.h"
#include "../comm.h"
#include "../sample.h"
#include "../thread.h"
#include "../xregs/state-keys.h"
#include "modes.h"

struct thread_state {
	struct simd_moment last;
	u32 mxcsr;
};

struct simd_moment simd_moment__of(const struct xregs_sample *at, struct simd_spot spot)
{
	return (struct simd_moment) { spot, at->sample->time, at->sample->tid, true };
}

bool simd_sample__mxcsr(const struct xregs_sample *at, u32 *mxcsr)
{
	u64 value[XREGS_MAX_QWORDS];
	struct xregs_block block;

	for (int side = 0; side < NR_XREGS_SIDES; side++) {
		/* In the kernel, the interrupted registers are not the thread's. */
		if ((side == XREGS_USER || at->sample->cpumode == PERF_RECORD_MISC_USER) &&
		    xregs_block__find(&block, at->evsel, at->sample, side) &&
		    xregs_block__get(&block, xreg_mxcsr, value) == XREG_VALID) {
			*mxcsr = value[0];
			return true;
		}
	}
	return false;
}

static bool began_with_exec(struct thread *thread)
{
	struct comm *comm = thread__exec_comm(thread);

	return thread__pid(thread) == thread__tid(thread) && comm && comm->exec;
}

/* libm changes the rounding for a moment, as for fma() on a CPU without that instruction. */
static u32 mode_of_program(struct simd_spot spot, u32 mxcsr)
{
	if (spot.function && spot.function->is_in_libm)
		return mxcsr & (MXCSR_FTZ | MXCSR_DAZ);
	return mxcsr & MXCSR_MODE;
}

int simd_modes__follow(struct simd_modes *modes, const struct xregs_sample *at)
{
	struct thread_state *thread;
	struct simd_change change;

	if (!simd_sample__mxcsr(at, &change.mxcsr))
		return 0;

	thread = simd_table__get(&modes->threads, at->sample->tid, sizeof(*thread));
	if (!thread)
		return -ENOMEM;

	change.from = thread->last;
	change.to = simd_moment__of(at, simd_spot__of_sample(at));
	change.may_be_inherited = !thread->last.is_set && !began_with_exec(at->al->thread);

	for (int flag = 0; flag < NR_MXCSR_FLAGS; flag++) {
		if (!modes->flags[flag].to.is_set && change.mxcsr >> flag & 1)
			modes->flags[flag] = change;
	}
	if (!modes->mode.to.is_set && mode_of_program(change.to.spot, change.mxcsr))
		modes->mode = change;

	modes->flags_were_cleared |= thread->mxcsr & ~change.mxcsr & MXCSR_FLAGS;
	*thread = (struct thread_state) { change.to, change.mxcsr };
	return 0;
}

void simd_modes__exit(struct simd_modes *modes)
{
	simd_table__exit(&modes->threads);
}
