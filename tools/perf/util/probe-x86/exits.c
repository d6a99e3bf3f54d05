// SPDX-License-Identifier: GPL-2.0
/* How a function can be left other than by its return instructions: by an exception, or a jump. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../string2.h"
#include "../symbol.h"
#include "exits.h"

#define MAX_CALLEES	256

/* These functions of the C library unwind the stack, or call the program back. */
static const char * const libc_throwers[] = {
	"__cxa_*", "*qsort*", "bsearch*", "*_once*", "pthread_exit", "thrd_exit",
	"pthread_testcancel", "?search", "?find", "twalk*", "*ftw*", "scandir*", "dl_iterate_phdr",
	NULL
};

static bool has_exceptions(struct probe_code *code)
{
	static const char * const signs[] = {
		"__cxa_throw", "__gxx_personality_v0", "rust_eh_personality", "_Z*", NULL
	};
	static const unsigned int tables[] = { SHT_DYNSYM, SHT_SYMTAB };
	GElf_Shdr header;
	GElf_Sym symbol;

	for (size_t table = 0; table < ARRAY_SIZE(tables); table++) {
		Elf_Data *symbols = probe_code__section(code, tables[table], &header);

		for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
			const char *name = elf_strptr(code->image.elf, header.sh_link,
						      symbol.st_name) ?: "";

			/* _ZGV is a vector variant of a C function. */
			if ((strglobmatch_any(name, signs) && !strstarts(name, "_ZGV")) ||
			    (symbol.st_shndx == SHN_UNDEF &&
			     !strcmp(name, "_Unwind_RaiseException")))
				return true;
		}
	}
	return false;
}

enum exception_source probe_code__exception_source(struct probe_code *code, const char *path)
{
	GElf_Shdr section;
	GElf_Ehdr header;

	if (has_exceptions(code))
		return THROWN_ANYWHERE;
	if (strglobmatch(basename(path), "libc[.-]*"))
		return THROWN_BY_LIBC_CALLBACKS;
	if (gelf_getehdr(code->image.elf, &header) && header.e_type == ET_DYN &&
	    !elf_section_by_name(code->image.elf, &header, &section, ".interp", NULL))
		return THROWN_BY_CALLBACKS;
	return THROWN_NOWHERE;
}

/* A switch ends with "movslq (table,index,4), %reg; add table, %reg; jmp *%reg". */
static bool is_switch(struct probe_code *code, u64 start, const struct code_insn *jump)
{
	const u8 *end = jump->bytes + (jump->next - jump->address);
	bool loaded = false, added = false;
	struct code_insn insn;

	probe_code__for_each_insn(code, insn, start, jump->address) {
		const u8 *at = insn.bytes;

		if (insn.kind != INSN_OTHER)
			loaded = false;
		else if ((at[0] & 0xf8) == 0x48 && at[1] == 0x63 && (at[2] & 0xc7) == 4)
			loaded = at[3] >> 6 == 2;
		added |= (at[0] & 0xf8) == 0x48 && at[1] == 1 && at[2] >= 0xc0;
		added &= loaded;
	}
	return added && end[-2] == 0xff && (end[-1] & 0xf8) == 0xe0;
}

bool probe_code__has_frame(struct probe_code *code, u64 address)
{
	Dwarf_Frame *frame;
	Dwarf_Op *cfa;
	bool framed;
	size_t nr;

	if (dwarf_cfi_addrframe(code->cfi, address, &frame))
		return false;

	framed = !dwarf_frame_cfa(frame, &cfa, &nr) &&
		 (nr != 1 || cfa->number != DWARF_SP || cfa->number2 != 8);
	free(frame);
	return framed;
}

bool probe_code__may_be_tail_call(struct probe_code *code, const struct code_function *function,
				  const struct code_insn *jump)
{
	return !probe_code__has_frame(code, jump->address) &&
	       !is_switch(code, function->start, jump);
}

struct callees {
	enum exception_source source;
	u64 address[MAX_CALLEES];
	int nr;
};

static bool add_callee(struct callees *callees, u64 address)
{
	for (int i = 0; i < callees->nr; i++) {
		if (callees->address[i] == address)
			return true;
	}
	if (callees->nr == MAX_CALLEES)
		return false;
	callees->address[callees->nr++] = address;
	return true;
}

static bool is_in_text(struct probe_code *code, u64 address)
{
	return address - code->text < code->text_size;
}

static bool is_in_section(struct probe_code *code, u64 address, const char *name)
{
	GElf_Shdr section;
	GElf_Ehdr header;

	return gelf_getehdr(code->image.elf, &header) &&
	       elf_section_by_name(code->image.elf, &header, &section, name, NULL) &&
	       address - section.sh_addr < section.sh_size;
}

