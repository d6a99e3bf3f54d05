// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/string.h>

#include "../annotate.h"
#include "../evsel.h"
#include "../hashmap.h"
#include "../hist.h"
#include "../symbol.h"
#include "annotate-row.h"
#include "sort-columns.h"

/* The samples of one instruction and event that have the same cells. */
struct share {
	struct sym_hist_entry count;
	/*
	 * @place and @cells form the hash key. @place is also the key of
	 * annotated_source::samples: the offset in the symbol << 16 | the event's index.
	 */
	long place;
	struct xregs_cell cells[];
};

#define EVENT_OF(place)	((place) & 0xffff)

static size_t key_size(void)
{
	return sizeof(long) + xregs_sort__size();
}

static size_t share__hash(long key, void *ctx __maybe_unused)
{
	const u8 *bytes = (const void *)&((struct share *)key)->place;
	size_t hash = 0;

	for (size_t i = key_size(); i--;)
		hash = hash * 31 + bytes[i];
	return hash;
}

static bool share__equal(long a, long b, void *ctx __maybe_unused)
{
	return !memcmp(&((struct share *)a)->place, &((struct share *)b)->place, key_size());
}

int xregs_rows__count(struct hist_entry *he, u64 addr, u64 period)
{
	struct annotated_source *src = he->ms.sym ? symbol__annotation(he->ms.sym)->src : NULL;
	size_t size = xregs_sort__size();
	struct share *share, *known;

	if (!size || !src)
		return 0;

	if (!src->xregs_rows) {
		struct hashmap *rows = hashmap__new(share__hash, share__equal, NULL);

		if (IS_ERR(rows))
			return -ENOMEM;
		src->xregs_rows = rows;
	}

	share = calloc(1, sizeof(*share) + size);
	if (!share)
		return -ENOMEM;
	share->place = (addr - he->ms.sym->start) << 16 | hists_to_evsel(he->hists)->core.idx;
	memcpy(share->cells, he->xregs_cells, size);

	if (hashmap__find(src->xregs_rows, share, &known)) {
		free(share);
		share = known;
	} else if (hashmap__add(src->xregs_rows, share, share)) {
		free(share);
		return -ENOMEM;
	}
	share->count.nr_samples++;
	share->count.period += period;
	return 0;
}

void xregs_rows__show(struct symbol *sym, struct evsel *evsel, struct hist_entry *he)
{
	struct annotated_source *src = symbol__annotation(sym)->src;
	struct sym_hist_entry *count;
	struct hashmap_entry *entry;
	size_t bucket;

	if (!src->xregs_rows)
		return;

	memset(src->histograms, 0, src->nr_histograms * sizeof(*src->histograms));
	hashmap__for_each_entry(src->samples, entry, bucket)
		memset(entry->pvalue, 0, sizeof(*count));

	hashmap__for_each_entry(src->xregs_rows, entry, bucket) {
		const struct share *share = entry->pvalue;
		struct sym_hist *total = &src->histograms[EVENT_OF(share->place)];

		if ((he && !xregs_sort__is_in_row(share->cells, he)) ||
		    !hashmap__find(src->samples, share->place, &count))
			continue;

		count->nr_samples += share->count.nr_samples;
		count->period += share->count.period;
		total->nr_samples += share->count.nr_samples;
		total->period += share->count.period;
	}
	/* The lines of a symbol that was shown before have their percentages already. */
	symbol__calc_percent(sym, evsel);
}

void xregs_rows__free(struct annotated_source *src)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!src->xregs_rows)
		return;

	hashmap__for_each_entry(src->xregs_rows, entry, bucket)
		free(entry->pvalue);
	hashmap__free(src->xregs_rows);
}
