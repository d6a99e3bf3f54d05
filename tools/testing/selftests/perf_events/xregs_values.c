// SPDX-License-Identifier: GPL-2.0
/* Every lane of the extended registers, from every event source. */
#include <elf.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "../kselftest_harness.h"
#include "xregs_source.h"

#define OWNER	0xa11
#define TIMES	20
#define PAGES	512

static struct state state;

FIXTURE(source) {
	struct perf_event_attr attr;
	__u32 components;
};

FIXTURE_VARIANT(source) {
	enum source source;
};

FIXTURE_VARIANT_ADD(source, cpu_clock) { CPU_CLOCK };
FIXTURE_VARIANT_ADD(source, task_clock) { TASK_CLOCK };
FIXTURE_VARIANT_ADD(source, page_fault) { PAGE_FAULT };
FIXTURE_VARIANT_ADD(source, context_switch) { CONTEXT_SWITCH };
FIXTURE_VARIANT_ADD(source, tracepoint) { TRACEPOINT };
FIXTURE_VARIANT_ADD(source, after_sleep) { AFTER_SLEEP };
FIXTURE_VARIANT_ADD(source, kprobe) { KPROBE };
FIXTURE_VARIANT_ADD(source, kretprobe) { KRETPROBE };
FIXTURE_VARIANT_ADD(source, uprobe) { UPROBE };
FIXTURE_VARIANT_ADD(source, uretprobe) { URETPROBE };
FIXTURE_VARIANT_ADD(source, breakpoint) { BREAKPOINT };
FIXTURE_VARIANT_ADD(source, watchpoint) { WATCHPOINT };
FIXTURE_VARIANT_ADD(source, bpf_output) { BPF_OUTPUT };
FIXTURE_VARIANT_ADD(source, pmu) { PMU };
FIXTURE_VARIANT_ADD(source, pebs) { PEBS };
FIXTURE_VARIANT_ADD(source, large_pebs) { LARGE_PEBS };
FIXTURE_VARIANT_ADD(source, ibs) { IBS };

FIXTURE_SETUP(source)
{
	self->attr = new_attr();
	self->components = source_components(variant->source) & cpu.usable;
	if (!source_attr(&self->attr, variant->source))
		SKIP(return, "no such source here");
}

FIXTURE_TEARDOWN(source)
{
}

/* Sample with @used loaded, and check each side that @attr has. */
static void check(struct __test_metadata *_metadata, const struct perf_event_attr *attr,
		  enum source source, __u32 used)
{
	struct ring *ring = source_open(attr, source, PAGES);
	static unsigned int round;
	struct tally tally;

	state_fill(&state, OWNER, ++round, used);
	source_run(ring, source, &state, TIMES);
	tally = ring_judge(ring, &state.values);
	ring_close(ring);

	ASSERT_EQ(0, tally.side[USER][WRONG]);
	ASSERT_EQ(0, tally.side[INTR][WRONG]);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER) {
		ASSERT_GE(tally.side[USER][RIGHT], TIMES / 2);
		ASSERT_EQ(0, tally.side[USER][NOT_CAPTURED]);
	}
	/* After the partner has run, the CPU holds its values and not ours. */
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		ASSERT_GE(tally.side[INTR][source == AFTER_SLEEP ? NOT_CAPTURED : RIGHT],
			  TIMES / 2);
}

TEST_F(source, each_side)
{
	static const __u64 without[] = { 0, PERF_SAMPLE_REGS_USER, PERF_SAMPLE_REGS_INTR };

	for (unsigned int i = 0; i < ARRAY_SIZE(without); i++) {
		ask_all(&self->attr, self->components);
		self->attr.sample_type &= ~without[i];
		check(_metadata, &self->attr, variant->source, X_ALL);
	}
}

TEST_F(source, subsets)
{
	ask_all(&self->attr, self->components);
	srandom(variant->source);

	for (int qwords = 2; qwords <= self->attr.sample_simd_vec_reg_qwords; qwords *= 2) {
		struct perf_event_attr attr = self->attr;

		for (int side = 0; side < NR_SIDES; side++) {
			struct masks masks = masks_of(&self->attr, side);

			masks.regs &= (__u64)random() << 63 | (__u64)random() << 16 | random();
			masks.vectors &= random() << 1 | 1;
			masks.preds &= random();
			ask(&attr, side, qwords, masks);
		}
		check(_metadata, &attr, variant->source, X_ALL);
	}
}

