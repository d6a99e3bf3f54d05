// SPDX-License-Identifier: GPL-2.0
/*
 * The cost of a sample in Bochs, whose TSC ticks once an instruction, and once
 * for each round of a REP. Prints "name instructions bytes" for each case that
 * this kernel can run. With an argument, it prints the instructions of a loop.
 */
#include <elf.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <ucontext.h>

#include "model.h"

#define TIMES	512
#define GPRS	0xff0fff

static struct state state;
/* Those of the last mean_ticks(), in order. */
static long ticks[TIMES];

static int compare(const void *a, const void *b)
{
	return *(const long *)a - *(const long *)b;
}

/*
 * The mean, as a record's cost depends on where it meets the end of a page.
 * Leave out what is further above the median than that: a timer tick, or a wakeup.
 */
static long mean_ticks(void (*once)(void), struct ring *ring)
{
	long sum = 0, nr = 0;

	if (ring)
		ring_enable(ring);
	for (int i = 0; i < TIMES; i++) {
		__u64 start = __builtin_ia32_rdtsc();

		once();
		ticks[i] = __builtin_ia32_rdtsc() - start;
	}
	if (ring)
		ring_disable(ring);

	qsort(ticks, TIMES, sizeof(*ticks), compare);
	while (nr < TIMES && ticks[nr] < ticks[TIMES / 2] + 1600)
		sum += ticks[nr++];
	return (sum + nr / 2) / nr;
}

static void fire_pmu(void)
{
	knob(MODEL_OVERFLOW_IN, 1);
	spin(5);
}

static const struct {
	const char *name;
	enum source source;
	void (*fire)(void);
} sources[] = {
	{ "breakpoint",	BREAKPOINT,	probe_target },
	{ "uprobe",	UPROBE,		probe_target },
	{ "nmi",	PMU,		fire_pmu },
	{ "pebs",	PEBS,		fire_pmu },
	{ "in_memory",	AFTER_SLEEP,	partner_run },
};

static const struct {
	const char *name;
	unsigned int qwords;
	struct masks masks;
	__u32 used;
	bool both;
} requests[] = {
	{ "no_registers",	0, { 0 },			X_ALL },
	{ "1_gpr",		0, { 1 },			X_ALL },
	{ "20_gprs",		0, { GPRS },			X_ALL },
	{ "1_gpr+xmm0",		2, { 1, 1 },			X_ALL },
	{ "1_gpr+16_ymm",	4, { 1, 0xffff },		X_ALL },
	{ "1_gpr+all",		8, { 1, 0xffffffff, 0xff },	X_ALL },
	{ "20_gprs+all",	8, { GPRS, 0xffffffff, 0xff },	X_ALL },
	{ "20_gprs+shortened",	8, { GPRS, 0xffffffff, 0xff },	X_SSE },
	{ "20_gprs+all_twice",	8, { GPRS, 0xffffffff, 0xff },	X_ALL, true },
};

static void measure(unsigned int s, unsigned int r)
{
	struct perf_event_attr attr = new_attr();
	long without, with;
	struct tally tally;
	struct ring *ring;
	int fd;

	if (!source_attr(&attr, sources[s].source))
		return;
	if (sources[s].fire == fire_pmu)
		attr.sample_period = 1 << 30;
	ask(&attr, USER, requests[r].qwords, requests[r].masks);
	if (requests[r].both)
		ask(&attr, INTR, requests[r].qwords, requests[r].masks);
	attr.sample_simd_regs_enabled = !!requests[r].qwords;
	if (!requests[r].masks.regs)
		attr.sample_type &= ~BOTH_SIDES;

	fd = event_open(&attr, 0, -1);
	if (fd < 0)
		return;
	close(fd);

	without = mean_ticks(sources[s].fire, NULL);
	ring = source_open(&attr, sources[s].source, 2048);
	if (sources[s].source == AFTER_SLEEP) {
		char filter[32];

		/* The read, that is, which has slept. */
		snprintf(filter, sizeof(filter), "id == %d", SYS_read);
		ioctl(ring->fd, PERF_EVENT_IOC_SET_FILTER, filter);
	}
	state_fill(&state, OWNER_TASK, 0, requests[r].used);
	state_load(&state);
	with = mean_ticks(sources[s].fire, ring);

	tally = ring_judge(ring, &state.values);
	if (tally.samples != TIMES ||
	    tally.side[USER][requests[r].masks.regs ? RIGHT : ABSENT] != TIMES)
		ksft_exit_fail_msg("%s %s: %lu samples, %lu right\n", sources[s].name,
				   requests[r].name, tally.samples, tally.side[USER][RIGHT]);
	printf("%s/%s %ld %llu\n", sources[s].name, requests[r].name, with - without,
	       ring->page->data_head / TIMES);
	ring_close(ring);
}

