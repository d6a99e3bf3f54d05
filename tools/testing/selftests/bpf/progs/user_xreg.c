// SPDX-License-Identifier: GPL-2.0
#include "vmlinux.h"
#include <bpf/bpf_helpers.h>
#include <bpf/usdt.bpf.h>

extern int bpf_read_user_xreg(void *dst, __u32 dst__sz, __u32 regno) __weak __ksym;

#define NR_REGNOS	150
#define NR_SIZES	66

struct {
	int err;
	__u8 bytes[NR_SIZES + 2];
} reads[NR_REGNOS][NR_SIZES];

/* The thread whose next hit reads everything, and whether it must have slept before. */
__u32 armed_tid;
bool after_partner, partner_ran;
void *missing_page;

int idle_err;
__u64 idle_value = -1;

static long read_one(__u64 index, void *unused)
{
	__u64 regno = index / NR_SIZES, size = index % NR_SIZES;

	barrier_var(regno);
	barrier_var(size);
	if (regno < NR_REGNOS && size < NR_SIZES)
		reads[regno][size].err = bpf_read_user_xreg(reads[regno][size].bytes, size, regno);
	return 0;
}

static int read_all(void)
{
	if (!armed_tid || armed_tid != (__u32)bpf_get_current_pid_tgid() ||
	    (after_partner && !partner_ran))
		return 0;

	armed_tid = 0;
	bpf_loop(NR_REGNOS * NR_SIZES, read_one, NULL, 0);
	return 0;
}

#define READER(name, section) SEC(section) int name(void *ctx) { return read_all(); }

READER(uprobe_entry, "uprobe//proc/self/exe:user_xreg_target")
READER(uprobe_sleepable, "uprobe.s//proc/self/exe:user_xreg_target")
READER(uprobe_multi, "uprobe.multi//proc/self/exe:user_xreg_target")
READER(uretprobe, "uretprobe//proc/self/exe:user_xreg_target")
READER(uretprobe_multi, "uretprobe.multi//proc/self/exe:user_xreg_target")
READER(usdt_marker, "usdt//proc/self/exe:user_xreg:target")
READER(tracepoint, "tp/raw_syscalls/sys_exit")
READER(tp_btf, "tp_btf/sys_exit")
/* This type may not read user memory either. */
READER(socket_filter, "?socket")

SEC("perf_event")
int in_nmi(struct bpf_perf_event_data *ctx)
{
#ifdef __TARGET_ARCH_x86
	/* The state is in memory only until the return to user mode. */
	if (after_partner && (long)PT_REGS_IP(&ctx->regs) >= 0)
		return 0;
#endif
	return read_all();
}

/* Let the partner run, and so take the CPU's registers. */
static int wait_for_partner(void)
{
	char byte;

	if (armed_tid == (__u32)bpf_get_current_pid_tgid())
		bpf_copy_from_user(&byte, 1, missing_page);
	return 0;
}

#define SLEEPER(name, section) SEC(section) int name(void *ctx) { return wait_for_partner(); }

SLEEPER(sleep_in_entry, "uprobe.s//proc/self/exe:user_xreg_target")
SLEEPER(sleep_in_return, "uretprobe.s//proc/self/exe:user_xreg_target")

SEC("tp/sched/sched_switch")
int leave_idle(void *ctx)
{
	if (!bpf_get_current_pid_tgid())
		idle_err = bpf_read_user_xreg(&idle_value, sizeof(idle_value), 17);
	return 0;
}

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, int);
	__type(value, __u64);
} empty SEC(".maps");

int null_err;

SEC("?uprobe//proc/self/exe:user_xreg_target")
int null_dst(void *ctx)
{
	int key = 0;

	null_err = bpf_read_user_xreg(bpf_map_lookup_elem(&empty, &key), sizeof(__u64), 17);
	return 0;
}

char _license[] SEC("license") = "GPL";
