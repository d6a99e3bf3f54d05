// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "hits.h"
#include "table.h"

/* The slot of @offset, or the free one that it would get. The size is a power of two. */
static struct simd_hit *slot_for(const struct simd_hits *hits, u32 offset)
{
	u32 at = simd_hash__add(0, offset) & (hits->size - 1);

	while (simd_hit__is_used(&hits->slots[at]) && hits->slots[at].offset != offset)
		at = (at + 1) & (hits->size - 1);
	return &hits->slots[at];
}

static int grow(struct simd_hits *hits)
{
	struct simd_hits larger = { .nr = hits->nr, .size = hits->size ? 4 * hits->size : 2 };

	larger.slots = calloc(larger.size, sizeof(*larger.slots));
	if (!larger.slots)
		return -ENOMEM;

	simd_hits__for_each(hits, hit)
		*slot_for(&larger, hit->offset) = *hit;
	free(hits->slots);
	*hits = larger;
	return 0;
}

int simd_hits__add(struct simd_hits *hits, struct simd_hit more)
{
	struct simd_hit *hit;

	if (4 * (hits->nr + 1) > 3 * hits->size && grow(hits))
		return -ENOMEM;

	hit = slot_for(hits, more.offset);
	hits->nr += !simd_hit__is_used(hit);
	hit->offset = more.offset;
	hit->calls += more.calls;
	simd_weight__add(&hit->weight, more.weight);
	return 0;
}

struct simd_hit simd_hits__at(const struct simd_hits *hits, u32 offset)
{
	return hits->size ? *slot_for(hits, offset) : (struct simd_hit) { .offset = 0 };
}
