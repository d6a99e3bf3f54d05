/* SPDX-License-Identifier: GPL-2.0 */
/* How the x86-64 psABI passes a value of some type, and the registers that are left for it. */
#ifndef __PERF_PROBE_X86_CLASSES_H
#define __PERF_PROBE_X86_CLASSES_H

#include "location.h"

/* Where two members share an eightbyte, the greater class wins. */
enum abi_class { CLASS_NONE, CLASS_SSE_UPPER, CLASS_SSE, CLASS_INTEGER };

struct classified {
	enum { IN_REGISTERS, IN_MEMORY, IN_X87, BY_ADDRESS, WIDE_VECTOR, PASSING_UNKNOWN } passing;
	enum abi_class eightbyte[2];
	u64 size;
	unsigned int align;
	/*
	 * C++ may pass it by its address instead. That depends on a "requires" clause of a
	 * constructor or the destructor, which DWARF does not show.
	 */
	bool may_be_by_address;
	/*
	 * An eightbyte without integers has bytes that no member covers. DWARF leaves out an
	 * unnamed bit-field, which could be there and make GCC take a general register.
	 */
	bool has_hole;
};

#define CLASSIFIED_BY_ADDRESS \
	((struct classified) { BY_ADDRESS, { CLASS_INTEGER }, .size = 8, .align = 8 })

/* Classify the type of @die, which is a parameter of @function or @function itself. */
struct classified classify(Dwarf_Die *die, const struct probe_function *function);

/* The registers that are left, and the bytes of the stack that are taken */
struct slots {
	const u8 *general;
	unsigned int nr_general, next_sse, nr_sse;
	u64 stack;
};

#define SLOTS(list, sse) ((struct slots) { list, ARRAY_SIZE(list), X86_XMM0, sse, 0 })

/* Add a piece to @location, for the bytes from @start on. Return false if no register is left. */
bool slots__take_register(struct slots *left, struct location *location, bool sse, u64 start,
			  u64 size);
/* Make @location the registers of @value. A value gets all its registers or none. */
bool slots__take_eightbytes(struct slots *left, struct location *location,
			    const struct classified *value);
void slots__take_stack(struct slots *left, struct location *location, u64 size, unsigned int align);

#endif /* __PERF_PROBE_X86_CLASSES_H */
