// SPDX-License-Identifier: GPL-2.0
/*
 * An NMI after every instruction of the paths that move a task's registers.
 *
 * Each task goes through a known series of states. Its samples must follow that
 * series without a step back, so stale values show as well as foreign ones. So
 * must what fpu_read_user_reg() gives in the same NMIs. Where the CPU has them,
 * the task runs with a shadow stack and with a buffer that has grown for AMX.
 */
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <ucontext.h>
#include <linux/io_uring.h>
#include <linux/kvm.h>

#include "model.h"

#define OWNER_GUEST	0x6e57
#define SERIES(...)	((const struct state *[]) { __VA_ARGS__, NULL })

static struct state old, own, handler, zero, kernel, guest, partner[2];
static const struct state *unchanged[] = { &own, NULL };

/* The task that has called begin(), which may be a child, and its shadow stack. */
static struct {
	unsigned long top;
	int tid;
} *stack;
static bool tiles, grows_later;

struct task {
	int tid;
	const struct state **series;
	/* How far each side has come, and the reads of single registers */
	unsigned int at[NR_SIDES], read_at;
};

FIXTURE(sweep) {
	struct ring *ring;
	/* A task with tid 0 stands for any other that has user registers. */
	struct task tasks[2];
	/* The event is of one task, while the reads are of all. */
	bool some_unseen;
	bool may_see_kernel;
	unsigned long kernel_seen;
	/* The second task has a copy of the shadow stack, or loses its own on the way. */
	bool inherits_ssp, loses_ssp;
};

typedef FIXTURE_DATA(sweep) sweep_data;

/* Between them, these registers touch every component. */
static struct perf_event_attr sweep_attr(void)
{
	struct perf_event_attr attr = new_attr();
	unsigned int qwords = cpu.qwords;
	struct masks masks = {
		.regs	 = cpu.usable & X_APX ? BIT(PERF_REG_X86_R17) : 0,
		.vectors = BIT(1) | BIT(cpu.vectors - 1),
		.preds	 = cpu.usable & X_OPMASK ? 2 : 0,
	};

	masks.regs |= MXCSR_BIT | (cpu.shadow_stack ? SSP_BIT : 0);
	if (!source_attr(&attr, PMU))
		ksft_exit_fail_msg("there is no PMU\n");
	ask(&attr, USER, qwords, masks);
	ask(&attr, INTR, qwords, masks);
	attr.exclude_kernel = 0;
	attr.sample_period = 1 << 30;
	attr.watermark = 1;
	attr.wakeup_watermark = INT_MAX;
	return attr;
}

/* Have the registers of the ring's event read in each NMI, in the order of a block. */
static void start_reader(struct ring *ring)
{
	unsigned int bytes = 8 * ring->attr.sample_simd_vec_reg_qwords;
	struct masks masks = masks_of(&ring->attr, USER);
	struct fpu_read_request request = {};
	const typeof(request.regs[0]) regs[] = {
		{ READ_R16 + 1, masks.regs & BIT(PERF_REG_X86_R17) ? 8 : 0 },
		{ READ_MXCSR, masks.regs & MXCSR_BIT ? 4 : 0 },
		{ 1, bytes },
		{ 63 - __builtin_clzll(masks.vectors), bytes },
		{ READ_K0 + 1, masks.preds ? 8 : 0 },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(regs); i++) {
		if (regs[i].size)
			request.regs[request.nr++] = regs[i];
	}
	reader_start(&request, ring->fd);
}

