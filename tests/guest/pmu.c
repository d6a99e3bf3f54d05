// SPDX-License-Identifier: GPL-2.0
/* The drivers, against a PMU that is as awkward as it may be. */
#include <sys/klog.h>
#include <linux/bpf.h>
#include <linux/hw_breakpoint.h>

#include "model.h"

#define PERIOD		10007
#define TIMES		20
#define ARCH_PEBS	(source_components(PEBS) != X_SSE)
#define GROUP(bit)	(1U << ((bit) - 32))

static struct state first, second, kernel;

FIXTURE(pebs) {
	struct perf_event_attr attr;
	enum source source;
};

FIXTURE_VARIANT(pebs) {
	enum source source;
};

FIXTURE_VARIANT_ADD(pebs, single) { PEBS };
FIXTURE_VARIANT_ADD(pebs, large) { LARGE_PEBS };

static void reset(void)
{
	for (int which = MODEL_STEP; which < NR_MODEL_KNOBS; which++)
		knob(which, 0);
	state_fill(&first, OWNER_TASK, 1, X_ALL);
	state_fill(&second, OWNER_TASK, 2, X_ALL);
	state_fill(&kernel, OWNER_KERNEL, 1, X_ALL);
}

FIXTURE_SETUP(pebs)
{
	reset();
	self->attr = new_attr();
	self->source = variant->source;
	if (!source_attr(&self->attr, self->source))
		SKIP(return, "no adaptive or architectural PEBS here");
	ask_all(&self->attr, source_components(PEBS));
}

FIXTURE_TEARDOWN(pebs)
{
}

static unsigned long expect_right(struct __test_metadata *_metadata, struct ring *ring,
				  const struct state *state, unsigned long least)
{
	struct tally tally = ring_judge(ring, &state->values);

	ASSERT_GE(tally.samples, least);
	ASSERT_EQ(tally.samples, tally.side[USER][RIGHT]);
	ASSERT_EQ(tally.samples, tally.side[INTR][RIGHT]);
	return tally.samples;
}

static long nmi_count(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char line[256];
	long count = 0;

	while (fgets(line, sizeof(line), file) && sscanf(line, " NMI: %ld", &count) != 1)
		;
	fclose(file);
	return count;
}

/* Open an event that fires only when MODEL_OVERFLOW_IN says so. */
static struct ring *open_idle(struct perf_event_attr *attr)
{
	attr->sample_period = 1 << 30;
	return ring_open(attr, 0, -1, 64);
}

TEST_F(pebs, values_are_the_records)
{
	struct ring *ring = open_idle(&self->attr);

	/* The first look at the ring may fault, which takes longer than the skid. */
	ASSERT_EQ(0, ring->page->data_head);
	knob(MODEL_SKID, 2000);
	state_load(&first);
	ring_enable(ring);
	knob(MODEL_OVERFLOW_IN, 50);
	spin(100);
	state_load(&second);
	ASSERT_EQ(0, ring->page->data_head);
	spin(2000);
	ring_disable(ring);
	ASSERT_EQ(1, expect_right(_metadata, ring, &first, 1));
}

/* The record is of user mode, and its NMI comes while the kernel uses the registers. */
TEST_F(pebs, nmi_in_a_kernel_section)
{
	struct ring *ring = open_idle(&self->attr);
	int section = section_open(&kernel, 10000);

	knob(MODEL_SKID, 10000);
	state_load(&first);
	ring_enable(ring);
	knob(MODEL_OVERFLOW_IN, 50);
	spin(100);
	section_run(section);
	ring_disable(ring);
	ASSERT_EQ(1, expect_right(_metadata, ring, &first, 1));
}

