/* SPDX-License-Identifier: GPL-2.0 */
/* From a function's registers to those of its caller, by the call frame information. */
#ifndef __PERF_X86_UNWIND_H
#define __PERF_X86_UNWIND_H

#include "image.h"

/* The general registers and the IP */
struct x86_regs {
	u64 values[X86_IP + 1];
	/* A bit for each of the values that is known */
	u32 known;
};

/* Access to a task's stack. A sample has only the top of it, so @read may fail. */
struct x86_stack {
	bool (*read)(struct x86_stack *stack, u64 address, u64 *word);
};

/* The rules for the code at @address, or NULL. The caller frees them. */
Dwarf_Frame *x86_image__frame(const struct x86_image *image, u64 address);
/* Get the frame's CFA as a register plus an offset. Return false if it has another form. */
bool x86_frame__cfa(Dwarf_Frame *frame, enum x86_reg *reg, s64 *offset);
/* Is the return address known not to be at the top of the stack, at @address? */
bool x86_image__has_own_frame(const struct x86_image *image, u64 address);

/*
 * Turn @regs into the caller's. Return false if the caller is not known. Its IP is an
 * address within the call, or that of the instruction which a signal has interrupted.
 */
bool x86_frame__unwind(Dwarf_Frame *frame, struct x86_regs *regs, struct x86_stack *stack);

#endif /* __PERF_X86_UNWIND_H */
