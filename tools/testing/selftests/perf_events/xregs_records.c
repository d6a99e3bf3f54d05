// SPDX-License-Identifier: GPL-2.0
/* Samples with extended registers, in rings of every kind and at every limit. */
#include <linux/bpf.h>

#include "../kselftest_harness.h"
#include "xregs_source.h"

static struct state state;

FIXTURE(ring) {
	struct perf_event_attr attr;
};

FIXTURE_SETUP(ring)
{
	self->attr = new_attr();
	ASSERT_TRUE(source_attr(&self->attr, BREAKPOINT));
	ask_all(&self->attr, X_ALL);
	state_fill(&state, 0xa11, 0, X_ALL);
}

FIXTURE_TEARDOWN(ring)
{
}

static void expect_right(struct __test_metadata *_metadata, struct ring *ring, unsigned long nr)
{
	struct tally tally = ring_judge(ring, &state.values);

	ASSERT_EQ(nr, tally.samples);
	ASSERT_EQ(nr, tally.side[USER][RIGHT]);
	if (ring->attr.sample_type & PERF_SAMPLE_REGS_INTR)
		ASSERT_EQ(nr, tally.side[INTR][RIGHT]);
}

/* An odd number of words a record puts one at each of a page's 512 offsets. */
TEST_F(ring, every_offset)
{
	for (unsigned int qwords = 2; qwords <= cpu.qwords; qwords *= 2) {
		struct ring *ring;

		self->attr.sample_simd_vec_reg_qwords = qwords;
		ring = source_open(&self->attr, BREAKPOINT, 1024);
		source_run(ring, BREAKPOINT, &state, 512);
		ASSERT_EQ(1, ring->page->data_head / 512 / 8 % 2);
		expect_right(_metadata, ring, 512);
		ring_close(ring);
	}
}

#define SET(reg, nr)	"mov $0x100 + " #nr ", %%" #reg "\n"

/* Each register that this sets holds 0x100 plus its number. Return their mask. */
static __u64 call_with_numbers(void)
{
#ifdef __x86_64__
	asm volatile(SET(eax, 0) SET(ebx, 1) SET(ecx, 2) SET(edx, 3) SET(esi, 4) SET(edi, 5)
		     SET(r8, 16) SET(r9, 17) SET(r10, 18) SET(r11, 19)
		     SET(r12, 20) SET(r13, 21) SET(r14, 22) SET(r15, 23)
		     "sub $128, %%rsp; push %%rbp\n" SET(ebp, 6)
		     "call probe_target; pop %%rbp; add $128, %%rsp"
		     : : : "ax", "bx", "cx", "dx", "si", "di", "r8", "r9", "r10", "r11",
			   "r12", "r13", "r14", "r15", "memory");
	return 0xff007f;
#else
	asm volatile("pusha\n" SET(eax, 0) SET(ebx, 1) SET(ecx, 2) SET(edx, 3) SET(esi, 4)
		     SET(edi, 5) SET(ebp, 6) "call probe_target; popa" : : : "memory");
	return 0x7f;
#endif
}

/* All of them and any others take different paths, as does a block at the end of a page. */
TEST_F(ring, general_registers)
{
	const __u64 all = cpu.kernel64 ? 0xff0fff : 0xffff;

	for (int way = 0; way < 4; way++) {
		__u64 mask = way & 1 ? all & ~BIT(PERF_REG_X86_CX) : all, set = 0;
		unsigned long samples = 0;
		struct sample sample;
		struct ring *ring;

		self->attr = new_attr();
		source_attr(&self->attr, BREAKPOINT);
		ask(&self->attr, USER, 0, (struct masks) { mask });
		self->attr.sample_simd_regs_enabled = way >> 1;
		ring = source_open(&self->attr, BREAKPOINT, 64);
		ring_enable(ring);
		for (int i = 0; i < 512; i++)
			set = call_with_numbers();
		ring_disable(ring);

		for (; ring_next(ring, &sample); samples++) {
			ASSERT_EQ(sample.ip, block_reg(&sample.side[USER], PERF_REG_X86_IP));
			for (int nr = 0; nr <= PERF_REG_X86_R15; nr++) {
				if (mask & set & BIT(nr))
					ASSERT_EQ(0x100 + nr, block_reg(&sample.side[USER], nr));
			}
		}
		ASSERT_EQ(512, samples);
		ring_close(ring);
	}
}

TEST_F(ring, smallest)
{
	struct ring *ring;

	self->attr.sample_type &= ~PERF_SAMPLE_REGS_INTR;
	ring = source_open(&self->attr, BREAKPOINT, 1);
	for (int i = 0; i < 100; i++) {
		source_run(ring, BREAKPOINT, &state, 1);
		expect_right(_metadata, ring, 1);
	}
}

TEST_F(ring, backward)
{
	struct ring *ring;

	self->attr.write_backward = 1;
	ring = ring_map(event_open(&self->attr, 0, -1), &self->attr, 64, true);
	source_run(ring, BREAKPOINT, &state, 50);
	ring->position = ring->page->data_head;
	expect_right(_metadata, ring, 50);
}