/* An argument or a result is the most common request. */
TEST_F(source, one_or_two_xmm)
{
	const __u64 last = BIT((cpu.vectors == 8 ? 8 : 16) - 1);

	for (int side = 0; side < NR_SIDES; side++) {
		struct perf_event_attr attr = self->attr;

		ask(&attr, side, 2, (struct masks) { 0, BIT(0) });
		check(_metadata, &attr, variant->source, X_ALL);
		ask(&attr, side, 2, (struct masks) { BIT(PERF_REG_X86_IP), BIT(1) | last });
		check(_metadata, &attr, variant->source, side == USER ? 0 : X_ALL);
		check(_metadata, &attr, variant->source, X_SSE);
	}
}

/* What an earlier state left in any buffer must not come back. */
TEST_F(source, unused_state)
{
	static const __u32 used[] = { X_ALL, X_SSE, X_ALL, X_ZMM16 | X_APX, 0 };

	ask_all(&self->attr, self->components);
	for (unsigned int i = 0; i < ARRAY_SIZE(used); i++)
		check(_metadata, &self->attr, variant->source, used[i]);
}

TEST_F(source, grown_buffer)
{
	if (!use_tiles())
		SKIP(return, "no AMX here");

	ask_all(&self->attr, self->components);
	check(_metadata, &self->attr, variant->source, X_ALL);
}

TEST_F(source, legacy_bits)
{
	__u64 xmm = cpu.vectors == 8 ? 0xffff : 0xffffffff;

	self->attr.sample_type |= BOTH_SIDES;
	self->attr.sample_regs_user = xmm << PERF_REG_X86_XMM0 | BIT(PERF_REG_X86_AX);
	self->attr.sample_regs_intr = (xmm & 0x9000c006) << PERF_REG_X86_XMM0;
	check(_metadata, &self->attr, variant->source, X_ALL);
}

TEST_F(source, shadow_stack)
{
	struct sample sample;
	unsigned long top;
	struct ring *ring;
	int seen = 0;

	if (!source_has_ssp(variant->source))
		SKIP(return, "no shadow stack here");

	for (int side = 0; side < NR_SIDES; side++)
		ask(&self->attr, side, 2, (struct masks) { SSP_BIT });
	ring = source_open(&self->attr, variant->source, PAGES);
	state_fill(&state, OWNER, 0, X_ALL);

	shadow_stack_on();
	top = read_ssp();
	source_run(ring, variant->source, &state, TIMES);
	shadow_stack_off();
	for (; ring_next(ring, &sample); seen++) {
		__u64 ssp = block_reg(&sample.side[USER], PERF_REG_X86_SSP);

		if (!sample.side[USER].abi)
			continue;
		/* source_run() and at most three calls below it */
		ASSERT_LE(ssp, top - 8);
		ASSERT_GE(ssp, top - 32);
		if (sample.side[INTR].abi && variant->source != IBS) {
			ASSERT_EQ((__s64)sample.ip < 0 ? 0 : ssp,
				  block_reg(&sample.side[INTR], PERF_REG_X86_SSP));
		}
	}
	ASSERT_GE(seen, TIMES / 2);

	source_run(ring, variant->source, &state, TIMES);
	for (seen = 0; ring_next(ring, &sample); seen++) {
		if (sample.side[USER].abi)
			ASSERT_EQ(0, block_reg(&sample.side[USER], PERF_REG_X86_SSP));
	}
	ASSERT_GE(seen, TIMES / 2);
}

/* One breakpoint sample of @masks at @qwords, taken with @used loaded. */
static struct block one_block(struct __test_metadata *_metadata, unsigned int qwords,
			      struct masks masks, __u32 used)
{
	struct perf_event_attr attr = new_attr();
	struct sample sample;
	struct ring *ring;

	ASSERT_TRUE(source_attr(&attr, BREAKPOINT));
	ask(&attr, USER, qwords, masks);
	ring = source_open(&attr, BREAKPOINT, 1);
	state_fill(&state, OWNER, 0, used);
	source_run(ring, BREAKPOINT, &state, 1);
	ASSERT_TRUE(ring_next(ring, &sample));
	ASSERT_EQ(RIGHT, judge(ring, &sample.side[USER], &state.values));
	ASSERT_EQ(sizeof(long) == 8 ? 6 : 5, sample.side[USER].abi);
	ring_close(ring);
	return sample.side[USER];
}

