/* SPDX-License-Identifier: GPL-2.0 */
/* Asking for extended registers, and reading and judging the samples. */
#ifndef XREGS_RING_H
#define XREGS_RING_H

#include <stddef.h>
#include <asm/perf_regs.h>
#include <linux/perf_event.h>

#include "xregs_cpu.h"

#define BOTH_SIDES	(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR)
#define SSP_BIT		BIT(PERF_REG_X86_SSP)
#define MXCSR_BIT	BIT(PERF_REG_X86_MXCSR)

enum side { USER, INTR, NR_SIDES };

/* One side's masks. */
struct masks {
	__u64	regs, vectors;
	__u32	preds;
};

struct block {
	struct masks	masks;
	__u64		abi;
	const __u64	*regs, *data;
	__u64		nr_vectors, vector_qwords, nr_pred, pred_qwords;
};

struct sample {
	__u64		ip, branches, stack_size;
	__u32		tid;
	__u16		size;
	struct block	side[NR_SIDES];
};

struct ring {
	int				fd;
	struct perf_event_attr		attr;
	struct perf_event_mmap_page	*page;
	size_t				size;
	__u64				position;
	bool				overwrite;
	__u64				record[8192];
};

enum verdict { RIGHT, NOT_CAPTURED, ABSENT, WRONG, NR_VERDICTS };

struct tally {
	unsigned long	samples;
	unsigned long	side[NR_SIDES][NR_VERDICTS];
};

/*
 * An attr for IP and TID. ask() adds a side, and ask_all() both with all that
 * @components have, and with MXCSR unless the event is precise.
 */
struct perf_event_attr new_attr(void);
void ask(struct perf_event_attr *attr, enum side side, unsigned int qwords, struct masks masks);
void ask_all(struct perf_event_attr *attr, __u32 components);
struct masks masks_of(const struct perf_event_attr *attr, enum side side);

/* Return a file descriptor or -errno. */
int event_open(const struct perf_event_attr *attr, int pid, int on_cpu);

/* These three fail the test on an error, or on a record that is not exactly its size. */
struct ring *ring_map(int fd, const struct perf_event_attr *attr, size_t pages, bool overwrite);
struct ring *ring_open(const struct perf_event_attr *attr, int pid, int on_cpu, size_t pages);
bool ring_next(struct ring *ring, struct sample *sample);
void ring_close(struct ring *ring);
/* The count and, with PERF_FORMAT_LOST, the number of samples lost. */
__u64 ring_count(struct ring *ring, __u64 *lost);

/* These two leave the extended registers alone. */
void ring_enable(struct ring *ring);
void ring_disable(struct ring *ring);

__u64 block_reg(const struct block *block, unsigned int bit);
/* Compare every requested lane, also those that the block leaves out. */
enum verdict judge(const struct ring *ring, const struct block *block, const struct values *want);
void show(const struct sample *sample, enum side side);
/* Judge all the samples that are waiting. */
struct tally ring_judge(struct ring *ring, const struct values *want);

#endif /* XREGS_RING_H */
