// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../addr_location.h"
#include "../sample.h"
#include "../thread.h"
#include "op.h"
#include "snapshots.h"

/* The most snapshots that are kept. At this limit, a loop with 1% of the time has about 160. */
#define MAX_SNAPSHOTS	16384
#define MAX_LIBM_FRAMES	6

static const u8 perf_numbers[X86_IP + 1] = {
	PERF_REG_X86_AX, PERF_REG_X86_DX, PERF_REG_X86_CX, PERF_REG_X86_BX,
	PERF_REG_X86_SI, PERF_REG_X86_DI, PERF_REG_X86_BP, PERF_REG_X86_SP,
	PERF_REG_X86_R8, PERF_REG_X86_R9, PERF_REG_X86_R10, PERF_REG_X86_R11,
	PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14, PERF_REG_X86_R15,
	PERF_REG_X86_IP,
};

bool simd_snapshot__take(struct simd_snapshot *snapshot, const struct xregs_sample *at,
			 struct simd_spot spot)
{
	const struct regs_dump *dump = at->sample->user_regs;
	const struct stack_dump *stack = &at->sample->user_stack;
	enum simd_timing timing = simd_sample__timing(at);

	if (at->sample->cpumode != PERF_RECORD_MISC_USER || timing == REGS_UNRELATED || !dump ||
	    !dump->regs || (dump->mask & SIMD_GPRS_MASK) != SIMD_GPRS_MASK || !spot.function ||
	    !spot.function->binary->image.is_64_bit)
		return false;

	for (int reg = 0; reg <= X86_IP; reg++) {
		u64 before = dump->mask & (BIT_ULL(perf_numbers[reg]) - 1);

		snapshot->regs.values[reg] = dump->regs[hweight64(before)];
	}
	/* The user's registers may be those of the interrupt that has fetched a PEBS record. */
	if (snapshot->regs.values[X86_IP] != at->sample->ip)
		return false;

	snapshot->spot = spot;
	snapshot->is_after = timing == REGS_AFTER;
	snapshot->regs.known = GENMASK(X86_IP, 0);
	snapshot->stack_address = snapshot->regs.values[X86_SP];
	/* With PEBS, the stack is copied later than the registers. */
	snapshot->stack_size = snapshot->is_after ? 0 : min_t(u64, stack->size, SIMD_STACK_BYTES);
	if (snapshot->stack_size)
		memcpy(snapshot->stack, stack->data, snapshot->stack_size);
	return true;
}

bool simd_snapshot__read(const struct simd_snapshot *snapshot, u64 address, size_t size, u64 *value)
{
	u64 offset = address - snapshot->stack_address;

	if (offset > snapshot->stack_size || size > snapshot->stack_size - offset)
		return false;

	*value = 0;
	for (size_t i = 0; i < size && i < sizeof(*value); i++)
		*value |= (u64)snapshot->stack[offset + i] << 8 * i;
	return true;
}

struct sampled_stack {
	struct x86_stack stack;
	const struct simd_snapshot *snapshot;
};

static bool read_word(struct x86_stack *stack, u64 address, u64 *word)
{
	return simd_snapshot__read(container_of(stack, struct sampled_stack, stack)->snapshot,
				   address, sizeof(*word), word);
}

static bool go_to_caller(struct simd_snapshot *snapshot, const struct xregs_sample *at)
{
	Dwarf_Frame *frame = x86_image__frame(&snapshot->spot.function->binary->image,
					      snapshot->spot.address);
	struct sampled_stack stack = { { read_word }, snapshot };
	bool found = x86_frame__unwind(frame, &snapshot->regs, &stack.stack);
	struct addr_location al;

	free(frame);
	if (!found)
		return false;

	addr_location__init(&al);
	thread__find_symbol(at->al->thread, PERF_RECORD_MISC_USER, snapshot->regs.values[X86_IP],
			    &al);
	snapshot->spot = simd_spot__of_location(&al, at->evsel);
	snapshot->regs.known &= X86_CALLEE_SAVED | BIT(X86_IP);
	snapshot->is_after = true;
	addr_location__exit(&al);
	return snapshot->spot.function;
}

bool simd_snapshot__leave_libm(struct simd_snapshot *snapshot, const struct xregs_sample *at)
{
	for (int i = 0; i < MAX_LIBM_FRAMES && go_to_caller(snapshot, at); i++) {
		if (!snapshot->spot.function->is_in_libm)
			return true;
	}
	return false;
}

int simd_snapshots__add(struct simd_snapshots *snapshots, const struct simd_snapshot *snapshot)
{
	/*
	 * Reservoir sampling, with a hash in place of a random number so that two reports on
	 * one file agree.
	 */
	u64 slot = snapshots->nr_seen++;

	if (slot >= MAX_SNAPSHOTS)
		slot = simd_hash__add(simd_hash__add(1, slot), slot) % snapshots->nr_seen;
	if (slot >= MAX_SNAPSHOTS)
		return 0;

	if (!snapshots->all)
		snapshots->all = calloc(MAX_SNAPSHOTS, sizeof(*snapshots->all));
	if (!snapshots->all)
		return -ENOMEM;

	snapshots->all[slot] = *snapshot;
	snapshots->nr += slot == snapshots->nr;
	return 0;
}

static int compare_spots(struct simd_spot a, struct simd_spot b)
{
	if (a.function != b.function)
		return a.function < b.function ? -1 : 1;
	return (a.address > b.address) - (a.address < b.address);
}

static int by_spot(const void *a, const void *b)
{
	const struct simd_snapshot *left = a, *right = b;

	return compare_spots(left->spot, right->spot) ?: left->is_after - right->is_after;
}

void simd_snapshots__sort(struct simd_snapshots *snapshots)
{
	if (snapshots->nr)
		qsort(snapshots->all, snapshots->nr, sizeof(*snapshots->all), by_spot);
}

/* The index of the first snapshot that is not before @address in @function */
static size_t first_from(const struct simd_snapshots *snapshots,
			 const struct simd_function *function, u64 address)
{
	struct simd_spot spot = { (struct simd_function *)function, address };
	size_t low = 0, high = snapshots->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_spots(snapshots->all[middle].spot, spot) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct simd_snapshots simd_snapshots__in(const struct simd_snapshots *snapshots,
					 const struct simd_function *function, u32 block)
{
	size_t first = first_from(snapshots, function, x86_cfg__start(&function->cfg, block));
	size_t end = first_from(snapshots, function, x86_cfg__end(&function->cfg, block));

	return (struct simd_snapshots) { snapshots->all + first, end - first, end - first };
}
