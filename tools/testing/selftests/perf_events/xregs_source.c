// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <errno.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/bpf.h>
#include <linux/hw_breakpoint.h>

#include "../kselftest.h"
#include "xregs_source.h"

#define PMU_TYPE(name)	read_number("/sys/bus/event_source/devices/" name "/type")
#define PMU_PERIOD	20011
#define CLOCK_PERIOD	100000

static long watched;
static char fresh_page[4096] __attribute__((__aligned__(4096)));
static int to_partner[2], from_partner[2];

asm(".pushsection .text; .globl probe_target; probe_target: nop; ret; .popsection");

void spin(unsigned long loops)
{
	asm volatile("1: dec %0; jnz 1b" : "+r" (loops));
}

long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	long number = -1;

	if (file && fscanf(file, "%ld", &number) != 1)
		number = -1;
	if (file)
		fclose(file);
	return number;
}

long tracepoint_id(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	return read_number(path);
}

__u64 file_offset(void *address)
{
	unsigned long start, end, offset, at = (unsigned long)address;
	FILE *maps = fopen("/proc/self/maps", "r");

	while (fscanf(maps, "%lx-%lx %*s %lx%*[^\n]", &start, &end, &offset) == 3) {
		if (at >= start && at < end) {
			fclose(maps);
			return at - start + offset;
		}
	}
	ksft_exit_fail_msg("%p is not mapped\n", address);
}

static int stay_here(void)
{
	int nr = sched_getcpu();
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(nr, &here);
	if (sched_setaffinity(0, sizeof(here), &here))
		ksft_exit_fail_msg("sched_setaffinity: %s\n", strerror(errno));
	return nr;
}

/* Is @nr in a list such as "0-3,8"? */
static bool lists_cpu(const char *path, int nr)
{
	FILE *file = fopen(path, "r");
	bool found = false;
	int first, last;

	while (!found && fscanf(file, "%d", &first) == 1) {
		if (fscanf(file, "-%d", &last) != 1)
			last = first;
		found = nr >= first && nr <= last;
		fgetc(file);
	}
	fclose(file);
	return found;
}

/* A hybrid machine has a PMU for each type of core, which counts on no other. */
__u64 core_event(enum perf_hw_id event)
{
	int nr = stay_here();
	__u64 type = 0;
	glob_t lists;

	glob("/sys/bus/event_source/devices/cpu_*/cpus", 0, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc; i++) {
		char *path = lists.gl_pathv[i];

		if (lists_cpu(path, nr)) {
			memcpy(strrchr(path, '/'), "/type", 5);
			type = read_number(path);
		}
	}
	globfree(&lists);
	return type << PERF_PMU_TYPE_SHIFT | event;
}

static void set_event(struct perf_event_attr *attr, enum source source)
{
	attr->type = PERF_TYPE_SOFTWARE;

	switch (source) {
	case CPU_CLOCK:
	case TASK_CLOCK:
		attr->config = source == CPU_CLOCK ? PERF_COUNT_SW_CPU_CLOCK :
						     PERF_COUNT_SW_TASK_CLOCK;
		attr->sample_period = CLOCK_PERIOD;
		attr->exclude_kernel = 1;
		break;
	case PAGE_FAULT:
		attr->config = PERF_COUNT_SW_PAGE_FAULTS;
		attr->exclude_kernel = 1;
		break;
	case CONTEXT_SWITCH:
		attr->config = PERF_COUNT_SW_CONTEXT_SWITCHES;
		break;
	case BPF_OUTPUT:
		attr->config = PERF_COUNT_SW_BPF_OUTPUT;
		attr->sample_type |= PERF_SAMPLE_RAW;
		break;
	case TRACEPOINT:
	case AFTER_SLEEP:
		attr->type = PERF_TYPE_TRACEPOINT;
		attr->config = tracepoint_id(source == TRACEPOINT ? "raw_syscalls/sys_enter" :
								    "raw_syscalls/sys_exit");
		break;
	case KPROBE:
	case KRETPROBE:
		attr->type = PMU_TYPE("kprobe");
		attr->config = source == KRETPROBE;
		attr->kprobe_func = (unsigned long)"__task_pid_nr_ns";
		break;
	case UPROBE:
	case URETPROBE:
		attr->type = PMU_TYPE("uprobe");
		attr->config = source == URETPROBE;
		attr->uprobe_path = (unsigned long)"/proc/self/exe";
		attr->probe_offset = file_offset(probe_target);
		break;
	case BREAKPOINT:
	case WATCHPOINT:
		attr->type = PERF_TYPE_BREAKPOINT;
		attr->bp_type = source == BREAKPOINT ? HW_BREAKPOINT_X : HW_BREAKPOINT_W;
		attr->bp_addr = source == BREAKPOINT ? (unsigned long)probe_target :
						       (unsigned long)&watched;
		attr->bp_len = source == WATCHPOINT || !cpu.kernel64 ? 4 : 8;
		attr->exclude_kernel = 1;
		break;
	case IBS:
		attr->type = PMU_TYPE("ibs_op");
		attr->sample_period = PMU_PERIOD;
		break;
	case PMU:
	case PEBS:
	case LARGE_PEBS:
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = core_event(PERF_COUNT_HW_INSTRUCTIONS);
		attr->sample_period = PMU_PERIOD;
		attr->exclude_kernel = 1;
		attr->precise_ip = source == PMU ? 0 : 2;
		/* A wakeup by count needs an interrupt for each record. */
		attr->wakeup_events = source == PEBS ? 1 << 30 : 0;
		break;
	}
}

