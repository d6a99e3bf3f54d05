// SPDX-License-Identifier: GPL-2.0
/* The instructions that a read of XMM0 adds to a BPF program on a uprobe, in Bochs. */
#include <limits.h>

#include "model.h"
#include "reader.skel.h"

static struct state state;

/* The least, which is a hit without a timer tick. */
static long ticks_of(struct bpf_program *program)
{
	struct bpf_link *link = bpf_program__attach_uprobe(program, false, 0, "/proc/self/exe",
							   file_offset(probe_target));
	long least = LONG_MAX;

	if (!link)
		ksft_exit_fail_msg("cannot attach: %s\n", strerror(errno));

	state_load(&state);
	for (int i = 0; i < 512; i++) {
		long ticks = -__builtin_ia32_rdtsc();

		probe_target();
		ticks += __builtin_ia32_rdtsc();
		least = ticks < least ? ticks : least;
	}
	bpf_link__destroy(link);
	return least;
}

int main(void)
{
	struct reader *skel = reader__open_and_load();
	long added;

	if (!skel)
		ksft_exit_fail_msg("cannot load: %s\n", strerror(errno));

	state_fill(&state, OWNER_TASK, 0, X_ALL);
	added = ticks_of(skel->progs.read_xmm0) - ticks_of(skel->progs.read_nothing);
	if (skel->bss->xmm0 != state.values.vector[0][0])
		ksft_exit_fail_msg("the program read %#llx\n", skel->bss->xmm0);
	printf("| bpf_read_user_xreg() of a live double | %ld |\n", added);
	return 0;
}