FIXTURE_SETUP(sweep)
{
	struct perf_event_attr attr = sweep_attr();
	unsigned int round = getpid();

	write_file("/proc/sys/kernel/perf_cpu_time_max_percent", "25");
	write_file("/proc/sys/kernel/perf_event_max_sample_rate", "1000000000");
	write_file("/proc/sys/kernel/perf_cpu_time_max_percent", "0");

	state_fill(&old, OWNER_TASK, 3 * round, X_ALL);
	state_fill(&own, OWNER_TASK, 3 * round + 1, X_ALL);
	state_fill(&handler, OWNER_TASK, 3 * round + 2, X_ALL);
	state_fill(&zero, 0, 0, 0);
	state_fill(&kernel, OWNER_KERNEL, round, X_SSE | X_YMM);
	state_fill(&guest, OWNER_GUEST, round, X_ALL & ~X_APX);
	state_fill(&partner[0], OWNER_PARTNER, 0, X_ALL);
	state_fill(&partner[1], OWNER_PARTNER, 1, X_ALL);

	stack = mmap(NULL, sizeof(*stack), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	tiles = permit_tiles();
	self->ring = ring_open(&attr, -1, 0, 65536);
	start_reader(self->ring);
	self->tasks[0] = (struct task) { gettid(), unchanged };
}

FIXTURE_TEARDOWN(sweep)
{
}

/*
 * Leave old values in the task's buffer, and let the console fall silent. The
 * caller must not return before end(), as its shadow stack starts here.
 */
static inline __attribute__((__always_inline__)) void begin(struct ring *ring)
{
	const long nap[] = { 0, 50000000 };

	if (tiles && !grows_later)
		load_tiles();
	if (cpu.shadow_stack && !shadow_stack_on()) {
		stack->top = read_ssp();
		stack->tid = raw_syscall(SYS_gettid, 0, 0, 0);
	}
	state_load(&old);
	raw_syscall(SYS_nanosleep, (long)nap, 0, 0);
	state_load(&own);
	ring_enable(ring);
	knob(MODEL_STEP, 1);
}

static inline __attribute__((__always_inline__)) void end(struct ring *ring)
{
	knob(MODEL_STEP, 0);
	ring_disable(ring);
	shadow_stack_off();
}

/* Judge @block by the series from *@at on, and move *@at to the state that it shows. */
static enum verdict follow(struct ring *ring, const struct block *block,
			   const struct state **series, unsigned int *at)
{
	enum verdict verdict = judge(ring, block, &zero.values);

	if (verdict == ABSENT || verdict == NOT_CAPTURED)
		return verdict;

	for (unsigned int i = *at; series && series[i]; i++) {
		if (judge(ring, block, &series[i]->values) == RIGHT) {
			*at = i;
			return RIGHT;
		}
	}
	return WRONG;
}

static int compare(const void *a, const void *b)
{
	return (*(const __u64 *)a > *(const __u64 *)b) - (*(const __u64 *)a < *(const __u64 *)b);
}

static unsigned long count_distinct(__u64 *ips, unsigned long nr)
{
	unsigned long distinct = 0;

	qsort(ips, nr, sizeof(*ips), compare);
	for (unsigned long i = 0; i < nr; i++)
		distinct += !i || ips[i] != ips[i - 1];
	return distinct;
}

static struct task *task_of(sweep_data *self, int tid)
{
	static struct task stranger;
	struct task *task = &self->tasks[tid != self->tasks[0].tid];

	return task->tid && task->tid != tid ? &stranger : task;
}

/* SSP is a few calls, or a signal's frame, below the top. Others have none. */
static bool ssp_is_right(sweep_data *self, const struct sample *sample, enum side side)
{
	bool has = stack->top && (sample->tid == stack->tid || self->inherits_ssp);
	__u64 ssp;

	if (!(sample->side[side].masks.regs & SSP_BIT))
		return true;

	ssp = block_reg(&sample->side[side], PERF_REG_X86_SSP);
	if (!has || (side == INTR && (__s64)sample->ip < 0))
		return !ssp;
	return stack->top - ssp <= 64 || (!ssp && self->loses_ssp);
}

static void check_reads(struct __test_metadata *_metadata, sweep_data *self,
			const struct tally *samples)
{
	struct block block = {
		.masks = masks_of(&self->ring->attr, USER), .abi = 6, .nr_vectors = 2,
		.vector_qwords = self->ring->attr.sample_simd_vec_reg_qwords,
		.nr_pred = !!self->ring->attr.sample_simd_pred_reg_user,
		.pred_qwords = self->ring->attr.sample_simd_pred_reg_qwords,
	};
	FILE *file = reader_entries();
	unsigned long count[NR_VERDICTS] = {};
	struct fpu_read_entry entry;

	block.masks.regs &= ~SSP_BIT;
	block.regs = entry.data;
	block.data = entry.data + __builtin_popcountll(block.masks.regs);
	while (fread(&entry, sizeof(entry), 1, file)) {
		struct task *task = task_of(self, entry.tid);

		if (entry.error)
			count[entry.error == -ENODATA ? NOT_CAPTURED : WRONG]++;
		else if (task->series || !self->some_unseen)
			count[follow(self->ring, &block, task->series, &task->read_at)]++;
	}

	printf("# reads %s: %lu right %lu without data %lu wrong\n", _metadata->name,
	       count[RIGHT], count[NOT_CAPTURED], count[WRONG]);
	ASSERT_EQ(0, count[WRONG]);
	ASSERT_GE(count[RIGHT], samples->side[USER][RIGHT]);
}

static void check(struct __test_metadata *_metadata, sweep_data *self, unsigned long least)
{
	__u64 *ips = malloc(self->ring->page->data_head / 4), lost;
	struct tally tally = {};
	struct sample sample;

	while (ring_next(self->ring, &sample)) {
		struct task *task = task_of(self, sample.tid);
		enum verdict verdicts[NR_SIDES];

		for (int side = 0; side < NR_SIDES; side++)
			verdicts[side] = follow(self->ring, &sample.side[side], task->series,
						&task->at[side]);

		/* A kernel FPU section starts with zeros. */
		if (verdicts[INTR] == WRONG && self->may_see_kernel) {
			unsigned int at = 0;

			verdicts[INTR] = follow(self->ring, &sample.side[INTR],
						SERIES(&zero, &kernel), &at);
			self->kernel_seen += at;
		}

		for (int side = 0; side < NR_SIDES; side++) {
			if (verdicts[side] == RIGHT && !ssp_is_right(self, &sample, side))
				verdicts[side] = WRONG;
			if (tally.side[side][verdicts[side]]++ < 3 && verdicts[side] == WRONG)
				show(&sample, side);
		}
		ips[tally.samples++] = sample.ip;
	}

	printf("# sweep %s%s: %lu samples at %lu addresses", _metadata->name,
	       sizeof(long) == 4 ? "_ia32" : "", tally.samples, count_distinct(ips, tally.samples));
	for (int side = 0; side < NR_SIDES; side++)
		printf("; %s %lu right %lu not captured %lu wrong", side == USER ? "USER" : "INTR",
		       tally.side[side][RIGHT], tally.side[side][NOT_CAPTURED],
		       tally.side[side][WRONG]);
	putchar('\n');
	ring_count(self->ring, &lost);
	ASSERT_EQ(0, lost);
	ASSERT_EQ(0, tally.side[USER][WRONG]);
	ASSERT_EQ(0, tally.side[INTR][WRONG]);
	ASSERT_GE(tally.side[USER][RIGHT], least);
	check_reads(_metadata, self, &tally);
}

/* Also demand that a task's samples have reached the end of its series. */
static void check_whole(struct __test_metadata *_metadata, sweep_data *self,
			unsigned long least)
{
	check(_metadata, self, least);
	for (int i = 0; i < 2 && self->tasks[i].series; i++)
		ASSERT_TRUE(!self->tasks[i].series[self->tasks[i].at[USER] + 1]);
}

#define SWEEP(name) TEST_F_TIMEOUT(sweep, name, 3600)

SWEEP(system_call)
{
	begin(self->ring);
	raw_syscall(SYS_gettid, 0, 0, 0);
	end(self->ring);
	check_whole(_metadata, self, 100);
}

/* The #NM of this use gives the task a new buffer. */
SWEEP(first_use_of_tiles)
{
	if (!tiles)
		SKIP(return, "no AMX here");

	grows_later = true;
	begin(self->ring);
	load_tiles();
	end(self->ring);
	check_whole(_metadata, self, 1000);
}

SWEEP(context_switch)
{
	self->tasks[1] = (struct task) {
		partner_start(), SERIES(&partner[0], &partner[1], &partner[0]),
	};
	begin(self->ring);
	partner_run();
	partner_run();
	end(self->ring);
	check_whole(_metadata, self, 4000);
}

/* The section leaves most registers alone. They hold the task's, or its partner's. */
static void sweep_section(struct __test_metadata *_metadata, sweep_data *self, int section)
{
	begin(self->ring);
	section_run(section);
	partner_run();
	section_run(section);
	end(self->ring);
	check(_metadata, self, 2000);
	ASSERT_EQ(self->may_see_kernel, self->kernel_seen >= 40);
}

SWEEP(kernel_section)
{
	self->may_see_kernel = true;
	self->tasks[1] = (struct task) { partner_start(), SERIES(&partner[0], &partner[1]) };
	sweep_section(_metadata, self, section_open(&kernel, 4));
}

SWEEP(kernel_thread_section)
{
	self->may_see_kernel = true;
	self->tasks[1] = (struct task) { partner_start(), SERIES(&partner[0], &partner[1]) };
	sweep_section(_metadata, self, section_open(&kernel, 5));
}

/* The privileged event stays open, so that the kernel's sections can be sampled. */
static void sweep_unprivileged(struct __test_metadata *_metadata, sweep_data *self,
			       int paranoid)
{
	struct perf_event_attr attr = sweep_attr();
	int section = section_open(&kernel, 4);
	int tid = partner_start();

	/* From level 0 on, a user may sample every task, and gets each task's own. */
	self->tasks[1] = (struct task) {
		paranoid <= 0 ? tid : -1, SERIES(&partner[0], &partner[1]),
	};

	self->some_unseen = paranoid > 0;
	become_nobody(paranoid);
	if (paranoid >= 2) {
		ASSERT_EQ(-EACCES, event_open(&attr, 0, -1));
		attr.exclude_kernel = 1;
	}
	self->ring = ring_open(&attr, paranoid <= 0 ? -1 : 0, 0, 4096);
	if (paranoid < 2) {
		sweep_section(_metadata, self, section);
		return;
	}

	/* Only skid takes this event into the kernel. */
	state_load(&own);
	ring_enable(self->ring);
	for (int skid = 0; skid < 1000; skid++) {
		knob(MODEL_SKID, skid);
		knob(MODEL_OVERFLOW_IN, 1);
		section_run(section);
		spin(1000);
	}
	knob(MODEL_SKID, 0);
	ring_disable(self->ring);
	check(_metadata, self, 900);
}

SWEEP(paranoid_2)
{
	sweep_unprivileged(_metadata, self, 2);
}

SWEEP(paranoid_1)
{
	sweep_unprivileged(_metadata, self, 1);
}

SWEEP(paranoid_0)
{
	sweep_unprivileged(_metadata, self, 0);
}

SWEEP(paranoid_minus_1)
{
	sweep_unprivileged(_metadata, self, -1);
}

/* A 32-bit frame has x87 state before the FXSAVE image. */
#define FRAME_PREFIX	(sizeof(long) == 4 ? 112 : 0)
#define END_OF_YMM	832

static bool spoil_frame;
static char *cut_frame;

static void on_signal(int signal, siginfo_t *info, void *context)
{
	mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
	char *image = (char *)machine->fpregs + FRAME_PREFIX;

	state_load(&handler);
	if (spoil_frame) {
		*(__u32 *)(image + 24) = ~0U;	/* MXCSR */
		*(__u32 *)(image + 464) = 0;	/* no XSAVE: the image is copied, then checked */
	}
	if (cut_frame)
		machine->fpregs = (void *)(cut_frame - FRAME_PREFIX);
}

static void on_bad_frame(int signal)
{
	knob(MODEL_STEP, 0);
	raw_syscall(SYS_exit, 0, 0, 0);
}

static void send_signal(struct ring *ring)
{
	struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };
	int pid = getpid();

	sigaction(SIGUSR1, &action, NULL);
	signal(SIGSEGV, on_bad_frame);
	begin(ring);
	raw_syscall(SYS_kill, pid, SIGUSR1, 0);
	end(ring);
}

