// SPDX-License-Identifier: GPL-2.0
/* What the unpatched kernel, which nobody here wrote, makes of the PMU model. */
#include "model.h"

static struct state state;

static struct tally run(struct __test_metadata *_metadata, enum source source, __u64 regs)
{
	struct perf_event_attr attr = new_attr();
	struct ring *ring;
	struct tally tally;
	__u64 lost;

	ASSERT_TRUE(source_attr(&attr, source));
	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = regs;
	ring = source_open(&attr, source, 256);
	state_fill(&state, OWNER_TASK, 0, X_ALL);
	source_run(ring, source, &state, 50);
	tally = ring_judge(ring, &state.values);

	/* Each time is two instructions for each of the period's, and IBS counts the kernel's. */
	ASSERT_GE(tally.samples, 100);
	if (source != IBS) {
		ASSERT_LE(tally.samples, 101);
		ASSERT_EQ(tally.samples, ring_count(ring, &lost) / attr.sample_period);
	}
	return tally;
}

TEST(counters)
{
	run(_metadata, PMU, 1);
}

TEST(pebs)
{
	struct tally tally;

	if (!source_components(PEBS))
		SKIP(return, "no adaptive or architectural PEBS here");

	tally = run(_metadata, PEBS, PERF_REG_EXTENDED_MASK);
	ASSERT_EQ(tally.samples, tally.side[INTR][RIGHT]);
	run(_metadata, LARGE_PEBS, 1);
}

TEST(ibs)
{
	if (cpu.intel)
		SKIP(return, "no IBS here");
	run(_metadata, IBS, 1);
}

TEST_HARNESS_MAIN
