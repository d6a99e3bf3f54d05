/* SPDX-License-Identifier: GPL-2.0 */
/* The general registers of samples, and the top of their stacks. */
#ifndef __PERF_SIMD_SNAPSHOTS_H
#define __PERF_SIMD_SNAPSHOTS_H

#include "../x86/unwind.h"
#include "record.h"
#include "spot.h"

/* A snapshot is one sample's registers and stack. */
struct simd_snapshot {
	/* For a caller of libm, this is the last byte of the call, and not the first. */
	struct simd_spot spot;
	/* The registers are from after that instruction, and not from before it. */
	bool is_after;
	struct x86_regs regs;
	u64 stack_address;
	u32 stack_size;
	u8 stack[SIMD_STACK_BYTES];
};

/* Return false if the sample lacks the registers, or if they are not its instruction's. */
bool simd_snapshot__take(struct simd_snapshot *snapshot, const struct xregs_sample *at,
			 struct simd_spot spot);
/* Go from a snapshot in libm to the call that has led there. */
bool simd_snapshot__leave_libm(struct simd_snapshot *snapshot, const struct xregs_sample *at);
/* Read up to 8 bytes of the stack. */
bool simd_snapshot__read(const struct simd_snapshot *snapshot, u64 address, size_t size,
			 u64 *value);

/* A random subset of all snapshots. Its size has a limit, however long the recording is. */
struct simd_snapshots {
	struct simd_snapshot *all;
	size_t nr;
	u64 nr_seen;
};

int simd_snapshots__add(struct simd_snapshots *snapshots, const struct simd_snapshot *snapshot);
/* Call this after the last one has been added, and before simd_snapshots__in(). */
void simd_snapshots__sort(struct simd_snapshots *snapshots);
/* The snapshots in a block of @function, as a part of @snapshots */
struct simd_snapshots simd_snapshots__in(const struct simd_snapshots *snapshots,
					 const struct simd_function *function, u32 block);

#endif /* __PERF_SIMD_SNAPSHOTS_H */