static __u64 copy[512];
static int tracee;

static void copy_frame(int signal, siginfo_t *info, void *context)
{
	const __u64 *image = (void *)((ucontext_t *)context)->uc_mcontext.fpregs;

#pragma GCC unroll 8
	for (int i = 0; i < 2112 / 8; i++)
		copy[i] = image[i];
}

static void trap(void)
{
	asm volatile("int3");
}

static void trace_once(void)
{
	struct iovec iov = { copy, sizeof(copy) };

	ptrace(PTRACE_CONT, tracee, 0, 0);
	waitpid(tracee, NULL, 0);
	if (ptrace(PTRACE_GETREGSET, tracee, NT_X86_XSTATE, &iov))
		ksft_exit_fail_msg("PTRACE_GETREGSET: %s\n", strerror(errno));
}

/* How a program gets at the same values without perf. */
static void measure_others(void)
{
	struct sigaction action = { .sa_sigaction = copy_frame, .sa_flags = SA_SIGINFO };

	state_fill(&state, OWNER_TASK, 0, X_ALL);
	sigaction(SIGTRAP, &action, NULL);
	state_load(&state);
	printf("signal_handler %ld 0\n", mean_ticks(trap, NULL));

	fflush(stdout);
	tracee = fork();
	if (!tracee) {
		ptrace(PTRACE_TRACEME);
		state_load(&state);
		for (;;)
			trap();
	}
	waitpid(tracee, NULL, 0);
	printf("ptrace %ld 0\n", mean_ticks(trace_once, NULL));
	kill(tracee, SIGKILL);
}

/* A hit of a uprobe event with this argument, if the kernel takes it. */
static void measure_argument(const char *name, const char *fetch)
{
	int fd = open("/sys/kernel/tracing/uprobe_events", O_WRONLY | O_TRUNC);
	long without = mean_ticks(probe_target, NULL);

	if (dprintf(fd, "p:bench/hit /root/instructions:%#llx x=%s\n", file_offset(probe_target),
		    fetch) < 0)
		return;

	write_file("/sys/kernel/tracing/events/bench/hit/enable", "1");
	printf("argument/%s %ld 0\n", name, mean_ticks(probe_target, NULL) - without);
	write_file("/sys/kernel/tracing/events/bench/hit/enable", "0");
}

static int section;

static void run_section(void)
{
	section_run(section);
}

/* What an event that samples the kernel's own vectors adds to each FPU section of the machine. */
static void measure_section(void)
{
	struct perf_event_attr attr = new_attr();
	long without;

	state_fill(&state, OWNER_KERNEL, 0, X_ALL);
	section = section_open(&state, 0);
	without = mean_ticks(run_section, NULL);

	source_attr(&attr, PMU);
	ask_all(&attr, cpu.usable);
	attr.exclude_kernel = 0;
	if (event_open(&attr, 0, -1) >= 0)
		printf("kernel_fpu_section %ld 0\n", mean_ticks(run_section, NULL) - without);
}

/* A second of work with all registers in use, for perf to record. */
static long loop(void)
{
	__u64 start;

	state_fill(&state, OWNER_TASK, 0, X_ALL);
	state_load(&state);
	start = __builtin_ia32_rdtsc();
	spin(100000000);
	return __builtin_ia32_rdtsc() - start;
}

int main(int argc, char **argv)
{
	struct perf_event_attr idle = new_attr();

	if (argc > 1) {
		printf("%ld\n", loop());
		return 0;
	}

	/* The fair scheduler's work differs from boot to boot. */
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 1 }))
		ksft_exit_fail_msg("sched_setscheduler: %s\n", strerror(errno));

	partner_start();
	/* The least, which is a round without the scheduler's periodic accounting. */
	mean_ticks(partner_run, NULL);
	printf("two_context_switches %ld 0\n", ticks[0]);
	measure_others();

	/* perf's scheduler hooks go off a second after the last event. Keep them on. */
	source_attr(&idle, PAGE_FAULT);
	if (event_open(&idle, 1, -1) < 0)
		ksft_exit_fail_msg("cannot open an event for init\n");

	for (unsigned int s = 0; s < ARRAY_SIZE(sources); s++) {
		for (unsigned int r = 0; r < ARRAY_SIZE(requests); r++)
			measure(s, r);
	}
	measure_argument("u64", "%di:u64");
	measure_argument("f64", "%xmm0:f64");
	measure_section();
	return 0;
}