static void kernel_records(struct __test_metadata *_metadata, struct perf_event_attr *attr,
			   int section, enum verdict intr)
{
	struct sample sample;
	struct ring *ring;

	attr->exclude_kernel = 0;
	if (source_has_ssp(PEBS) && attr->sample_simd_regs_enabled)
		attr->sample_regs_intr |= SSP_BIT;
	ring = open_idle(attr);
	state_load(&first);
	ring_enable(ring);
	knob(MODEL_OVERFLOW_IN, 20000);
	section_run(section);
	ring_disable(ring);

	ASSERT_TRUE(ring_next(ring, &sample));
	ASSERT_LT((__s64)sample.ip, 0);
	ASSERT_EQ(RIGHT, judge(ring, &sample.side[USER], &first.values));
	ASSERT_EQ(intr, judge(ring, &sample.side[INTR], &kernel.values));
	if (source_has_ssp(PEBS) && attr->sample_simd_regs_enabled)
		ASSERT_EQ(0, block_reg(&sample.side[INTR], PERF_REG_X86_SSP));
}

TEST_F(pebs, kernel_record)
{
	kernel_records(_metadata, &self->attr, section_open(&kernel, 10000), RIGHT);
}

TEST_F(pebs, kernel_record_unprivileged)
{
	int section = section_open(&kernel, 10000);

	become_nobody(1);
	kernel_records(_metadata, &self->attr, section, NOT_CAPTURED);
}

static void ask_legacy(struct perf_event_attr *attr)
{
	attr->sample_simd_regs_enabled = 0;
	attr->sample_regs_user = PERF_REG_EXTENDED_MASK;
	attr->sample_regs_intr = PERF_REG_EXTENDED_MASK;
}

TEST_F(pebs, legacy_kernel_record)
{
	ask_legacy(&self->attr);
	kernel_records(_metadata, &self->attr, section_open(&kernel, 10000), RIGHT);
}

/* The legacy bits have nothing but zeros to say "not captured" with. */
TEST_F(pebs, legacy_kernel_record_unprivileged)
{
	int section = section_open(&kernel, 10000);

	become_nobody(1);
	ask_legacy(&self->attr);
	kernel_records(_metadata, &self->attr, section, NOT_CAPTURED);
}

/* Its general registers are those of the record, and the CPU's vectors are of a later moment. */
TEST_F(pebs, bpf_output_is_not_captured)
{
	struct perf_event_attr attr = new_attr();
	struct ring *precise = open_idle(&self->attr), *ring;
	struct tally tally;

	ASSERT_TRUE(source_attr(&attr, BPF_OUTPUT));
	ask_all(&attr, cpu.usable);
	ring = ring_open(&attr, 0, -1, 64);
	attach_bpf(precise->fd, BPF_PROG_TYPE_PERF_EVENT, ring->fd, 4);

	knob(MODEL_SKID, 2000);
	state_load(&first);
	ring_enable(ring);
	ring_enable(precise);
	knob(MODEL_OVERFLOW_IN, 50);
	spin(100);
	state_load(&second);
	spin(2000);
	ring_disable(precise);

	tally = ring_judge(ring, &first.values);
	/* Large PEBS takes no interrupt, so it runs no program. */
	ASSERT_EQ(variant->source == PEBS, tally.samples);
	ASSERT_EQ(tally.samples, tally.side[USER][NOT_CAPTURED]);
	ASSERT_EQ(tally.samples, tally.side[INTR][NOT_CAPTURED]);
}

/* Each part is unwritten in turn, right after a record that had them all. */
TEST_F(pebs, poison_stays_inside)
{
	struct ring *ring = ring_open(&self->attr, 0, -1, 256);

	for (__u32 left = cpu.usable; left; left &= left - 1) {
		state_fill(&second, OWNER_TASK, 2, X_ALL & ~(left & -left));
		source_run(ring, PEBS, &first, 2);
		expect_right(_metadata, ring, &first, 2);
		source_run(ring, PEBS, &second, 2);
		expect_right(_metadata, ring, &second, 2);
	}
}

