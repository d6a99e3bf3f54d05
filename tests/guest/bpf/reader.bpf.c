// SPDX-License-Identifier: GPL-2.0
/* Calls of bpf_read_user_xreg(), for the sweep and the benchmark. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "fpu_read.h"

#define MAX_ENTRIES	65536

extern int bpf_read_user_xreg(void *dst, __u32 dst__sz, __u32 regno) __ksym;

/* With DWARF numbers. It is set before the load, so the verifier knows each size. */
const volatile struct fpu_read_request request;
struct fpu_read_entry entries[MAX_ENTRIES];
__u64 nr_entries, xmm0;

SEC("perf_event")
int in_nmi(void *ctx)
{
	__u64 nr = nr_entries, *to;
	struct fpu_read_entry *entry;

	if (nr >= MAX_ENTRIES)
		return 1;

	nr_entries++;
	entry = &entries[nr];
	entry->tid = bpf_get_current_pid_tgid();
	to = entry->data;
	for (int i = 0; i < request.nr && !entry->error; i++) {
		entry->error = bpf_read_user_xreg(to, request.regs[i].size, request.regs[i].reg);
		to += (request.regs[i].size + 7) / 8;
	}
	return 1;
}

SEC("uprobe")
int read_nothing(void *ctx)
{
	return 0;
}

SEC("uprobe")
int read_xmm0(void *ctx)
{
	bpf_read_user_xreg(&xmm0, sizeof(xmm0), 17);
	return 0;
}

char _license[] SEC("license") = "GPL";
