// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../addr_location.h"
#include "../comm.h"
#include "../dso.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../map.h"
#include "../sample.h"
#include "../thread.h"
#include "../xregs/state-keys.h"
#include "profile.h"

/*
 * Most functions of a large program have one sample, and decoding them would take
 * most of the time.
 */
#define BYTES_PER_SAMPLE	256
/*
 * A function that runs often and briefly need not have the very next sample after
 * it raised a flag.
 */
#define SOON_AFTER		16

struct thread_state {
	struct simd_moment last;
	u32 mxcsr;
};

/* By default, an event takes many small samples and its twin a few with the registers. */
static struct evsel *plain_twin_of(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct evsel *other;

	evlist__for_each_entry(evsel->evlist, other) {
		const struct perf_event_attr *twin = &other->core.attr;

		if (evsel__has_vectors(evsel) && !evsel__has_vectors(other) &&
		    twin->type == attr->type && twin->config == attr->config &&
		    twin->exclude_kernel == attr->exclude_kernel)
			return other;
	}
	return evsel;
}

struct simd_profile *simd_profile__of(struct list_head *profiles, struct evsel *evsel)
{
	struct evsel *timed = plain_twin_of(evsel);
	struct simd_profile *profile, *later;

	list_for_each_entry(later, profiles, node) {
		if (later->evsel == timed)
			return later;
		if (later->evsel->core.idx > timed->core.idx)
			break;
	}

	profile = zalloc(sizeof(*profile));
	if (profile) {
		profile->evsel = timed;
		simd_map__init(&profile->rows);
		simd_map__init(&profile->threads);
		list_add_tail(&profile->node, &later->node);
	}
	return profile;
}

void simd_profile__delete(struct simd_profile *profile)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&profile->rows), entry, bucket) {
		struct simd_row *row = entry->pvalue;

		map__put(row->map);
		free(row->waiting);
		free(row->block_samples);
		free(row->counts);
	}
	simd_map__exit(&profile->rows);
	simd_map__exit(&profile->threads);
	free(profile);
}

/* Find the sample's row. It is NULL if memory is short. */
static struct simd_moment locate(struct simd_profile *profile, const struct xregs_sample *at,
				 struct simd_place *place)
{
	struct addr_location al;
	struct simd_row *row;

	addr_location__init(&al);
	simd_sample__locate(at, &al);
	if (!simd_place__find_function(place, &al, at->evsel))
		*place = (struct simd_place) { .addr = at->sample->ip };

	row = simd_map__get(&profile->rows, (long)place->function, sizeof(*row));
	if (row && place->function && !row->function) {
		row->function = place->function;
		row->map = map__get(al.map);
	}
	addr_location__exit(&al);
	return (struct simd_moment) { row, place->addr, at->sample->time, at->sample->tid };
}

static bool get_mxcsr(const struct xregs_sample *at, u32 *mxcsr)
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
static u32 mode_of_program(const struct simd_row *row, u32 mxcsr)
{
	const char *file = row->map ? dso__short_name(map__dso(row->map)) : "";
	bool in_libm = strstarts(file, "libm.so") || strstarts(file, "libm-") ||
		       (row->function && strstarts(row->function->name, "__fma"));

	return mxcsr & (in_libm ? MXCSR_FTZ | MXCSR_DAZ : MXCSR_MODE);
}

int simd_profile__follow(struct simd_profile *profile, const struct xregs_sample *at)
{
	struct thread_state *thread;
	struct simd_place place;
	struct simd_moment here;
	u32 mxcsr;

	if (!get_mxcsr(at, &mxcsr))
		return 0;

	here = locate(profile, at, &place);
	thread = simd_map__get(&profile->threads, here.tid, sizeof(*thread));
	if (!thread || !here.row)
		return -ENOMEM;

	for (int i = 0; i <= CHANGE_OF_MODE; i++) {
		if (!profile->changes[i].to.row &&
		    (i == CHANGE_OF_MODE ? mode_of_program(here.row, mxcsr) : mxcsr & 1 << i)) {
			profile->changes[i] = (struct simd_change) {
				thread->last, here, mxcsr,
				!thread->last.row && !began_with_exec(at->al->thread),
			};
		}
	}
	profile->has_mxcsr = true;
	profile->flags_were_cleared |= thread->mxcsr & ~mxcsr & MXCSR_FLAGS;
	*thread = (struct thread_state) { here, mxcsr };
	return 0;
}

static bool may_drop_lanes(const struct simd_place *place)
{
	const struct simd_graph *graph = &place->function->graph;
	const struct simd_bb *bb = place->function->lack ? NULL : &graph->blocks[place->block];

	return bb && (bb->loop == NO_LOOP ? bb->work : graph->loops[bb->loop].work).speculates;
}

