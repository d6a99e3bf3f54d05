/* SPDX-License-Identifier: GPL-2.0 */
/* Where the bytes of a value are in an x86-64 task, by DWARF or by the psABI. */
#ifndef __PERF_PROBE_X86_PLACE_H
#define __PERF_PROBE_X86_PLACE_H

#include <stdbool.h>
#include <elfutils/libdw.h>
#include <linux/types.h>

struct probe_finder;

#define FETCH_LEN	96
#define MAX_PIECES	16

struct piece {
	enum { PIECE_NONE, PIECE_REGISTER, PIECE_MEMORY, PIECE_CONSTANT } kind;
	/* The bytes of the value that it has */
	u64 start, size;
	/* As a fetch argument: the register, or what the address counts from */
	char base[FETCH_LEN];
	/* The offset from that, or the constant */
	s64 number;
	/* struct pt_regs does not hold the register. */
	bool extended;
	/* Why there is none */
	const char *reason;
};

struct place {
	struct piece piece[MAX_PIECES];
	unsigned int nr;
	/* One operation of DWARF says it all, and perf has always understood that. */
	bool plain;
};

/* Each of these gives a place, be it one piece of PIECE_NONE. */
void place__none(struct place *place, const char *reason);
void place__memory(struct place *place, const char *base, s64 offset);
void place__of_variable(struct place *place, Dwarf_Die *variable, struct probe_finder *pf);
/* Return false, and leave @place alone, unless the psABI tells where it is on entry. */
bool place__of_parameter(struct place *place, Dwarf_Die *function, const char *name);
void place__of_result(struct place *place, Dwarf_Die *function);

void piece__set_register(struct piece *piece, unsigned int dwarf_nr);

#endif /* __PERF_PROBE_X86_PLACE_H */
