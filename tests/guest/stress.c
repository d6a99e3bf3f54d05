// SPDX-License-Identifier: GPL-2.0
/* Workers that inherit events and move between CPUs, which come and go, as do other events. */
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <linux/bpf.h>

#include "model.h"

#define MAX_CPUS	4
#define WORKERS		6
#define STATES		4
#define FIRST_OWNER	0x100

static int cpus;
static struct state states[WORKERS][STATES];

static struct shared {
	int ready, go, done, leave;
	int tids[WORKERS];
} *shared;

#define READ(x)		__atomic_load_n(&(x), __ATOMIC_SEQ_CST)
#define ADD(x)		__atomic_add_fetch(&(x), 1, __ATOMIC_SEQ_CST)

static void nap_until(int *flag)
{
	const long nap[] = { 0, 1000000 };

	while (!READ(*flag))
		raw_syscall(SYS_nanosleep, (long)nap, 0, 0);
}

/* Each round makes one call of getppid(), whose first argument names the state. */
static void work(int nr, long rounds)
{
	bool intact = true;

	shared->tids[nr] = gettid();
	/* With AMX, half of the workers have a grown buffer. */
	if (nr % 2)
		use_tiles();
	state_load(&states[nr][0]);
	ADD(shared->ready);
	nap_until(&shared->go);

	for (long round = 0; round < rounds; round++) {
		const struct state *state = &states[nr][round % STATES];
		unsigned long mask = BIT((round / 16 + nr) % cpus);

		state_load(state);
		if (round % 16 == 0)
			raw_syscall(SYS_sched_setaffinity, 0, sizeof(mask), (long)&mask);
		raw_syscall(SYS_getppid, round % STATES, 0, 0);
		spin(2000);
		intact &= state_is_loaded(state);
	}
	ADD(shared->done);
	nap_until(&shared->leave);
	raw_syscall(SYS_exit, !intact, 0, 0);
}

/* Take CPUs away, and open and close events, among them ones that run BPF programs. */
static void disturb(void)
{
	nap_until(&shared->go);
	for (int round = 0; READ(shared->done) < WORKERS; round++) {
		struct perf_event_attr attr = new_attr(), output = new_attr();
		struct ring *rings[2];
		char path[64];

		snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online",
			 1 + round % (MAX_CPUS - 1));
		if (cpus == MAX_CPUS)
			write_file(path, "0");

		source_attr(&attr, CPU_CLOCK);
		source_attr(&output, BPF_OUTPUT);
		ask_all(&attr, X_ALL);
		ask_all(&output, X_ALL);
		attr.sample_period = 2000000;
		attr.exclude_kernel = 0;
		rings[0] = ring_open(&attr, -1, 0, 4);
		rings[1] = ring_open(&output, -1, 0, 4);
		attach_bpf(rings[0]->fd, BPF_PROG_TYPE_PERF_EVENT, rings[1]->fd, 4);
		ring_enable(rings[0]);
		ring_enable(rings[1]);

		if (cpus == MAX_CPUS)
			write_file(path, "1");
		usleep(100000);
		ring_close(rings[0]);
		ring_close(rings[1]);
	}
	_exit(0);
}

static int worker_of(int tid)
{
	for (int nr = 0; nr < WORKERS; nr++) {
		if (shared->tids[nr] == tid)
			return nr;
	}
	return -1;
}

/* A timer's sample may be of any of its worker's states, but wholly of one. */
static void drain(struct __test_metadata *_metadata, struct ring *ring, struct tally *tally)
{
	struct sample sample;

	while (ring_next(ring, &sample)) {
		const struct block *user = &sample.side[USER];
		int nr = worker_of(sample.tid);
		unsigned int round;

		if (nr < 0)
			continue;

		round = ring->attr.type == PERF_TYPE_TRACEPOINT ? block_reg(user, PERF_REG_X86_DI) :
								  word_round(user->data[0]);
		tally->samples++;
		for (int side = 0; side < NR_SIDES; side++) {
			enum verdict verdict = judge(ring, &sample.side[side],
						     &states[nr][round % STATES].values);

			ASSERT_NE(WRONG, verdict) show(&sample, side);
			tally->side[side][verdict]++;
		}
	}
}

FIXTURE(load) {
};

FIXTURE_SETUP(load)
{
}

FIXTURE_TEARDOWN(load)
{
}

TEST_F_TIMEOUT(load, workers, 3600)
{
	long rounds = atol(getenv("ROUNDS") ?: "6000");
	struct tally tallies[2] = {};
	struct ring *rings[2 * MAX_CPUS];
	__u64 due = 0, all_lost = 0;
	char filter[32];
	int status;

	cpus = sysconf(_SC_NPROCESSORS_ONLN);
	ASSERT_LE(cpus, MAX_CPUS);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (!fork())
		disturb();

	snprintf(filter, sizeof(filter), "id == %d", SYS_getppid);
	for (int i = 0; i < 2 * cpus; i++) {
		struct perf_event_attr attr = new_attr();

		ASSERT_TRUE(source_attr(&attr, i < cpus ? TRACEPOINT : CPU_CLOCK));
		ask_all(&attr, X_ALL);
		attr.sample_regs_user |= BIT(PERF_REG_X86_DI);
		attr.sample_period = i < cpus ? 1 : 1000000;
		attr.exclude_kernel = 0;
		attr.inherit = 1;
		rings[i] = ring_open(&attr, 0, i % cpus, 256);
		if (i < cpus)
			ASSERT_EQ(0, ioctl(rings[i]->fd, PERF_EVENT_IOC_SET_FILTER, filter));
	}

	for (int nr = 0; nr < WORKERS; nr++) {
		for (int round = 0; round < STATES; round++)
			state_fill(&states[nr][round], FIRST_OWNER + nr, round, X_ALL);
		if (!fork())
			work(nr, rounds);
	}
	/* To judge a sample takes longer than to make one, and the workers outnumber us. */
	ASSERT_EQ(0, setpriority(PRIO_PROCESS, 0, -10));
	while (READ(shared->ready) < WORKERS)
		usleep(1000);
	for (int i = 0; i < 2 * cpus; i++)
		ring_enable(rings[i]);
	ADD(shared->go);

	for (bool last = false; !last; usleep(1000)) {
		last = READ(shared->done) == WORKERS;
		for (int i = 0; i < 2 * cpus; i++) {
			if (last)
				ring_disable(rings[i]);
			drain(_metadata, rings[i], &tallies[i / cpus]);
		}
	}
	ADD(shared->leave);
	while (wait(&status) > 0)
		ASSERT_EQ(0, status);

	for (int i = 0; i < cpus; i++) {
		__u64 lost;

		due += ring_count(rings[i], &lost);
		all_lost += lost;
	}
	ksft_print_msg("stress: %lu samples seen, %llu lost, %llu due; %lu timer samples\n",
		       tallies[0].samples, all_lost, due, tallies[1].samples);
	ASSERT_EQ(WORKERS * rounds, due);
	ASSERT_EQ(due, tallies[0].samples + all_lost);
	ASSERT_EQ(tallies[0].samples, tallies[0].side[USER][RIGHT]);
	ASSERT_GE(tallies[0].samples, due / 4);
	ASSERT_GE(tallies[1].side[USER][RIGHT], 20);
}

TEST_HARNESS_MAIN