/* Whether a source exists is asked without extended registers, which must then work. */
bool source_attr(struct perf_event_attr *attr, enum source source)
{
	struct perf_event_attr plain = new_attr();
	int fd;

	if ((source == PEBS || source == LARGE_PEBS) && !source_components(source))
		return false;
	if (source == BPF_OUTPUT && geteuid())
		return false;

	set_event(attr, source);
	set_event(&plain, source);
	fd = event_open(&plain, 0, -1);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* CPUID's capabilities of architectural PEBS, or 0. */
static __u64 arch_pebs_caps(void)
{
	unsigned int a, b, c, d;

	/* They differ between the types of core. */
	stay_here();
	if (!__get_cpuid_count(0x23, 0, &a, &b, &c, &d) || (a & 0x30) != 0x30)
		return 0;
	__cpuid_count(0x23, 4, a, b, c, d);
	return (__u64)b << 32;
}

__u32 source_components(enum source source)
{
	static const __u32 parts[] = { X_SSE, X_YMM, X_APX, 0, X_OPMASK, X_ZMM_HIGH, X_ZMM16 };
	unsigned int a, b, c, d;
	__u32 components = 0;

	if (source != PEBS && source != LARGE_PEBS)
		return cpu.enabled;
	if (!cpu.intel)
		return 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(parts); i++)
		components |= arch_pebs_caps() & BIT(49 + i) ? parts[i] : 0;

	/* Adaptive PEBS came with version 5 of the PMU. */
	__cpuid(0xa, a, b, c, d);
	return (components ?: (a & 0xff) >= 5 ? X_SSE : 0) & cpu.enabled;
}

bool source_has_ssp(enum source source)
{
	return cpu.shadow_stack &&
	       ((source != PEBS && source != LARGE_PEBS) || arch_pebs_caps() & BIT(61));
}

static int bpf(int command, union bpf_attr attr)
{
	int result = syscall(SYS_bpf, command, &attr, sizeof(attr));

	if (result < 0)
		ksft_exit_fail_msg("BPF command %d: %s\n", command, strerror(errno));
	return result;
}

static int bpf_array(int type, unsigned int value_size)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = 4;
	attr.value_size = value_size;
	attr.max_entries = 1;
	return bpf(BPF_MAP_CREATE, attr);
}

void attach_bpf(int fd, int prog_type, int output, unsigned int size)
{
	int events = bpf_array(BPF_MAP_TYPE_PERF_EVENT_ARRAY, 4), zero = 0;
	int data = bpf_array(BPF_MAP_TYPE_ARRAY, size);
	const struct bpf_insn program[] = {
		/* bpf_perf_event_output(ctx, events, 0, data, size); return 1; */
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, events }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3, 0, 0, 0 },
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_4, BPF_PSEUDO_MAP_VALUE, 0, data }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_5, 0, 0, size },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 1 },
		{ BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = events;
	attr.key = (unsigned long)&zero;
	attr.value = (unsigned long)&output;
	bpf(BPF_MAP_UPDATE_ELEM, attr);

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = prog_type;
	attr.insns = (unsigned long)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (unsigned long)"GPL";
	if (ioctl(fd, PERF_EVENT_IOC_SET_BPF, bpf(BPF_PROG_LOAD, attr)))
		ksft_exit_fail_msg("PERF_EVENT_IOC_SET_BPF: %s\n", strerror(errno));
}

