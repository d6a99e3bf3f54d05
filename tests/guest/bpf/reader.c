// SPDX-License-Identifier: GPL-2.0
/* The sweep's reads, from a BPF program on its event. */
#include <linux/perf_event.h>

#include "reader.h"
#include "reader.skel.h"

static struct reader *skel;

static unsigned int dwarf_number(unsigned int reg)
{
	if (reg < READ_K0)
		return reg < 16 ? 17 + reg : 67 + reg - 16;
	if (reg < READ_R16)
		return 118 + reg - READ_K0;
	return reg < READ_MXCSR ? 130 + reg - READ_R16 : 64;
}

void reader_start(struct fpu_read_request *request, int event)
{
	for (unsigned int i = 0; i < request->nr; i++)
		request->regs[i].reg = dwarf_number(request->regs[i].reg);

	skel = reader__open();
	skel->rodata->request = *request;
	if (reader__load(skel) ||
	    ioctl(event, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(skel->progs.in_nmi)))
		ksft_exit_fail_msg("the BPF program: %s\n", strerror(errno));
}

FILE *reader_entries(void)
{
	return fmemopen(skel->bss->entries, skel->bss->nr_entries * sizeof(*skel->bss->entries), "r");
}
