// SPDX-License-Identifier: GPL-2.0
/* What perf_event_open() answers to requests for extended registers. */
#include "../kselftest_harness.h"
#include "xregs_source.h"

#define AX	BIT(PERF_REG_X86_AX)
#define R16	BIT(PERF_REG_X86_R16)
#define X_SSP	BIT(11)
#define X_64BIT	BIT(31)

static struct state state;

static int answer(const struct perf_event_attr *attr)
{
	int fd = event_open(attr, 0, -1);

	if (fd >= 0)
		close(fd);
	return fd < 0 ? -fd : 0;
}

/* A 32-bit task cannot turn a shadow stack on, and so has to look it up. */
static bool kernel_has_ssp(void)
{
	FILE *file = fopen("/proc/cpuinfo", "r");
	bool found = false;
	char word[64];

	while (!found && fscanf(file, "%63s", word) == 1)
		found = !strcmp(word, "user_shstk");
	fclose(file);
	return found;
}

static __u32 available(void)
{
	return cpu.enabled | (kernel_has_ssp() ? X_SSP : 0) | (cpu.kernel64 ? X_64BIT : 0);
}

TEST(table)
{
	static const struct row {
		__u16 on, qwords, pred_qwords;
		struct masks masks;
		__u32 needs;
		int error;
	} rows[] = {
		{ 1, 0, 0, {} },
		{ 1, 8, 1, {} },
		{ 0x100, 2, 0, { 0, 0x81 } },
		{ 1, 2, 0, { AX, 0x8000 }, X_64BIT },
		{ 1, 4, 0, { AX, 1 }, X_YMM },
		{ 1, 8, 0, { AX, 1 }, X_ZMM_HIGH },
		{ 1, 2, 0, { AX, BIT(16) }, X_ZMM16 | X_64BIT },
		{ 1, 4, 0, { AX, BIT(31) }, X_ZMM16 | X_64BIT },
		{ 1, 0, 1, { AX, 0, 0x80 }, X_OPMASK },
		{ 1, 0, 0, { R16 }, X_APX | X_64BIT },
		{ 1, 0, 0, { BIT(PERF_REG_X86_R31) }, X_APX | X_64BIT },
		{ 1, 0, 0, { SSP_BIT }, X_SSP },
		{ 1, 0, 0, { BIT(PERF_REG_X86_R8) }, X_64BIT },
		{ 1, 0, 0, { MXCSR_BIT } },
		{ 0, 0, 0, { BIT(PERF_REG_X86_XMM0) } },
		{ 0, 0, 0, { BIT(63) }, X_64BIT },
		{ 0, 77, 99, { AX, ~0ULL, ~0U } },
		{ 0, 0, 0, {}, 0, EINVAL },
		{ 0, 0, 0, { R16 }, 0, EINVAL },
		{ 0, 0, 0, { BIT(31) | BIT(32) }, 0, EINVAL },
		{ 1, 0, 0, { BIT(41) }, 0, EINVAL },
		{ 1, 0, 0, { BIT(62) }, 0, EINVAL },
		{ 1, 1, 0, {}, 0, EINVAL },
		{ 1, 6, 0, {}, 0, EINVAL },
		{ 1, 16, 0, {}, 0, EINVAL },
		{ 1, 0xffff, 0, {}, 0, EINVAL },
		{ 1, 0, 2, {}, 0, EINVAL },
		{ 1, 0, 0xffff, {}, 0, EINVAL },
		{ 1, 0, 1, { AX, 1 }, 0, EINVAL },
		{ 1, 2, 0, { AX, 0, 1 }, 0, EINVAL },
		{ 1, 2, 0, { AX, BIT(32) }, 0, EINVAL },
		{ 1, 2, 1, { AX, 0, 0x100 }, 0, EINVAL },
	};
	const struct masks junk = { ~0ULL, ~0ULL, ~0U };
	__u32 have = available();

	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(rows); i++) {
		const struct row *row = &rows[i / 2];
		struct perf_event_attr attr = new_attr();
		enum side side = i % 2;

		ASSERT_TRUE(source_attr(&attr, CPU_CLOCK));
		ask(&attr, !side, 0, junk);
		attr.sample_type &= ~BOTH_SIDES;
		ask(&attr, side, row->qwords, row->masks);
		attr.sample_simd_regs_enabled = row->on;
		attr.sample_simd_pred_reg_qwords = row->pred_qwords;
		EXPECT_EQ(row->needs & ~have ? EINVAL : row->error, answer(&attr))
			TH_LOG("row %u, side %u", i / 2, side);

		attr.__reserved_4 = 1;
		EXPECT_EQ(EINVAL, answer(&attr));
	}
}

