/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling of registers that struct pt_regs does not hold.
 *
 * The architecture writes the whole of a register block that has any of them,
 * because their values have to come from a single snapshot.
 */
#ifndef _LINUX_PERF_XREGS_H
#define _LINUX_PERF_XREGS_H

#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/types.h>

struct perf_event;
struct perf_event_attr;
struct perf_output_handle;
struct perf_sample_data;
struct perf_xregs_record;
struct pt_regs;

/* In perf_sample_data::sample_flags, and no bit of the ABI: its xregs.record is set. */
#define PERF_SAMPLE_XREGS_RECORD	BIT_ULL(63)

enum perf_regs_side {
	PERF_REGS_USER,
	PERF_REGS_INTR,
	PERF_REGS_SIDES
};

/**
 * struct perf_xregs_plan - What is decided once for an event
 * @state:	The state that each side needs, in the architecture's terms
 * @wanted:	The architecture writes this side's block
 * @kernel:	The event may see the kernel's own values
 * @recorded:	The PMU records the registers. Its driver says so, in event_init().
 */
struct perf_xregs_plan {
	u32	state[PERF_REGS_SIDES];
	bool	wanted[PERF_REGS_SIDES];
	bool	kernel;
	bool	recorded;
};

/**
 * struct perf_xregs_shape - What preparing a block tells its output
 * @source:		Where the values come from, in the architecture's terms
 * @vectors:		The mask of the vector registers in the block
 * @vector_qwords:	Their width
 */
struct perf_xregs_shape {
	u8	source;
	u8	vector_qwords;
	u32	vectors;
};

/**
 * struct perf_xregs_sample - The part of struct perf_sample_data, which fits into its padding
 * @shape:	The shape of the REGS_USER block and of the REGS_INTR block
 * @snapshot:	Lets the second block reuse the registers that the first one has saved
 * @record:	The registers that the PMU recorded
 */
struct perf_xregs_sample {
	struct perf_xregs_shape		shape[PERF_REGS_SIDES];
	unsigned long			snapshot;
	const struct perf_xregs_record	*record;
};

#ifdef CONFIG_HAVE_PERF_XREGS

/* For a PMU that leaves the capture to the functions below. */
#define PERF_PMU_CAP_XREGS	(PERF_PMU_CAP_EXTENDED_REGS | PERF_PMU_CAP_SIMD_REGS)

int perf_xregs_validate(const struct perf_event_attr *attr, enum perf_regs_side side);
int perf_xregs_init(struct perf_event *event);
void perf_xregs_destroy(struct perf_event *event);

/*
 * These two run in any context, NMI included. They are not paired: a prepared
 * sample may be dropped or written several times, and samples nest.
 */
unsigned int perf_xregs_prepare(struct perf_event *event, struct perf_sample_data *data,
				enum perf_regs_side side, struct pt_regs *regs);
void perf_xregs_output(struct perf_output_handle *handle, struct perf_event *event,
		       struct perf_sample_data *data, enum perf_regs_side side);

#else /* !CONFIG_HAVE_PERF_XREGS */

#define PERF_PMU_CAP_XREGS	0

static inline int perf_xregs_validate(const struct perf_event_attr *attr,
				      enum perf_regs_side side)
{
	return -EINVAL;
}

static inline int perf_xregs_init(struct perf_event *event)
{
	return 0;
}

static inline void perf_xregs_destroy(struct perf_event *event) { }

static inline unsigned int perf_xregs_prepare(struct perf_event *event,
					      struct perf_sample_data *data,
					      enum perf_regs_side side, struct pt_regs *regs)
{
	return 0;
}

static inline void perf_xregs_output(struct perf_output_handle *handle, struct perf_event *event,
				     struct perf_sample_data *data, enum perf_regs_side side) { }

#endif /* CONFIG_HAVE_PERF_XREGS */
#endif /* _LINUX_PERF_XREGS_H */
