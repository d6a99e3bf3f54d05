// SPDX-License-Identifier: GPL-2.0
/*
 * Preload this to sample a program on this machine's own CPU, whatever its kernel. Each timer
 * signal's frame becomes a record in the file "samples", and "maps" gets the mappings.
 */
#include <cpuid.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define PAUSE	30000

enum { SSE = 1, YMM, OPMASK = 5, ZMM_HIGH, ZMM16 };

static unsigned int offsets[ZMM16 + 1] = { [SSE] = 160 };
static struct itimerspec pause_between = { .it_value.tv_nsec = PAUSE };
static gregset_t last;
static timer_t timer;
static int samples;

static void copy_part(void *to, const char *xsave, int part, int nr, int size)
{
	if (xsave[512] >> part & 1)
		memcpy(to, xsave + offsets[part] + nr * size, size);
}

static void on_timer(int signal, siginfo_t *info, void *context)
{
	const mcontext_t *regs = &((ucontext_t *)context)->uc_mcontext;
	const char *xsave = (const void *)regs->fpregs;
	struct {
		uint32_t type;
		uint16_t misc, size;
		uint64_t ip;
		uint32_t pid, tid;
		uint64_t abi, mxcsr, counts[4], vectors[32][8], masks[8];
	} record = {
		9, 2, sizeof(record), regs->gregs[REG_RIP], 7, 7, 6, regs->fpregs->mxcsr,
		{ 32, 8, 8, 1 }
	};

	/* On a slow machine the return from here can take the whole pause. That is no sample. */
	if (!memcmp(last, regs->gregs, sizeof(last))) {
		pause_between.it_value.tv_nsec += PAUSE;
		timer_settime(timer, 0, &pause_between, NULL);
		return;
	}
	memcpy(last, regs->gregs, sizeof(last));
	pause_between.it_value.tv_nsec = PAUSE;

	for (int nr = 0; nr < 16; nr++) {
		copy_part(record.vectors[nr], xsave, SSE, nr, 16);
		copy_part(record.vectors[nr] + 2, xsave, YMM, nr, 16);
		copy_part(record.vectors[nr] + 4, xsave, ZMM_HIGH, nr, 32);
		copy_part(record.vectors[16 + nr], xsave, ZMM16, nr, 64);
	}
	copy_part(record.masks, xsave, OPMASK, 0, sizeof(record.masks));
	if (write(samples, &record, sizeof(record)) == sizeof(record))
		timer_settime(timer, 0, &pause_between, NULL);
}

static __attribute__((__constructor__)) void start(void)
{
	struct sigaction action = { .sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART };
	unsigned int unused;

	for (int part = YMM; part <= ZMM16; part++)
		__cpuid_count(0xd, part, unused, offsets[part], unused, unused);
	samples = creat("samples", 0600);
	sigaction(SIGALRM, &action, NULL);
	timer_create(CLOCK_MONOTONIC, NULL, &timer);
	timer_settime(timer, 0, &pause_between, NULL);
}

static __attribute__((__destructor__)) void stop(void)
{
	int from = open("/proc/self/maps", O_RDONLY), to = creat("maps", 0600);
	char text[4096];
	ssize_t size;

	timer_delete(timer);
	while ((size = read(from, text, sizeof(text))) > 0 && write(to, text, size) == size)
		;
}