TEST(pmu_without_registers)
{
	struct perf_event_attr attr = new_attr();

	attr.type = read_number("/sys/bus/event_source/devices/msr/type");
	attr.sample_period = 0;
	if (answer(&attr))
		SKIP(return, "no msr PMU here");

	ask_all(&attr, X_ALL);
	ASSERT_EQ(EOPNOTSUPP, answer(&attr));
}

TEST(bts)
{
	struct perf_event_attr attr = new_attr();

	attr.config = core_event(PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
	attr.exclude_kernel = 1;
	if (!cpu.intel || answer(&attr))
		SKIP(return, "no BTS here");

	ask_all(&attr, X_ALL);
	ASSERT_EQ(EOPNOTSUPP, answer(&attr));
	attr.sample_period = 1000;
	ASSERT_EQ(0, answer(&attr));
}

/* There is no fallback for a precise event, also where PEBS knows no XMM at all. */
TEST(precise)
{
	static const __u32 requests[] = {
		X_SSE, X_SSE | X_YMM, X_SSE | X_ZMM16, X_SSE | X_OPMASK, X_SSE | X_APX, X_ALL,
	};
	struct perf_event_attr plain = new_attr(), attr;

	if (cpu.intel && source_attr(&plain, PMU))
		plain.precise_ip = 1;
	if (!plain.precise_ip || answer(&plain))
		SKIP(return, "no PEBS here");

	for (unsigned int i = 0; i < ARRAY_SIZE(requests); i++) {
		attr = plain;
		ask_all(&attr, requests[i]);
		EXPECT_EQ(requests[i] & cpu.usable & ~source_components(PEBS) ? EINVAL : 0,
			  answer(&attr)) TH_LOG("components %#x", requests[i]);

		/* PEBS through PT */
		attr.aux_output = 1;
		EXPECT_EQ(EOPNOTSUPP, answer(&attr));
	}

	attr = plain;
	ask(&attr, USER, 0, (struct masks) { MXCSR_BIT });
	EXPECT_EQ(EINVAL, answer(&attr));

	attr = plain;
	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = BIT(PERF_REG_X86_XMM0);
	EXPECT_EQ(source_components(PEBS) ? 0 : EINVAL, answer(&attr));
}

/* The documented rules, bit by bit. */
static bool is_valid(const struct perf_event_attr *attr, struct masks masks, __u32 have)
{
	unsigned int qwords = attr->sample_simd_vec_reg_qwords;
	bool on = attr->sample_simd_regs_enabled;
	__u32 needs = 0;

	for (unsigned int bit = 0; bit < 64; bit++) {
		if (!(masks.regs & BIT(bit)) || (on && bit == PERF_REG_X86_MXCSR))
			continue;
		if (bit >= PERF_REG_X86_DS && bit <= PERF_REG_X86_GS && cpu.kernel64)
			return false;
		if (on ? bit > 40 : bit >= 24 && bit < 32)
			return false;
		if (bit >= 16 && (on || bit < 32 || bit >= 48))
			needs |= X_64BIT;
		if (on && bit >= 24)
			needs |= bit == 40 ? X_SSP : X_APX;
	}
	if (!on)
		return masks.regs && !(needs & ~have);

	if ((qwords != 0 && qwords != 2 && qwords != 4 && qwords != 8) ||
	    attr->sample_simd_pred_reg_qwords > 1 || masks.vectors >> 32 || masks.preds >> 8 ||
	    (masks.vectors && !qwords) || (masks.preds && !attr->sample_simd_pred_reg_qwords))
		return false;

	needs |= masks.vectors >> 8 ? X_64BIT : 0;
	needs |= masks.vectors >> 16 ? X_ZMM16 : 0;
	needs |= masks.vectors && qwords == 4 ? X_YMM : 0;
	needs |= masks.vectors && qwords == 8 ? X_ZMM_HIGH : 0;
	needs |= masks.preds ? X_OPMASK : 0;
	return !(needs & ~have);
}

static __u64 random64(void)
{
	return (__u64)random() << 42 ^ (__u64)random() << 21 ^ random();
}

/* Mostly a part of @likely, at times with a stray bit, or nothing, or anything. */
static __u64 draw_mask(__u64 likely)
{
	switch (random() % 16) {
	case 0:
		return random64();
	case 1:
	case 2:
		return (random64() & likely) | BIT(random() % 64);
	case 3:
	case 4:
		return 0;
	default:
		return random64() & likely;
	}
}

static void draw(struct perf_event_attr *attr, __u32 have)
{
	bool on = random() % 4;
	__u64 regs = cpu.kernel64 ? 0xff0fff : 0xffff;

	if (on)
		regs |= (have & X_APX ? PERF_X86_EGPRS_MASK : 0) | (have & X_SSP ? SSP_BIT : 0) |
			MXCSR_BIT;
	else
		regs |= (cpu.kernel64 ? 0xffffffffULL : 0xffffULL) << 32;

	for (int side = 0; side < NR_SIDES; side++) {
		struct masks masks = {
			draw_mask(regs), draw_mask(LOW_BITS(cpu.vectors)),
			draw_mask(have & X_OPMASK ? 0xff : 0),
		};

		ask(attr, side, random() % 8 ? 2 << random() % 3 : draw_mask(15), masks);
	}
	attr->sample_simd_regs_enabled = on ? 1 << random() % 16 : 0;
	attr->sample_simd_pred_reg_qwords = random() % 8 ? 1 : draw_mask(3);
	attr->__reserved_4 = random() % 64 ? 0 : 1 << random() % 16;
	attr->sample_type &= ~(random() % 2 ? 0 : random() & BOTH_SIDES);
}

/* Each XREGS_SEED gives other attrs. */
TEST(drawn)
{
	long draws = 2000, accepted = 0;
	struct perf_event_attr base = new_attr();
	__u32 have = available();

	ASSERT_TRUE(source_attr(&base, PAGE_FAULT));
	/* Keep the events' static keys on, which is much quicker. */
	ASSERT_GE(event_open(&base, 0, -1), 0);
	srandom(atol(getenv("XREGS_SEED") ?: "1"));
	state_fill(&state, 0xa11, 0, X_ALL);

	for (long i = 0; i < draws; i++) {
		struct perf_event_attr attr = base;
		bool sampled[NR_SIDES], valid;
		struct tally tally;
		struct ring *ring;
		int fd;

		draw(&attr, have);
		sampled[USER] = attr.sample_type & PERF_SAMPLE_REGS_USER;
		sampled[INTR] = attr.sample_type & PERF_SAMPLE_REGS_INTR;
		valid = !attr.__reserved_4;
		for (int side = 0; side < NR_SIDES; side++)
			valid &= !sampled[side] || is_valid(&attr, masks_of(&attr, side), have);

		fd = event_open(&attr, 0, -1);
		ASSERT_EQ(valid ? 0 : -EINVAL, fd < 0 ? fd : 0) TH_LOG("draw %ld", i);
		if (!valid)
			continue;

		ring = ring_map(fd, &attr, 4, false);
		source_run(ring, PAGE_FAULT, &state, 1);
		tally = ring_judge(ring, &state.values);
		ASSERT_GE(tally.samples, 1);
		for (int side = 0; side < NR_SIDES; side++) {
			ASSERT_EQ(tally.samples, tally.side[side][sampled[side] ? RIGHT : ABSENT])
				TH_LOG("draw %ld", i);
		}
		ring_close(ring);
		accepted++;
	}
	ksft_print_msg("%ld attrs drawn, %ld accepted\n", draws, accepted);
	ASSERT_GT(accepted, draws / 10);
	ASSERT_LT(accepted, draws - draws / 10);
}

TEST_HARNESS_MAIN
