/* SPDX-License-Identifier: GPL-2.0 */
/* Where the bytes of a value are in an x86-64 task. */
#ifndef __PERF_PROBE_X86_LOCATION_H
#define __PERF_PROBE_X86_LOCATION_H

#include "function.h"
#include "reason.h"
#include "route.h"

#define MAX_PIECES	32
#define WHOLE		(~0U)

struct piece {
	/* A PIECE_ADDRESS is a pointer that is stored nowhere. Only its target can be fetched. */
	enum { PIECE_NONE, PIECE_REGISTER, PIECE_MEMORY, PIECE_CONSTANT, PIECE_ADDRESS } kind;
	/* The bytes of the value that the piece has */
	u64 start, size;
	/* The register, or what the address counts from */
	struct route route;
	/* The offset of the address from that, or the constant */
	s64 number;
	/* 0, unless the piece or its address is in the caller's frame: then 1 + the offset there */
	u64 slot;
	/* Why a PIECE_NONE has no place */
	enum probe_reason reason;
};

struct location {
	struct piece piece[MAX_PIECES];
	unsigned int nr;
	/* It is from a location list, and so was made for this very address. */
	bool exact;
};

#define location__for_each_piece(location, each) \
	for (typeof(&(location)->piece[0]) each = (location)->piece; \
	     each < (location)->piece + (location)->nr; each++)

/* These always fill in @location. If there is no place, it has one piece of PIECE_NONE. */
void location__none(struct location *location, enum probe_reason reason);
void location__memory(struct location *location, struct route base, s64 offset);
/* What DWARF says of @variable at @address. */
void location__of_variable(struct location *location, Dwarf_Die *variable,
			   struct probe_function *function, u64 address);
/* At the start of a function, drop the pieces that DWARF gives for its body. */
void location__drop_unstored(struct location *location, Dwarf_Die *variable,
			     const struct probe_function *function, u64 address);

/* Is the operand in memory of @insn within the frame of @function itself? */
bool probe_function__is_own_frame(const struct probe_function *function,
				  const struct x86_insn *insn);
/* Does the code load the caller's @slot, numbered as in struct piece, and use it as an address? */
bool probe_function__follows_slot(const struct probe_function *function, u64 slot);

/* The piece with the byte at @offset, or NULL. */
const struct piece *location__piece_at(const struct location *location, u64 offset);
void piece__set_register(struct piece *piece, unsigned int dwarf_nr);
/* Make @piece a PIECE_NONE. */
void piece__drop(struct piece *piece, enum probe_reason reason);

#endif /* __PERF_PROBE_X86_LOCATION_H */