SWEEP(signal)
{
	self->tasks[0].series = SERIES(&own, &zero, &handler, &own);
	send_signal(self->ring);
	check_whole(_metadata, self, 1500);
}

/* Wait for a child that sweeps, in a state that is the same before and after. */
static void wait_for(struct ring *ring, int child)
{
	state_load(&own);
	raw_syscall(SYS_wait4, child, 0, 0);
	end(ring);
}

static void sweep_failing_sigreturn(struct __test_metadata *_metadata, sweep_data *self)
{
	int child = fork();

	if (!child)
		send_signal(self->ring);
	self->tasks[1] = (struct task) { child, SERIES(&own, &zero, &handler, &zero) };
	wait_for(self->ring, child);
	check_whole(_metadata, self, 1500);
}

SWEEP(bad_signal_frame)
{
	spoil_frame = true;
	sweep_failing_sigreturn(_metadata, self);
}

/*
 * The frame's mapping ends behind YMM, though it claims the later components. It has the
 * handler's values, so that the part which a 64-bit XRSTOR does load changes nothing.
 */
SWEEP(cut_signal_frame)
{
	char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	ASSERT_EQ(0, mprotect(pages + 4096, 4096, PROT_NONE));
	cut_frame = memcpy(pages + 4096 - 64 - END_OF_YMM, handler.image, END_OF_YMM);
	*(struct _fpx_sw_bytes *)(cut_frame + 464) = (struct _fpx_sw_bytes) {
		FP_XSTATE_MAGIC1, 4096, cpu.usable | 1, END_OF_YMM,
	};
	*(__u32 *)(cut_frame + END_OF_YMM) = FP_XSTATE_MAGIC2;
	sweep_failing_sigreturn(_metadata, self);
}