int partner_start(void)
{
	static struct state states[2];
	char byte;
	int pid;

	stay_here();
	if (pipe(to_partner) || pipe(from_partner))
		ksft_exit_fail_msg("partner: %s\n", strerror(errno));

	pid = fork();
	if (pid) {
		partner_run();
		return pid;
	}

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close(to_partner[1]);
	state_fill(&states[0], OWNER_PARTNER, 0, X_ALL);
	state_fill(&states[1], OWNER_PARTNER, 1, X_ALL);
	for (int round = 0; raw_syscall(SYS_read, to_partner[0], (long)&byte, 1) == 1; round++) {
		state_load(&states[round & 1]);
		raw_syscall(SYS_write, from_partner[1], (long)&byte, 1);
	}
	_exit(0);
}

void partner_run(void)
{
	char byte = 0;

	raw_syscall(SYS_write, to_partner[1], (long)&byte, 1);
	raw_syscall(SYS_read, from_partner[0], (long)&byte, 1);
}

struct ring *source_open(const struct perf_event_attr *attr, enum source source, size_t pages)
{
	static int bpf_probe = -1;
	struct ring *ring;

	/* A partner that preempted our write() would leave our read() no reason to sleep. */
	if ((source == CONTEXT_SWITCH || source == AFTER_SLEEP) && !to_partner[1] &&
	    sched_setscheduler(partner_start(), SCHED_BATCH, &(struct sched_param) {}))
		ksft_exit_fail_msg("sched_setscheduler: %s\n", strerror(errno));

	ring = ring_open(attr, 0, -1, pages);
	if (source == BPF_OUTPUT) {
		struct perf_event_attr probe = new_attr();

		/* A uprobe's program runs with interrupts on. */
		set_event(&probe, UPROBE);
		probe.disabled = 0;
		close(bpf_probe);
		bpf_probe = event_open(&probe, 0, -1);
		attach_bpf(bpf_probe, BPF_PROG_TYPE_KPROBE, ring->fd, 4);
	}
	return ring;
}

void source_fire(enum source source)
{
	unsigned long long start = __builtin_ia32_rdtsc();

	switch (source) {
	case CPU_CLOCK:
	case TASK_CLOCK:
		/* A period at up to 5 GHz */
		while (__builtin_ia32_rdtsc() - start < 5 * CLOCK_PERIOD)
			spin(100);
		break;
	case PMU:
	case PEBS:
	case LARGE_PEBS:
	case IBS:
		spin(PMU_PERIOD);
		break;
	case PAGE_FAULT:
		raw_syscall(SYS_madvise, (long)fresh_page, sizeof(fresh_page), MADV_DONTNEED);
		__atomic_store_n(fresh_page, 1, __ATOMIC_RELAXED);
		break;
	case CONTEXT_SWITCH:
	case AFTER_SLEEP:
		partner_run();
		break;
	case TRACEPOINT:
	case KPROBE:
	case KRETPROBE:
		raw_syscall(SYS_gettid, 0, 0, 0);
		break;
	case WATCHPOINT:
		__atomic_store_n(&watched, 1, __ATOMIC_RELAXED);
		break;
	case UPROBE:
	case URETPROBE:
	case BREAKPOINT:
	case BPF_OUTPUT:
		probe_target();
		break;
	}
}

/* In a virtual machine a timer can be very late, so give it up to 1000 periods. */
static void await_timer(const struct ring *ring)
{
	const __u32 *head = (const __u32 *)&ring->page->data_head;
	__u32 before = __atomic_load_n(head, __ATOMIC_RELAXED);

	for (int i = 0; i < 1000 && __atomic_load_n(head, __ATOMIC_RELAXED) == before; i++)
		source_fire(CPU_CLOCK);
}

void source_run(struct ring *ring, enum source source, const struct state *state, int times)
{
	bool intact;

	state_load(state);
	ring_enable(ring);
	while (times--) {
		if (source == CPU_CLOCK || source == TASK_CLOCK)
			await_timer(ring);
		else
			source_fire(source);
	}
	ring_disable(ring);
	intact = state_is_loaded(state);
	state_clear();
	if (!intact)
		ksft_exit_fail_msg("sampling changed the registers\n");
}
