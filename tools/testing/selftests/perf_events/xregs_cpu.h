/* SPDX-License-Identifier: GPL-2.0 */
/* Known values in the CPU's extended registers. */
#ifndef XREGS_CPU_H
#define XREGS_CPU_H

#include <stdbool.h>
#include <linux/types.h>

#define BIT(n)		(1ULL << (n))
#define LOW_BITS(n)	(BIT(n) - 1)

/* XSAVE components */
#define X_SSE		BIT(1)
#define X_YMM		BIT(2)
#define X_OPMASK	BIT(5)
#define X_ZMM_HIGH	BIT(6)
#define X_ZMM16		BIT(7)
#define X_APX		BIT(19)
#define X_ALL		(X_SSE | X_YMM | X_OPMASK | X_ZMM_HIGH | X_ZMM16 | X_APX)

/* What CPUID and XCR0 say that this task has. */
extern struct cpu {
	__u32		enabled;	/* the components that the kernel enables */
	__u32		usable;		/* those of them that exist in this mode */
	unsigned int	vectors, qwords;
	bool		xsave, tells_use, intel, kernel64, shadow_stack;
} cpu;

struct values {
	__u64	vector[32][8];
	__u64	opmask[8];
	__u64	egpr[16];
	__u64	mxcsr;
};

/* Values, and the XSAVE image that loads them. */
struct state {
	__u8		image[4096] __attribute__((__aligned__(64)));
	struct values	values;
};

/*
 * Each word tells its owner, round, register and lane, and MXCSR differs with the
 * first two. Other components are unused.
 */
void state_fill(struct state *state, unsigned int owner, unsigned int round, __u32 components);
unsigned int word_owner(__u64 word);
unsigned int word_round(__u64 word);

/*
 * These files are compiled to use general registers alone. So a loaded state
 * lasts until the next call into the C library: use raw_syscall() meanwhile.
 */
void state_load(const struct state *state);
bool state_is_loaded(const struct state *state);
void state_clear(void);

/* The first use of AMX grows a task's buffer, and moves R16-R31 in it. */
bool permit_tiles(void);
void load_tiles(void);

static inline bool use_tiles(void)
{
	if (!permit_tiles())
		return false;

	load_tiles();
	return true;
}

static inline __attribute__((__always_inline__)) long raw_syscall(long nr, long a, long b, long c)
{
#ifdef __x86_64__
	register long d asm("r10") = 0;

	asm volatile("syscall" : "+a" (nr) : "D" (a), "S" (b), "d" (c), "r" (d)
		     : "rcx", "r11", "memory");
#else
	asm volatile("int $0x80" : "+a" (nr) : "b" (a), "c" (b), "d" (c), "S" (0) : "memory");
#endif
	return nr;
}

/* A function that has turned the shadow stack on must not return before turning it off. */
#define shadow_stack_on()	raw_syscall(SYS_arch_prctl, 0x5001, 1, 0)
#define shadow_stack_off()	raw_syscall(SYS_arch_prctl, 0x5002, 1, 0)

static inline __attribute__((__always_inline__)) unsigned long read_ssp(void)
{
	unsigned long ssp = 0;

#ifdef __x86_64__
	asm volatile("rdsspq %0" : "+r" (ssp));
#endif
	return ssp;
}

#endif /* XREGS_CPU_H */
