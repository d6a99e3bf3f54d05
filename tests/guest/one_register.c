// SPDX-License-Identifier: GPL-2.0
/* fpu_read_user_reg() for each register and size. The sweep takes it to the other places. */
#include "model.h"

static struct state state;

FIXTURE(read) {
	struct fpu_read_request request;
	int fd;
};

FIXTURE_VARIANT(read) {
	int command;
	__u32 used;
	bool tiles;
};

FIXTURE_VARIANT_ADD(read, in_cpu) { FPU_READ_NOW, X_ALL };
FIXTURE_VARIANT_ADD(read, in_memory) { FPU_READ_IN_SECTION, X_ALL };
FIXTURE_VARIANT_ADD(read, unused_in_memory) { FPU_READ_IN_SECTION, 0 };
FIXTURE_VARIANT_ADD(read, grown_buffer) { FPU_READ_IN_SECTION, X_ALL, true };

FIXTURE_SETUP(read)
{
	self->fd = reader_open(&self->request);
	self->request.nr = 1;
	if (variant->tiles && !use_tiles())
		SKIP(return, "no AMX here");
}

FIXTURE_TEARDOWN(read)
{
}

/* What the register holds, and its size here. */
static unsigned int expected(unsigned int reg, const __u64 **value)
{
	if (reg < READ_K0) {
		*value = state.values.vector[reg];
		return reg < cpu.vectors ? 8 * cpu.qwords : 0;
	}
	if (reg < READ_R16) {
		*value = &state.values.opmask[reg - READ_K0];
		return cpu.usable & X_OPMASK ? 8 : 0;
	}
	if (reg < READ_MXCSR) {
		*value = &state.values.egpr[reg - READ_R16];
		return cpu.usable & X_APX ? 8 : 0;
	}
	*value = &state.values.mxcsr;
	return reg == READ_MXCSR ? 4 : 0;
}

TEST_F_TIMEOUT(read, each_register_and_size, 120)
{
	static const unsigned int sizes[] = { 0, 1, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, ~0U };
	unsigned int right = 0;

	/* The buffer's bytes are these, also where the next state does not write them. */
	state_fill(&state, OWNER_TASK, 1, X_ALL);
	state_load(&state);
	raw_syscall(SYS_ioctl, self->fd, FPU_READ_IN_SECTION, (long)&self->request);
	state_fill(&state, OWNER_TASK, 2, variant->used);

	for (unsigned int i = 0; i < (READ_MXCSR + 2) * ARRAY_SIZE(sizes); i++) {
		unsigned int reg = i / ARRAY_SIZE(sizes), size = sizes[i % ARRAY_SIZE(sizes)];
		struct fpu_read_entry entry, want = { gettid() };
		const __u64 *value;
		bool intact;

		if (size && size <= expected(reg, &value))
			memcpy(want.data, value, size);
		else
			want.error = -EINVAL;

		self->request.regs[0].reg = reg;
		self->request.regs[0].size = size;
		state_load(&state);
		raw_syscall(SYS_ioctl, self->fd, variant->command, (long)&self->request);
		intact = state_is_loaded(&state);

		ASSERT_TRUE(intact);
		ASSERT_EQ(sizeof(entry), pread(self->fd, &entry, sizeof(entry), 0));
		ASSERT_EQ(0, memcmp(&want, &entry, sizeof(entry))) {
			TH_LOG("%u bytes of %u: %d, %#llx", size, reg, entry.error, entry.data[0]);
		}
		right += !entry.error;
	}
	ASSERT_GE(right, 6 * cpu.vectors);
}

TEST_HARNESS_MAIN
