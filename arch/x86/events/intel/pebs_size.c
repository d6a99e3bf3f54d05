// SPDX-License-Identifier: GPL-2.0-only
/* Check that a PEBS record lies within its buffer, and its groups within the record. */
#include <linux/perf_event.h>

#include "../perf_event.h"

/* Return the end of the counter group at @at, which is beyond @end if it does not fit. */
static void *skip_counters(void *at, void *end)
{
	struct pebs_cntr_header *cntr = at;
	unsigned int nr;

	at = cntr + 1;
	if (at > end)
		return at;

	nr = hweight32(cntr->cntr) + hweight32(cntr->fixed);
	if (cntr->metrics == INTEL_CNTR_METRICS)
		nr += 2;
	return at + nr * sizeof(u64);
}

/* Return the size of the adaptive record at @at, or 0 if it is malformed. */
unsigned int intel_pebs_adaptive_size(void *at, void *top)
{
	struct pebs_basic *basic = at;
	void *next = basic + 1, *end;
	u32 groups;

	if (next > top || basic->format_size > top - at)
		return 0;

	end = at + basic->format_size;
	groups = basic->format_group;
	if (groups & PEBS_DATACFG_MEMINFO)
		next += sizeof(struct pebs_meminfo);
	if (groups & PEBS_DATACFG_GP)
		next += sizeof(struct pebs_gprs);
	if (groups & PEBS_DATACFG_XMMS)
		next += sizeof(struct pebs_xmm);
	if (groups & PEBS_DATACFG_LBRS)
		next += ((groups >> PEBS_DATACFG_LBR_SHIFT) + 1) * sizeof(struct lbr_entry);
	if (groups & (PEBS_DATACFG_CNTR | PEBS_DATACFG_METRICS))
		next = skip_counters(next, end);

	return next == end ? basic->format_size : 0;
}

static bool arch_fragment_is_valid(struct arch_pebs_header *header, void *top)
{
	void *next = header + 1, *end;

	if (next > top || header->size > top - (void *)header)
		return false;

	end = (void *)header + header->size;
	if (header->basic)
		next += sizeof(struct arch_pebs_basic);
	if (header->aux)
		next += sizeof(struct arch_pebs_aux);
	if (header->gpr)
		next += sizeof(struct arch_pebs_gprs);
	next += intel_arch_pebs_xer_size(header);

	if (header->lbr) {
		struct arch_pebs_lbr_header *lbr = next;
		u64 nr = header->lbr * ARCH_PEBS_BASE_LBR_ENTRIES;

		next = lbr + 1;
		if (next > end)
			return false;
		if (header->lbr == ARCH_PEBS_LBR_NUM_VAR)
			nr = min_t(u64, lbr->depth, U16_MAX);
		next += nr * sizeof(struct lbr_entry);
	}
	if (header->cntr)
		next = skip_counters(next, end);

	return next <= end;
}

/*
 * Return the size of the architectural record at @at with all its fragments, or
 * 0. A fragment without the basic group starts no record, and counts alone.
 */
unsigned int intel_pebs_arch_size(void *at, void *top)
{
	struct arch_pebs_header *first = at, *header;
	unsigned int size = 0;

	do {
		header = at + size;
		if (!arch_fragment_is_valid(header, top))
			return 0;
		size += header->size;
	} while (first->basic && arch_pebs_record_continued(header));

	/* The size of these two groups is not in the header. */
	if (header == first && first->lbr != ARCH_PEBS_LBR_NUM_VAR && !first->cntr)
		this_cpu_write(cpu_hw_events.pebs_sound_header, first->format);
	return size;
}