TEST(shortened)
{
	static const struct {
		__u32 vectors, used;
		unsigned int qwords, nr_out, qwords_out;
	} rows[] = {
		{ 0xff,		X_SSE,				4, 8,  2 },
		{ 0xff,		X_SSE | X_YMM,			4, 8,  4 },
		{ 0xff,		X_SSE | X_YMM,			2, 8,  2 },
		{ 0xff,		0,				4, 8,  2 },
		{ 0,		X_SSE,				2, 0,  2 },
		{ 0xff,		X_SSE | X_YMM,			8, 8,  4 },
		{ 0xff,		X_SSE | X_ZMM_HIGH,		8, 8,  8 },
		{ 0xffff,	X_SSE | X_ZMM16,		8, 16, 2 },
		{ 0xffffffff,	X_SSE | X_OPMASK,		8, 16, 2 },
		{ 0xffffffff,	X_SSE | X_YMM | X_ZMM_HIGH,	8, 16, 8 },
		{ 0xffffffff,	X_ZMM16,			8, 32, 8 },
		{ 0x80000001,	X_SSE | X_ZMM16,		4, 2,  4 },
		{ 0xffff0000,	X_SSE,				8, 0,  2 },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(rows); i++) {
		struct masks masks = { 0, rows[i].vectors, cpu.usable & X_OPMASK ? 0x82 : 0 };
		struct block block;

		if (rows[i].qwords > cpu.qwords || rows[i].vectors & ~LOW_BITS(cpu.vectors))
			continue;

		block = one_block(_metadata, rows[i].qwords, masks, rows[i].used);
		ASSERT_EQ(cpu.tells_use ? rows[i].nr_out : __builtin_popcount(rows[i].vectors),
			  block.nr_vectors) TH_LOG("row %u", i);
		ASSERT_EQ(cpu.tells_use ? rows[i].qwords_out : rows[i].qwords,
			  block.vector_qwords) TH_LOG("row %u", i);
	}
}

static __attribute__((__noinline__)) void descend(int calls)
{
	if (calls)
		descend(calls - 1);
	else
		probe_target();
	asm volatile("");	/* no tail calls */
}

TEST(shadow_stack_depth)
{
	struct perf_event_attr attr = new_attr();
	struct sample sample;
	unsigned long top;
	struct ring *ring;

	if (!cpu.shadow_stack)
		SKIP(return, "no shadow stack here");

	ASSERT_TRUE(source_attr(&attr, BREAKPOINT));
	ask(&attr, USER, 0, (struct masks) { SSP_BIT });
	ring = source_open(&attr, BREAKPOINT, 1);
	ring_enable(ring);
	shadow_stack_on();
	top = read_ssp();
	descend(0);
	descend(5);
	shadow_stack_off();

	ASSERT_TRUE(ring_next(ring, &sample));
	ASSERT_EQ(top - 16, block_reg(&sample.side[USER], PERF_REG_X86_SSP));
	ASSERT_TRUE(ring_next(ring, &sample));
	ASSERT_EQ(top - 16 - 40, block_reg(&sample.side[USER], PERF_REG_X86_SSP));
}

/* ptrace clears bits of XSTATE_BV and leaves the bytes. */
TEST(reset_by_ptrace)
{
	static __u64 image[4096];
	struct iovec iov = { image, sizeof(image) };
	struct perf_event_attr attr = new_attr();
	struct tally tally;
	struct ring *ring;
	int child;

	if (!cpu.xsave || !source_attr(&attr, TRACEPOINT))
		SKIP(return, "no XSAVE or no tracepoints here");

	state_fill(&state, OWNER, 0, X_ALL);
	child = fork();
	if (!child) {
		int self = getpid();

		ptrace(PTRACE_TRACEME);
		state_load(&state);
		raw_syscall(SYS_kill, self, SIGSTOP, 0);
		raw_syscall(SYS_exit, 0, 0, 0);
	}
	waitpid(child, NULL, 0);
	ASSERT_EQ(0, ptrace(PTRACE_SYSCALL, child, 0, 0));
	waitpid(child, NULL, 0);
	ASSERT_EQ(0, ptrace(PTRACE_GETREGSET, child, NT_X86_XSTATE, &iov));
	image[512 / 8] &= ~X_ALL | X_SSE;
	ASSERT_EQ(0, ptrace(PTRACE_SETREGSET, child, NT_X86_XSTATE, &iov));

	ask_all(&attr, X_ALL);
	attr.disabled = 0;
	ring = ring_open(&attr, child, -1, PAGES);
	ptrace(PTRACE_CONT, child, 0, 0);
	waitpid(child, NULL, 0);

	state_fill(&state, OWNER, 0, X_SSE);
	tally = ring_judge(ring, &state.values);
	ASSERT_EQ(1, tally.samples);
	ASSERT_EQ(1, tally.side[USER][RIGHT]);
}

TEST_HARNESS_MAIN