/* An IFUNC's resolver takes the address of each variant. */
static bool add_variants(struct probe_code *code, u64 resolver, struct callees *callees)
{
	struct code_function function;
	struct code_insn insn;
	bool any = false;

	if (!probe_code__function(code, resolver, &function))
		return false;

	probe_code__for_each_insn(code, insn, function.start, function.end) {
		if (!is_in_text(code, code_insn__lea_target(&insn)))
			continue;
		if (!add_callee(callees, code_insn__lea_target(&insn)))
			return false;
		any = true;
	}
	return any;
}

/* Of other libraries, only the C library is known, as perf has it too. */
static bool import_cannot_throw(struct probe_code *code, const char *name,
				enum exception_source source)
{
	void *address = dlsym(RTLD_DEFAULT, name);
	GElf_Sym symbol;
	Dl_info found;

	if (source == THROWN_BY_CALLBACKS)
		return !strglobmatch_any(name, libc_throwers);
	if (!address || !dladdr(address, &found))
		return false;
	/* A thread that is cancelled unwinds from most calls that can wait. */
	return strstr(found.dli_fname, "/libm.") ||
	       (strstr(found.dli_fname, "/libc.") && !strglobmatch_any(name, libc_throwers) &&
		!probe_code__global(code, "pthread_cancel", &symbol));
}

/* Follow "call *entry(%rip)" or such a jump, as in the PLT. Return false if it may throw. */
static bool follow_got(struct probe_code *code, const struct code_insn *insn,
		       struct callees *callees)
{
	const u8 *opcode = insn->bytes + (insn->next - insn->address) - 6;
	struct code_relocation got = { .entry = 0 };

	if (opcode < insn->bytes || opcode[0] != 0xff || (opcode[1] & 0xc7) != 5)
		return false;

	/* A pointer of the program's own may have a relocation too, but can change. */
	got.entry = code_insn__rip_operand(insn);
	if (!is_in_section(code, got.entry, ".got") && !is_in_section(code, got.entry, ".got.plt"))
		return false;
	if (!probe_code__relocation(code, &got))
		return false;
	if (got.type == R_X86_64_IRELATIVE || got.is_ifunc)
		return add_variants(code, got.target, callees);
	/* An undefined function has an address, that of its stub, if the program takes it. */
	return is_in_text(code, got.target) ? add_callee(callees, got.target) :
	       import_cannot_throw(code, got.name, callees->source);
}

/* The function at @address, or its stub in the PLT up to the first jump. */
static bool find_callee(struct probe_code *code, u64 address, struct code_function *function)
{
	struct code_insn insn;

	if (is_in_text(code, address))
		return probe_code__function(code, address, function);

	probe_code__for_each_insn(code, insn, address, address + 8) {
		*function = (struct code_function) { .start = address, .end = insn.next };
		if (insn.kind == INSN_JUMP)
			return true;
	}
	return false;
}

/* Follow the calls from @function on. What cannot be followed may throw. */
static bool reaches_unknown_code(struct probe_code *code, enum exception_source source,
				 struct code_function function)
{
	struct callees callees = { source, { function.start }, 1 };
	struct code_insn insn;

	for (int i = 0; i < callees.nr; i++) {
		if ((i || !is_in_text(code, function.start)) &&
		    !find_callee(code, callees.address[i], &function))
			return true;

		probe_code__for_each_insn(code, insn, function.start, function.end) {
			if (insn.kind == INSN_OTHER || insn.kind == INSN_RETURN ||
			    (insn.target >= function.start && insn.target < function.end))
				continue;
			/* A stub of the PLT jumps, too. */
			if (insn.kind == INSN_JUMP && !insn.target &&
			    is_in_text(code, function.start) &&
			    !probe_code__may_be_tail_call(code, &function, &insn))
				continue;
			if (!(insn.target ? add_callee(&callees, insn.target) :
					    follow_got(code, &insn, &callees)))
				return true;
		}
		if (insn.next < function.end)
			return true;
	}
	return false;
}

bool probe_code__may_throw(struct probe_code *code, enum exception_source source,
			   const struct code_function *function)
{
	/* glibc's own symbol for qsort_r() is __GI___qsort_r. */
	const char *name = function->name + strspn(function->name, "_GI");

	if (source == THROWN_BY_LIBC_CALLBACKS)
		return strglobmatch_any(name, libc_throwers);
	return source != THROWN_NOWHERE && reaches_unknown_code(code, source, *function);
}
