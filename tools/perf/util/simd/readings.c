// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "readings.h"

/* How to get each wanted sum at one instruction */
struct recipe {
	struct x86_equations equations;
	/* The cell that each equation is about, and whether it is about its low half */
	struct {
		u8 cell;
		bool is_low_half;
	} sources[X86_MAX_EQUATIONS];
	/*
	 * How many equations are about cells. They come first, and the rest are identities,
	 * whose value is 0.
	 */
	int nr_cells;
	struct x86_solution solutions[SIMD_MAX_SUMS];
	u32 solved, by_low_halves;
};

static bool read_cell(const struct x86_dataflow *flow, const struct simd_snapshot *snapshot,
		      int cell, u64 *value)
{
	const struct x86_memory *slot;

	if (cell < X86_NR_GPRS) {
		*value = snapshot->regs.values[cell];
		return snapshot->regs.known >> cell & 1;
	}

	slot = &flow->slots[cell - X86_NR_GPRS];
	return snapshot->regs.known >> slot->base & 1 &&
	       simd_snapshot__read(snapshot, snapshot->regs.values[slot->base] + slot->displacement,
				   slot->size, value);
}

static void add_equations(struct recipe *recipe, const struct x86_cursor *cursor,
			  const struct simd_snapshot *snapshot, bool of_low_halves)
{
	struct x86_equations *equations = &recipe->equations;
	u64 value;

	for (int cell = 0; cell < X86_NR_GPRS + cursor->flow->nr_slots; cell++) {
		const struct x86_sum *sum = &cursor->state.cells[cell];
		bool is_narrow = cursor->state.narrow >> cell & 1;

		if (!sum->nr || (is_narrow && !of_low_halves) ||
		    !read_cell(cursor->flow, snapshot, cell, &value))
			continue;

		recipe->sources[equations->nr].cell = cell;
		recipe->sources[equations->nr].is_low_half = of_low_halves;
		equations->sums[equations->nr++] = of_low_halves ? x86_sum__low_half(sum) : *sum;
	}
}

static void make_recipe(struct recipe *recipe, const struct simd_readings *readings,
			const struct x86_cursor *cursor, const struct simd_snapshot *snapshot)
{
	recipe->equations.nr = 0;
	recipe->solved = 0;
	recipe->by_low_halves = 0;
	add_equations(recipe, cursor, snapshot, /*of_low_halves=*/false);
	add_equations(recipe, cursor, snapshot, /*of_low_halves=*/true);
	recipe->nr_cells = recipe->equations.nr;
	for (int i = 0; i < readings->nr_identities; i++)
		recipe->equations.sums[recipe->equations.nr++] = readings->identities[i];

	for (int i = 0; i < SIMD_MAX_SUMS; i++) {
		struct x86_sum low_half = x86_sum__low_half(&readings->sums[i]);
		struct x86_solution *solution = &recipe->solutions[i];

		if (!(readings->wanted >> i & 1))
			continue;

		if (x86_equations__solve(&recipe->equations, &readings->sums[i], solution)) {
			recipe->solved |= BIT(i);
		} else if (readings->counts >> i & 1 &&
			   x86_equations__solve(&recipe->equations, &low_half, solution)) {
			recipe->solved |= BIT(i);
			recipe->by_low_halves |= BIT(i);
		}
	}
}

static bool evaluate(const struct recipe *recipe, int sum, const struct x86_dataflow *flow,
		     const struct simd_snapshot *snapshot, s64 *result)
{
	const struct x86_solution *solution = &recipe->solutions[sum];
	long double total = solution->constant;

	for (int i = 0; i < recipe->nr_cells; i++) {
		u64 value;

		if (!solution->weights[i])
			continue;
		if (!read_cell(flow, snapshot, recipe->sources[i].cell, &value))
			return false;
		total += solution->weights[i] *
			 (recipe->sources[i].is_low_half ? (s32)value : (s64)value);
	}

	/* A fraction means that the registers do not hold what the data flow says. */
	if (fabsl(total) > 0x1p62L || fabsl(total - roundl(total)) > 0.01L)
		return false;

	*result = llroundl(total);
	if (recipe->by_low_halves >> sum & 1)
		*result = (s32)*result;
	return true;
}

struct reader {
	struct simd_readings *readings;
	/* Only every so many snapshots are read. */
	size_t step, seen;
	struct recipe recipe;
};

/*
 * Read the snapshots from @first to @end whose timing matches @is_after. The caller moves
 * @cursor past their instruction before it asks for those that were taken after it.
 */
static void read_at(struct reader *reader, const struct x86_cursor *cursor,
		    const struct simd_snapshot *first, const struct simd_snapshot *end,
		    bool is_after)
{
	struct simd_readings *readings = reader->readings;
	bool has_recipe = false;

	for (const struct simd_snapshot *snapshot = first; snapshot < end; snapshot++) {
		struct simd_reading *row = &readings->rows[readings->nr];

		if (snapshot->is_after != is_after || reader->seen++ % reader->step ||
		    readings->nr == SIMD_MAX_READINGS)
			continue;

		if (!has_recipe)
			make_recipe(&reader->recipe, readings, cursor, snapshot);
		has_recipe = true;

		row->known = 0;
		for (int i = 0; i < SIMD_MAX_SUMS; i++) {
			if (reader->recipe.solved >> i & 1 &&
			    evaluate(&reader->recipe, i, cursor->flow, snapshot, &row->values[i]))
				row->known |= BIT(i);
		}
		readings->nr++;
	}
}

static void read_block(struct reader *reader, struct x86_dataflow *flow, u32 block,
		       struct simd_snapshots own)
{
	const struct simd_snapshot *first = own.all, *end = own.all + own.nr;
	struct x86_cursor cursor;
	bool has_insn = own.nr && x86_cursor__start(&cursor, flow, block);

	while (has_insn && first < end) {
		const struct simd_snapshot *next = first;

		while (next < end && next->spot.address < x86_insn__end(&cursor.insn))
			next++;

		read_at(reader, &cursor, first, next, /*is_after=*/false);
		has_insn = x86_cursor__next(&cursor);
		read_at(reader, &cursor, first, next, /*is_after=*/true);
		first = next;
	}
}

void simd_readings__take(struct simd_readings *readings, struct x86_dataflow *flow,
			 const struct simd_function *function,
			 const struct simd_snapshots *snapshots, const u32 *blocks, u32 nr_blocks)
{
	struct reader reader;
	size_t nr = 0;

	for (u32 i = 0; i < nr_blocks; i++)
		nr += simd_snapshots__in(snapshots, function, blocks[i]).nr;

	reader.readings = readings;
	reader.step = nr / SIMD_MAX_READINGS + 1;
	reader.seen = 0;
	readings->nr = 0;
	for (u32 i = 0; i < nr_blocks; i++)
		read_block(&reader, flow, blocks[i],
			   simd_snapshots__in(snapshots, function, blocks[i]));
}