SWEEP(fork_and_exit)
{
	long child;

	self->tasks[1].series = SERIES(&own);
	self->inherits_ssp = true;
	begin(self->ring);
	child = raw_syscall(SYS_fork, 0, 0, 0);
	if (!child)
		raw_syscall(SYS_exit, 0, 0, 0);
	raw_syscall(SYS_wait4, child, 0, 0);
	end(self->ring);
	self->tasks[1].tid = child;
	check_whole(_metadata, self, 10000);
}

/* The new program ends the stepping at once, and without a touch of the registers. */
static int start_exec(sweep_data *self, bool traced)
{
	static const char * const argv[] = { "stop_stepping", NULL };
	static const struct state *series[] = { &own, &zero, NULL };
	int child = fork();

	if (!child) {
		if (traced && (ptrace(PTRACE_TRACEME) || raise(SIGSTOP)))
			_exit(1);
		begin(self->ring);
		raw_syscall(SYS_execve, (long)argv[0], (long)argv, 0);
		_exit(1);
	}
	self->tasks[1] = (struct task) { child, series };
	self->loses_ssp = true;
	return child;
}

SWEEP(exec)
{
	wait_for(self->ring, start_exec(self, false));
	check_whole(_metadata, self, 10000);
}

/* A traced task sleeps as it enters a system call, so exec finds its state in memory. */
SWEEP(exec_after_sleep)
{
	int child = start_exec(self, true);

	state_load(&own);
	do
		raw_syscall(SYS_wait4, child, 0, 0);
	while (!raw_syscall(SYS_ptrace, PTRACE_SYSCALL, child, 0));
	end(self->ring);
	check_whole(_metadata, self, 10000);
}

