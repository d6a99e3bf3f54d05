// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <string.h>
#include <linux/bitops.h>

#include "../event.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../sample.h"
#include "../util.h"
#include "block.h"
#include "strip.h"

void xregs__strip_attr(struct perf_event_attr *attr)
{
	size_t from = offsetof(struct perf_event_attr, sample_simd_regs_enabled);

	if (attr->sample_simd_regs_enabled) {
		attr->sample_regs_user &= XREGS_GPR_MASK;
		attr->sample_regs_intr &= XREGS_GPR_MASK;
	}
	memset((void *)attr + from, 0, sizeof(*attr) - from);
	if (attr->size > PERF_ATTR_SIZE_WITHOUT_SIMD)
		attr->size = PERF_ATTR_SIZE_WITHOUT_SIMD;
}

/* Cut the bytes from @from to @to of @event out of @copy. The last cut comes first. */
static void cut(union perf_event *copy, const union perf_event *event, const void *from,
		const void *to)
{
	size_t start = from - (const void *)event, end = to - (const void *)event;

	memmove((void *)copy + start, (void *)copy + end, copy->header.size - end);
	copy->header.size -= end - start;
}

static void cut_block(union perf_event *copy, const union perf_event *event,
		      const struct regs_dump *regs)
{
	if (!regs || !regs->simd)
		return;

	((u64 *)copy)[regs->regs - 1 - (const u64 *)event] &= ~PERF_SAMPLE_REGS_ABI_SIMD;
	cut(copy, event, regs->regs + hweight64(regs->mask & XREGS_GPR_MASK),
	    (const void *)regs->simd + simd_block__size(regs));
}

static union perf_event *strip_sample(struct evlist *evlist, union perf_event *event,
				      union perf_event *copy)
{
	struct perf_sample sample;
	int err;

	perf_sample__init(&sample, /*all=*/true);
	err = evlist__parse_sample(evlist, event, &sample);
	if (!err) {
		memcpy(copy, event, event->header.size);
		cut_block(copy, event, sample.intr_regs);
		cut_block(copy, event, sample.user_regs);
	}
	perf_sample__exit(&sample);
	return err ? NULL : copy;
}

static union perf_event *strip_attr_event(union perf_event *event, union perf_event *copy)
{
	const void *attr = &event->attr.attr;
	u32 size = event->attr.attr.size;

	if (size < sizeof(event->attr.attr) || size > event->header.size - sizeof(event->header))
		return event;

	memcpy(copy, event, event->header.size);
	xregs__strip_attr(&copy->attr.attr);
	cut(copy, event, attr + copy->attr.attr.size, attr + size);
	return copy;
}

union perf_event *xregs__strip_event(struct evlist *evlist, union perf_event *event,
				     union perf_event *copy)
{
	if (event->header.type == PERF_RECORD_SAMPLE)
		return strip_sample(evlist, event, copy);
	if (event->header.type == PERF_RECORD_HEADER_ATTR)
		return strip_attr_event(event, copy);
	return event;
}
