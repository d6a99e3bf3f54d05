/* SPDX-License-Identifier: GPL-2.0 */
/* Where the bytes of a value are in an x86-64 task. */
#ifndef __PERF_PROBE_X86_LOCATION_H
#define __PERF_PROBE_X86_LOCATION_H

#include "function.h"
#include "reason.h"

#define FETCH_LEN	96
#define MAX_PIECES	32
#define WHOLE		(~0U)

struct piece {
	/* Of a PIECE_ADDRESS, only what it points to can be fetched. */
	enum { PIECE_NONE, PIECE_REGISTER, PIECE_MEMORY, PIECE_CONSTANT, PIECE_ADDRESS } kind;
	/* The bytes of the value that it has */
	u64 start, size;
	/*
	 * As a fetch argument: the register, or what the address counts from. That
	 * is empty for an address in the probed file.
	 */
	char base[FETCH_LEN];
	/* The offset from the base, or the constant */
	s64 number;
	/* Of the register in @base, if it has one */
	unsigned int dwarf_nr;
	/* If it or its address is in the caller's frame: one more than the offset there */
	u64 slot;
	/* struct pt_regs does not hold the register. */
	bool extended;
	/* Why there is none */
	enum probe_reason reason;
};

struct location {
	struct piece piece[MAX_PIECES];
	unsigned int nr;
	/* It is from a location list, and so was made for this very address. */
	bool exact;
};

/* Each of these gives a location, be it one piece of PIECE_NONE. */
void location__none(struct location *location, enum probe_reason reason);
void location__memory(struct location *location, const char *base, s64 offset);
/* What DWARF says of @variable at @address. */
void location__of_variable(struct location *location, Dwarf_Die *variable,
			   struct probe_function *function, u64 address);
/* At the start of a function, drop the pieces that DWARF gives for its body. */
void location__drop_unstored(struct location *location, Dwarf_Die *variable,
			     const struct probe_function *function, u64 address);

/* Is the memory at @offset from that register in the frame of @function, at @address? */
bool probe_function__is_own_frame(struct probe_function *function, u64 address,
				  unsigned int dwarf_nr, s64 offset);

/* The piece with the byte at @offset, or NULL. */
const struct piece *location__piece_at(const struct location *location, u64 offset);
/* Is it in one of these @registers, by DWARF's numbers, or is its address? */
bool piece__is_in(const struct piece *piece, u64 registers);
void piece__set_register(struct piece *piece, unsigned int dwarf_nr);
/* The fetch argument for the memory at @offset in @piece. */
bool piece__format_memory(const struct piece *piece, u64 offset, char text[FETCH_LEN]);

#endif /* __PERF_PROBE_X86_LOCATION_H */