TEST_F(pebs, fragments)
{
	struct ring *ring = ring_open(&self->attr, 0, -1, 256);

	if (!ARCH_PEBS)
		SKIP(return, "no architectural PEBS here");

	knob(MODEL_FRAGMENTS, 1);
	source_run(ring, PEBS, &first, TIMES);
	expect_right(_metadata, ring, &first, TIMES);
}

TEST_F(pebs, only_the_parts_needed)
{
	static const struct {
		unsigned int qwords;
		struct masks masks;
		__u32 groups;
	} rows[] = {
		{ 2, { 0, 1 },			GROUP(49) },
		{ 4, { 0, 1 },			GROUP(49) | GROUP(50) },
		{ 8, { 0, 1 },			GROUP(49) | GROUP(50) | GROUP(54) },
		{ 8, { 0, BIT(16) },		GROUP(49) | GROUP(55) },
		{ 8, { 0, 0, 1 },		GROUP(53) },
		{ 2, { BIT(PERF_REG_X86_R16) },	GROUP(51) },
		{ 2, { SSP_BIT },		GROUP(61) },
	};

	if (!ARCH_PEBS)
		SKIP(return, "no architectural PEBS here");

	for (unsigned int i = 0; i < ARRAY_SIZE(rows); i++) {
		struct ring *ring;

		ask(&self->attr, USER, rows[i].qwords, rows[i].masks);
		ask(&self->attr, INTR, rows[i].qwords, (struct masks) {});
		ring = ring_open(&self->attr, 0, -1, 64);
		source_run(ring, PEBS, &first, 2);
		expect_right(_metadata, ring, &first, 2);
		ASSERT_EQ(rows[i].groups, knob(MODEL_LAST_GROUPS, 0));
		ring_close(ring);
	}
}

/* Records are batched if they hold all that is asked for, which CS and SS are not. */
TEST_F(pebs, batching)
{
	static const __u64 extra[] = { 0, BIT(PERF_REG_X86_CS), BIT(PERF_REG_X86_SS) };

	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(extra); i++) {
		struct perf_event_attr attr = self->attr;
		bool batched = self->source == LARGE_PEBS && !extra[i / 2];
		long nmis = nmi_count(), samples;
		struct ring *ring;

		*(i % 2 ? &attr.sample_regs_intr : &attr.sample_regs_user) |= extra[i / 2];
		ring = ring_open(&attr, 0, -1, 256);
		source_run(ring, PEBS, &first, TIMES);
		samples = expect_right(_metadata, ring, &first, TIMES);
		nmis = nmi_count() - nmis;
		ASSERT_GE(nmis, batched ? 0 : samples);
		ASSERT_LE(nmis, batched ? samples / 10 : samples);
		ring_close(ring);
	}
}

TEST_F(pebs, drain_at_context_switch)
{
	struct ring *ring = open_idle(&self->attr);

	partner_start();
	state_load(&first);
	ring_enable(ring);
	knob(MODEL_OVERFLOW_IN, 50);
	spin(100);
	state_load(&second);
	ASSERT_EQ(self->source == LARGE_PEBS, !ring->page->data_head);
	partner_run();
	ASSERT_EQ(1, expect_right(_metadata, ring, &first, 1));
}

/* They share a record or its format, overflow together, and raise two NMIs. */
TEST_F(pebs, two_events)
{
	struct perf_event_attr narrow = self->attr;
	struct ring *rings[2];
	long nmis = nmi_count();

	ask(&narrow, USER, 2, (struct masks) { BIT(PERF_REG_X86_AX) });
	ask(&narrow, INTR, 2, (struct masks) { 0, 0x24 });
	rings[0] = open_idle(&self->attr);
	rings[1] = open_idle(&narrow);
	knob(MODEL_SECOND_NMI, 1);

	state_load(&first);
	ring_enable(rings[0]);
	ring_enable(rings[1]);
	for (int i = 0; i < TIMES; i++) {
		knob(MODEL_OVERFLOW_IN, 50);
		spin(100);
	}
	ring_disable(rings[0]);
	ring_disable(rings[1]);

	ASSERT_EQ(TIMES, expect_right(_metadata, rings[0], &first, TIMES));
	ASSERT_EQ(TIMES, expect_right(_metadata, rings[1], &first, TIMES));
	if (self->source == PEBS)
		ASSERT_EQ(2 * TIMES, nmi_count() - nmis);
}

