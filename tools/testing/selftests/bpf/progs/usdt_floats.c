// SPDX-License-Identifier: GPL-2.0
/* Without CO-RE, so that this loads on a kernel that has no BTF. */
#define BPF_NO_PRESERVE_ACCESS_INDEX
#include "vmlinux.h"
#include <bpf/bpf_helpers.h>
#include <bpf/usdt.bpf.h>

extern int bpf_read_user_xreg(void *dst, __u32 dst__sz, __u32 regno) __weak __ksym;

#define NR_ARGS	4

long args[NR_ARGS];
int errors;
bool has_kfunc;

SEC("usdt")
int get_args(struct pt_regs *ctx)
{
	has_kfunc = bpf_ksym_exists(bpf_read_user_xreg);
	for (int i = 0; i < NR_ARGS; i++) {
		long value;

		errors += !!bpf_usdt_arg(ctx, i, &value);
		args[i] = value;
	}
	return 0;
}

char _license[] SEC("license") = "GPL";
