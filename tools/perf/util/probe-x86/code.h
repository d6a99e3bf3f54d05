/* SPDX-License-Identifier: GPL-2.0 */
/* The machine code, symbols and relocations of an x86-64 file that is to be probed. */
#ifndef __PERF_PROBE_X86_CODE_H
#define __PERF_PROBE_X86_CODE_H

#include <elfutils/libdw.h>

#include "../elf-image.h"

struct perf_probe_event;

/* DWARF's numbers of registers. R8 to R15 have their own. */
enum {
	DWARF_AX, DWARF_DX, DWARF_CX, DWARF_BX, DWARF_SI, DWARF_DI, DWARF_BP, DWARF_SP,
	DWARF_XMM0 = 17
};

/* From the number that an instruction has for a general register */
static inline unsigned int dwarf_nr_of_encoding(unsigned int nr)
{
	static const u8 first[] = {
		DWARF_AX, DWARF_CX, DWARF_DX, DWARF_BX, DWARF_SP, DWARF_BP, DWARF_SI, DWARF_DI
	};

	return nr < 8 ? first[nr] : nr;
}

/* All addresses are those that the file was linked for. */
struct probe_code {
	struct elf_image image;
	struct map *map;
	Dwarf_CFI *cfi;
	u64 text, text_size;
	/* What to subtract from an address in the text to get its offset in the file */
	u64 text_bias;
};

struct code_function {
	u64 start, end;
	/* Empty if the function has no symbol */
	const char *name;
	bool is_global;
};

struct code_insn {
	u64 address, next;
	const u8 *bytes;
	enum { INSN_OTHER, INSN_CALL, INSN_JUMP, INSN_RETURN } kind;
	/* Of a call or a jump, or 0 if it is indirect */
	u64 target;
	bool is_conditional;
};

/* Set pev->x86, if @pev is a probe in an x86-64 program or library. */
void probe_code__open(struct perf_probe_event *pev);
void probe_code__close(struct perf_probe_event *pev);

bool probe_code__function(struct probe_code *code, u64 address, struct code_function *function);
/* Decode the instruction at insn->next. */
bool probe_code__decode(struct probe_code *code, struct code_insn *insn);

/* The address in an instruction that ends with a distance from the IP. */
u64 code_insn__rip_operand(const struct code_insn *insn);
/* The same for "lea distance(%rip), %register". It is 0 for any other instruction. */
u64 code_insn__lea_target(const struct code_insn *insn);

/* If the loop ends with insn.next below @end, the code there does not decode. */
#define probe_code__for_each_insn(code, insn, start, end) \
	for ((insn).next = (start); (insn).next < (end) && probe_code__decode(code, &(insn));)

/* Does the function that starts at @entry have a jump from @address or beyond to @address? */
bool probe_code__is_loop_head(struct probe_code *code, u64 entry, u64 address);

Elf_Data *probe_code__section(struct probe_code *code, unsigned int type, GElf_Shdr *header);
/* Find the symbol @name, unless it is local. It may be undefined. */
bool probe_code__global(struct probe_code *code, const char *name, GElf_Sym *symbol);

/* An entry of the GOT, which the loader may point at another file's copy of what it names. */
struct code_relocation {
	unsigned int type;
	u64 entry, target;
	const char *name;
	bool is_ifunc;
};

/* Fill in @wanted from the first relocation that has those of its members that are not 0. */
bool probe_code__relocation(struct probe_code *code, struct code_relocation *wanted);
/* The entry of that @type for what is at @target, or 0. */
u64 probe_code__got_entry(struct probe_code *code, unsigned int type, u64 target);

#endif /* __PERF_PROBE_X86_CODE_H */