static int count_in_log(const char *text)
{
	static char log[1 << 17];
	int count = 0;

	log[klogctl(3, log, sizeof(log) - 1)] = '\0';
	for (const char *at = log; (at = strstr(at, text)); at++)
		count++;
	return count;
}

TEST_F(pebs, malformed)
{
	struct ring *ring = open_idle(&self->attr);

	for (int damage = MODEL_SIZE_ZERO; damage <= MODEL_NO_LAST_FRAGMENT; damage++) {
		if (damage == MODEL_NO_LAST_FRAGMENT && !ARCH_PEBS)
			break;

		/* Two good records and a bad one, and then sampling goes on. */
		knob(MODEL_DAMAGE_AFTER, 2);
		knob(MODEL_DAMAGE, damage);
		for (int round = 0; round < 2; round++) {
			state_load(&first);
			ring_enable(ring);
			for (int i = 0; i < 3; i++) {
				knob(MODEL_OVERFLOW_IN, 50);
				spin(100);
			}
			ring_disable(ring);
			ASSERT_EQ(2 + round, expect_right(_metadata, ring, &first, 0))
				TH_LOG("damage %d", damage);
		}
	}

	/* Without a knob to wind it up, the counter must go on by itself. */
	ring_close(ring);
	self->attr.sample_period = PERIOD;
	ring = ring_open(&self->attr, 0, -1, 512);
	knob(MODEL_DAMAGE, MODEL_SIZE_ZERO);
	source_run(ring, PEBS, &first, 100);
	expect_right(_metadata, ring, &first, 100);
	ASSERT_EQ(1, count_in_log("malformed PEBS record"));
}

/* A record has fewer branches than the PMU could hold, and other bytes behind them. */
TEST_F(pebs, short_lbr_group)
{
	struct perf_event_attr attr = self->attr;
	struct sample sample;
	struct ring *ring;
	int seen = 0;

	attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	/* Of all levels, or the kernel sorts out the made-up ones, which are not at branches. */
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER |
				  PERF_SAMPLE_BRANCH_KERNEL;
	if (!ARCH_PEBS)
		SKIP(return, "no LBR here");

	ring = ring_open(&attr, 0, -1, 256);
	source_run(ring, PEBS, &first, TIMES);
	for (; ring_next(ring, &sample); seen++)
		ASSERT_EQ(MODEL_BRANCHES, sample.branches);
	ASSERT_GE(seen, TIMES);
}

FIXTURE(nmi) {
	struct perf_event_attr attr;
};

FIXTURE_SETUP(nmi)
{
	reset();
	self->attr = new_attr();
	ASSERT_TRUE(source_attr(&self->attr, PMU));
	ask_all(&self->attr, X_ALL);
}

FIXTURE_TEARDOWN(nmi)
{
}

/* The NMI lands where it is told to: before a change of the registers, or after it. */
TEST_F(nmi, exact)
{
	struct ring *ring = open_idle(&self->attr);
	int changes = 0, was = 0;
	__u64 last_ip = 0;

	ring_enable(ring);
	for (int n = 1; n < 40; n++) {
		struct sample sample;
		int is;

		state_load(&first);
		knob(MODEL_OVERFLOW_IN, n);
		state_load(&second);
		spin(100);
		ASSERT_TRUE(ring_next(ring, &sample));
		ASSERT_NE(last_ip, sample.ip);
		last_ip = sample.ip;
		is = judge(ring, &sample.side[USER], &second.values) == RIGHT;
		ASSERT_EQ(RIGHT, judge(ring, &sample.side[INTR], &(is ? &second : &first)->values));
		changes += is != was;
		was = is;
	}
	ASSERT_EQ(1, changes);
}