/* A worker has an mm, and no user registers. */
SWEEP(io_uring_worker)
{
	struct io_uring_params params = {};
	int fd = syscall(SYS_io_uring_setup, 1, &params);
	char *rings = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQ_RING);
	struct io_uring_sqe *sqe = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
					IORING_OFF_SQES);

	ASSERT_TRUE(sqe != MAP_FAILED);
	*sqe = (struct io_uring_sqe) { .opcode = IORING_OP_NOP, .flags = IOSQE_ASYNC };
	*(__u32 *)(rings + params.sq_off.tail) = 1;
	self->tasks[1].tid = -1;

	begin(self->ring);
	raw_syscall(SYS_io_uring_enter, fd, 1, 0);
	for (int i = 0; i < 100 && !*(__u32 *)(rings + params.cq_off.tail); i++)
		raw_syscall(SYS_sched_yield, 0, 0, 0);
	end(self->ring);
	ASSERT_EQ(1, *(__u32 *)(rings + params.cq_off.tail));
	check_whole(_metadata, self, 1000);
}

/* A guest that has its own values, spins for @loops and leaves to user space. */
static int make_vcpu(struct __test_metadata *_metadata, __u16 loops)
{
	/* 1: mov $loops, %cx; 2: loop 2b; out %al, $0; jmp 1b */
	const __u8 code[] = { 0xb9, loops, loops >> 8, 0xe2, 0xfe, 0xe6, 0, 0xeb, 0xf7 };
	static __u8 memory[4096] __attribute__((__aligned__(4096)));
	struct kvm_userspace_memory_region region = {
		0, 0, 0xffff0000, sizeof(memory), (unsigned long)memory,
	};
	struct kvm_cpuid2 *cpuid = calloc(1, 16384);
	struct kvm_regs regs = { .rflags = 2 };
	int kvm = open("/dev/kvm", O_RDWR), vm = ioctl(kvm, KVM_CREATE_VM, 0), vcpu;

	memcpy(memory, code, sizeof(code));
	ASSERT_EQ(0, ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region));
	vcpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	cpuid->nent = 256;
	ASSERT_EQ(0, ioctl(kvm, KVM_GET_SUPPORTED_CPUID, cpuid));
	ASSERT_EQ(0, ioctl(vcpu, KVM_SET_CPUID2, cpuid));
	ASSERT_EQ(0, ioctl(vcpu, KVM_SET_REGS, &regs));
	ASSERT_EQ(0, ioctl(vcpu, KVM_SET_XSAVE, guest.image));
	ASSERT_EQ(0, ioctl(vcpu, KVM_RUN, 0));
	return vcpu;
}

SWEEP(kvm_swap)
{
	int vcpu = make_vcpu(_metadata, 1);
	long result;

	begin(self->ring);
	result = raw_syscall(SYS_ioctl, vcpu, KVM_RUN, 0);
	end(self->ring);
	ASSERT_EQ(0, result);
	check_whole(_metadata, self, 1000);
}

/* These NMIs make the guest exit. */
SWEEP(kvm_guest)
{
	int vcpu = make_vcpu(_metadata, 60000);

	state_load(&own);
	ring_enable(self->ring);
	for (int i = 0; i < 100; i++) {
		knob(MODEL_OVERFLOW_IN, 20000 + i);
		raw_syscall(SYS_ioctl, vcpu, KVM_RUN, 0);
	}
	ring_disable(self->ring);
	check_whole(_metadata, self, 50);
}

TEST_HARNESS_MAIN