static int add_registers(struct simd_profile *profile, const struct xregs_sample *at,
			 const struct simd_moment *here)
{
	const struct simd_function *function = here->row->function;
	struct simd_row *row = here->row;
	struct simd_counts *counts;
	struct simd_sight sight;
	struct simd_op op;
	u32 mxcsr = 0;

	if (get_mxcsr(at, &mxcsr)) {
		row->with_mxcsr++;
		row->mode = row->mode ?: mxcsr & MXCSR_MODE;
		row->in_mode += row->mode && row->mode == (mxcsr & MXCSR_MODE);
	}

	simd_op__init(&op, at);
	if (!op.site || op.place.function != function)
		return 0;
	if (op.moment == REGS_UNRELATED || !op.block.captured) {
		profile->unrelated++;
		return 0;
	}

	row->counts = row->counts ?: calloc(function->graph.nr_loops + 1, sizeof(*counts));
	if (!row->counts)
		return -ENOMEM;

	sight = simd_op__look_around(&op);
	counts = &row->counts[function->lack ? 0 : function->graph.blocks[op.place.block].loop + 1];
	counts->samples++;
	counts->missed_memory += sight.missed_memory;
	counts->dirty += sight.dirty;
	counts->blind += sight.lacks_operand;
	if (mxcsr & 1 << FLAG_DENORMAL && profile->with_denormal++ < SOON_AFTER &&
	    sight.missed_memory)
		profile->reads_denormal = profile->reads_denormal ?: row;

	/* Where a mask is about to change, other samples of the loop tell. */
	if (sight.active_lanes < 0) {
		counts->unknown_masks += sight.lacks_mask;
	} else {
		counts->lanes += sight.lanes;
		counts->active_lanes += sight.active_lanes;
	}
	if ((sight.class == FLOAT_NAN || sight.class == FLOAT_INF) && may_drop_lanes(&op.place)) {
		profile->speculated++;
		counts->blind++;
	} else if (sight.class != OP_UNKNOWN) {
		counts->classes[sight.class]++;
		if (!profile->first[sight.class].row)
			profile->first[sight.class] = *here;
	}

	profile->with_registers++;
	profile->has_upper_halves |= op.block.set.qwords > 2;
	return 0;
}

static int count_block(struct simd_profile *profile, struct simd_row *row, u64 offset)
{
	struct simd_place place = { row->function, row->function->start + offset, 0 };

	simd_place__find_block(&place);
	profile->lacks[simd_place__lack(&place)]++;
	if (row->function->lack)
		return 0;

	if (!row->block_samples)
		row->block_samples = calloc(row->function->graph.nr_blocks, sizeof(u32));
	if (!row->block_samples)
		return -ENOMEM;
	row->block_samples[place.block]++;
	return 0;
}

static int count_waiting(struct simd_profile *profile, struct simd_row *row)
{
	int err = 0;

	for (; !err && row->nr_waiting; profile->lacks[LACKS_NOTHING]--)
		err = count_block(profile, row, row->waiting[--row->nr_waiting]);
	zfree(&row->waiting);
	return err;
}

static int add_time(struct simd_profile *profile, struct simd_row *row, u64 offset)
{
	u32 *waiting;

	if (row->function->analysed || row->samples * BYTES_PER_SAMPLE >= row->function->size)
		return count_waiting(profile, row) ?: count_block(profile, row, offset);

	waiting = reallocarray(row->waiting, row->nr_waiting + 1, sizeof(*waiting));
	if (!waiting)
		return -ENOMEM;
	row->waiting = waiting;
	row->waiting[row->nr_waiting++] = offset;
	profile->lacks[LACKS_NOTHING]++;
	return 0;
}

int simd_profile__add(struct simd_profile *profile, const struct xregs_sample *at)
{
	bool user = at->sample->cpumode == PERF_RECORD_MISC_USER;
	struct simd_place place;
	struct simd_moment here = locate(profile, at, &place);
	int err = here.row ? 0 : -ENOMEM;

	if (!err && at->evsel == profile->evsel) {
		profile->samples++;
		here.row->samples++;
		if (place.function)
			err = add_time(profile, here.row, place.addr - place.function->start);
		else
			profile->lacks[user ? LACKS_FILE : LACKS_KERNEL]++;
	}
	return err ?: evsel__has_vectors(at->evsel) ? add_registers(profile, at, &here) : 0;
}

int simd_profile__finish(struct simd_profile *profile, double min_share)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&profile->rows), entry, bucket) {
		struct simd_row *row = entry->pvalue;

		if (row->waiting &&
		    (row->function->analysed || row->samples >= min_share * profile->samples) &&
		    count_waiting(profile, row))
			return -ENOMEM;
	}
	return 0;
}