TEST_F(nmi, skid_into_the_kernel)
{
	struct ring *ring = open_idle(&self->attr);
	int section = section_open(&kernel, 10000);
	static const int skids[] = { 30, 20000 };
	struct sample sample;

	for (unsigned int i = 0; i < ARRAY_SIZE(skids); i++) {
		knob(MODEL_SKID, skids[i]);
		state_load(&first);
		ring_enable(ring);
		knob(MODEL_OVERFLOW_IN, 1);
		section_run(section);
		ring_disable(ring);

		ASSERT_TRUE(ring_next(ring, &sample));
		ASSERT_EQ(RIGHT, judge(ring, &sample.side[USER], &first.values));
		/* 7.3 has no registers for such a sample, and 6.12 no extended ones. */
		ASSERT_EQ(sample.side[INTR].abi ? NOT_CAPTURED : ABSENT,
			  judge(ring, &sample.side[INTR], &first.values));
	}
}

/* A kernel thread has no FPU state, and runs with the XFD that the last task has left. */
TEST_F(nmi, kernel_thread_after_tiles)
{
	int section = section_open(&kernel, 10001);
	unsigned int seen = 0;
	struct sample sample;
	struct ring *ring;

	if (!use_tiles())
		SKIP(return, "no AMX here");

	self->attr.exclude_kernel = 0;
	ring = ring_open(&self->attr, -1, 0, 256);
	state_load(&first);
	ring_enable(ring);
	for (int i = 0; i < TIMES; i++)
		section_run(section);
	ring_disable(ring);

	while (ring_next(ring, &sample))
		seen += judge(ring, &sample.side[INTR], &kernel.values) == RIGHT;
	ASSERT_GE(seen, TIMES);
}

/* A kernel breakpoint hits while a timer's sample is being written, and an NMI in that. */
TEST_F(nmi, nested)
{
	struct perf_event_attr timer = new_attr(), trap = new_attr();
	unsigned long inner = kernel_symbol("perf_reg_values"), nested = 0;
	struct ring *rings[3];
	struct sample sample;

	ASSERT_TRUE(source_attr(&timer, CPU_CLOCK));
	ASSERT_TRUE(source_attr(&trap, BREAKPOINT));
	ask_all(&timer, X_ALL);
	ask_all(&trap, X_SSE);
	timer.sample_period = 200000;
	trap.bp_addr = inner;
	trap.exclude_kernel = 0;
	self->attr.exclude_kernel = 0;
	/* Longer than the NMI handler, during which AMD's counters run on. */
	self->attr.sample_period = 7919;
	self->attr.sample_regs_intr |= BIT(PERF_REG_X86_SP);
	rings[0] = ring_open(&timer, 0, -1, 1024);
	rings[1] = ring_open(&trap, 0, -1, 1024);
	rings[2] = ring_open(&self->attr, 0, -1, 8192);

	state_load(&first);
	for (int i = 0; i < 3; i++)
		ring_enable(rings[i]);
	spin(5000000);
	for (int i = 0; i < 3; i++)
		ring_disable(rings[i]);
	ASSERT_TRUE(state_is_loaded(&first));

	expect_right(_metadata, rings[0], &first, 50);
	expect_right(_metadata, rings[1], &first, 50);
	while (ring_next(rings[2], &sample)) {
		/* At the very entry to the kernel, perf has no user registers. */
		if (sample.side[USER].abi)
			ASSERT_EQ(RIGHT, judge(rings[2], &sample.side[USER], &first.values));
		ASSERT_NE(WRONG, judge(rings[2], &sample.side[INTR], &first.values));
		/* The stack of a #DB is in the CPU entry area. */
		nested += block_reg(&sample.side[INTR], PERF_REG_X86_SP) >> 40 == 0xfffffe;
	}
	ASSERT_GE(nested, 50);
}

TEST_HARNESS_MAIN