TEST_F(ring, overwrite)
{
	struct ring *ring = ring_map(event_open(&self->attr, 0, -1), &self->attr, 4, true);

	source_run(ring, BREAKPOINT, &state, 100);
	ASSERT_GT(ring->page->data_head, ring->size);
	ring->position = ring->page->data_head / 100 * 97;
	expect_right(_metadata, ring, 3);
}

TEST_F(ring, full)
{
	struct ring *ring = source_open(&self->attr, BREAKPOINT, 4);
	__u64 lost;

	source_run(ring, BREAKPOINT, &state, 100);
	ASSERT_EQ(100, ring_count(ring, &lost));
	ASSERT_GT(lost, 0);
	ASSERT_LT(lost, 100);
	expect_right(_metadata, ring, 100 - lost);
}

TEST_F(ring, stack_dump_gives_way)
{
	/* A dump also ends with the address space, which a 32-bit stack can be close to. */
	asm volatile("" : : "r" (__builtin_alloca(65536)));

	for (unsigned int size = 65528; size >= 60000; size -= size > 65400 ? 8 : 120) {
		struct sample sample;
		struct ring *ring;

		self->attr.sample_type |= PERF_SAMPLE_STACK_USER;
		self->attr.sample_type ^= PERF_SAMPLE_AUX;
		self->attr.sample_stack_user = size;
		ring = source_open(&self->attr, BREAKPOINT, 16);
		source_run(ring, BREAKPOINT, &state, 1);

		ASSERT_TRUE(ring_next(ring, &sample));
		ASSERT_EQ(RIGHT, judge(ring, &sample.side[USER], &state.values));
		ASSERT_EQ(RIGHT, judge(ring, &sample.side[INTR], &state.values));
		ASSERT_TRUE(sample.stack_size == size || sample.size == 65528);
		ring_close(ring);
	}
}

/* Raw data squeezes the stack dump out, and then the sample. */
TEST_F(ring, too_big_is_lost)
{
	struct perf_event_attr attr = new_attr(), probe = new_attr();
	unsigned int rest = 0;

	if (!source_attr(&attr, BPF_OUTPUT) || !source_attr(&probe, UPROBE))
		SKIP(return, "no BPF here");

	ask_all(&attr, X_ALL);
	attr.sample_type |= PERF_SAMPLE_STACK_USER;
	probe.disabled = 0;

	/* The first round measures the record, with no dump and 8 bytes for raw data. */
	for (int over = -24; over <= 8; over += 8) {
		struct ring *ring = ring_open(&attr, 0, -1, 32);
		int fd = event_open(&probe, 0, -1);
		struct sample sample = {};
		__u64 lost;

		attach_bpf(fd, BPF_PROG_TYPE_KPROBE, ring->fd, rest ? 65528 + over - rest + 4 : 4);
		source_run(ring, BPF_OUTPUT, &state, 1);
		ring_count(ring, &lost);
		ASSERT_EQ(over > 0, lost);
		ASSERT_EQ(over <= 0, ring_next(ring, &sample));
		if (over <= 0) {
			ASSERT_EQ(RIGHT, judge(ring, &sample.side[INTR], &state.values));
			ASSERT_EQ(over == -16 ? 8 : 0, sample.stack_size);
		}

		rest = rest ?: sample.size;
		attr.sample_stack_user = 4096;
		close(fd);
		ring_close(ring);
	}
}

/* A program as the overflow handler makes the kernel prepare a sample twice. */
TEST_F(ring, bpf_overflow_handler)
{
	struct perf_event_attr attr = new_attr();
	struct ring *ring, *output;

	if (!source_attr(&attr, BPF_OUTPUT))
		SKIP(return, "no BPF here");

	ask_all(&attr, X_ALL);
	attr.disabled = 0;
	output = ring_open(&attr, 0, -1, 64);
	ring = source_open(&self->attr, BREAKPOINT, 64);
	attach_bpf(ring->fd, BPF_PROG_TYPE_PERF_EVENT, output->fd, 4);

	source_run(ring, BREAKPOINT, &state, 20);
	expect_right(_metadata, ring, 20);
	expect_right(_metadata, output, 20);
}

/* One page fault, and events with and without the new fields in either order. */
TEST_F(ring, events_share_a_source)
{
	struct ring *rings[3];

	for (int i = 0; i < 3; i++) {
		struct perf_event_attr attr = new_attr();

		ASSERT_TRUE(source_attr(&attr, PAGE_FAULT));
		ask_all(&attr, X_ALL);
		if (i == 1) {
			attr.sample_simd_regs_enabled = 0;
			attr.sample_regs_user = 3ULL << PERF_REG_X86_XMM1;
			attr.sample_regs_intr = BIT(PERF_REG_X86_AX);
		}
		rings[i] = source_open(&attr, PAGE_FAULT, 64);
	}

	source_run(rings[0], PAGE_FAULT, &state, 1);
	ring_judge(rings[0], &state.values);

	state_load(&state);
	for (int i = 0; i < 3; i++)
		ring_enable(rings[i]);
	for (int i = 0; i < 10; i++)
		source_fire(PAGE_FAULT);
	for (int i = 0; i < 3; i++)
		ring_disable(rings[i]);
	state_clear();

	for (int i = 0; i < 3; i++)
		expect_right(_metadata, rings[i], 10);
}

TEST_HARNESS_MAIN
