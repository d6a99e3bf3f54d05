// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "bounds.h"
#include "linkage.h"

#define LARGE_FILE	(8 << 20)

/* A stub of the PLT is a jump, which may have an ENDBR64 before it. */
#define MAX_STUB_PREFIX	5

/* .dynsym, and the tables that give each of its imports a version and a library */
struct dynamic_symbols {
	Elf *elf;
	Elf_Data *symbols, *versions, *needs;
	GElf_Shdr symbols_header, needs_header;
};

static const char *library_of(const struct dynamic_symbols *dynamic, int symbol)
{
	GElf_Versym version;
	GElf_Vernaux entry;
	GElf_Verneed need;

	if (!gelf_getversym(dynamic->versions, symbol, &version))
		return NULL;

	for (size_t at = 0; gelf_getverneed(dynamic->needs, at, &need); at += need.vn_next) {
		size_t entry_at = at + need.vn_aux;

		for (int i = 0; i < need.vn_cnt; i++, entry_at += entry.vna_next) {
			if (!gelf_getvernaux(dynamic->needs, entry_at, &entry))
				break;
			if (entry.vna_other == version)
				return elf_strptr(dynamic->elf, dynamic->needs_header.sh_link,
						  need.vn_file);
		}
		if (!need.vn_next || need.vn_next > dynamic->needs->d_size)
			break;
	}
	return NULL;
}

static struct x86_slot slot_of(const struct dynamic_symbols *dynamic, const GElf_Rela *rela)
{
	int type = GELF_R_TYPE(rela->r_info), index = GELF_R_SYM(rela->r_info);
	struct x86_slot slot = {
		.address    = rela->r_offset,
		.name	    = "",
		.library    = library_of(dynamic, index) ?: "",
		.target	    = rela->r_addend,
		.is_ifunc   = type == R_X86_64_IRELATIVE,
		.is_for_plt = type != R_X86_64_GLOB_DAT,
	};
	GElf_Sym symbol;

	/* A static program has no .dynsym. */
	if (!index || !gelf_getsym(dynamic->symbols, index, &symbol))
		return slot;

	slot.name = elf_strptr(dynamic->elf, dynamic->symbols_header.sh_link, symbol.st_name) ?: "";
	if (symbol.st_shndx != SHN_UNDEF) {
		slot.target += symbol.st_value;
		slot.is_ifunc = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC;
	}
	return slot;
}

/* Get the next section of relocations that the loader applies, or NULL. */
static Elf_Data *next_relocations(Elf *elf, Elf_Scn **section)
{
	GElf_Shdr header;

	while ((*section = elf_nextscn(elf, *section))) {
		if (gelf_getshdr(*section, &header) && header.sh_type == SHT_RELA &&
		    (header.sh_flags & SHF_ALLOC))
			return elf_getdata(*section, NULL);
	}
	return NULL;
}

static bool fills_slot(const GElf_Rela *rela)
{
	int type = GELF_R_TYPE(rela->r_info);

	return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
	       type == R_X86_64_IRELATIVE;
}

/* The number of R_X86_64_RELATIVE relocations that start @section (DT_RELACOUNT), or 0 */
static int nr_relative(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	Elf_Data *dynamic = x86_elf__section_data(elf, SHT_DYNAMIC, &header);
	u64 address = 0, count = 0;
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(dynamic, i, &entry); i++) {
		if (entry.d_tag == DT_RELA)
			address = entry.d_un.d_ptr;
		else if (entry.d_tag == DT_RELACOUNT)
			count = entry.d_un.d_val;
	}
	return gelf_getshdr(section, &header) && header.sh_addr == address && count <= INT_MAX ?
		       count :
		       0;
}

/* Return the number of slots, and fill in @slots unless it is NULL. */
static size_t read_slots(Elf *elf, struct x86_slot *slots)
{
	struct dynamic_symbols dynamic = { .elf = elf };
	Elf_Scn *section = NULL;
	GElf_Shdr unused;
	GElf_Rela rela;
	Elf_Data *data;
	size_t nr = 0;

	dynamic.symbols = x86_elf__section_data(elf, SHT_DYNSYM, &dynamic.symbols_header);
	dynamic.needs = x86_elf__section_data(elf, SHT_GNU_verneed, &dynamic.needs_header);
	dynamic.versions = x86_elf__section_data(elf, SHT_GNU_versym, &unused);

	while ((data = next_relocations(elf, &section))) {
		for (int i = nr_relative(elf, section); gelf_getrela(data, i, &rela); i++) {
			if (!fills_slot(&rela))
				continue;
			if (slots)
				slots[nr] = slot_of(&dynamic, &rela);
			nr++;
		}
	}
	return nr;
}

static int by_address(const void *a, const void *b)
{
	const struct x86_slot *left = a, *right = b;

	return (left->address > right->address) - (left->address < right->address);
}

const struct x86_slot *x86_image__slots(struct x86_image *image)
{
	static const struct x86_slot none;
	struct x86_table *table = &image->slots;

	if (!table->is_filled) {
		table->is_filled = true;
		/* The table ends with a row that has no name. */
		table->rows = calloc(read_slots(image->elf, NULL) + 1, sizeof(none));
		if (table->rows) {
			table->nr = read_slots(image->elf, table->rows);
			qsort(table->rows, table->nr, sizeof(none), by_address);
		}
	}
	return table->rows ?: &none;
}

/* The slot of an instruction such as "jmp *slot(%rip)" */
static const struct x86_slot *operand_slot(struct x86_image *image, const struct x86_insn *insn)
{
	struct x86_slot key = { .address = x86_insn__relative_address(insn) };
	const struct x86_slot *slots;

	if (!key.address)
		return NULL;

	slots = x86_image__slots(image);
	return bsearch(&key, slots, image->slots.nr, sizeof(key), by_address);
}

const struct x86_slot *x86_image__stub_slot(struct x86_image *image, u64 address)
{
	struct x86_insn insn;

	x86_image__for_each_insn(image, &insn, address, address + MAX_STUB_PREFIX) {
		if (insn.flow == X86_FLOW_JUMP)
			return operand_slot(image, &insn);
		if (insn.flow != X86_FLOW_NEXT || insn.writes)
			break;
	}
	return NULL;
}

const struct x86_slot *x86_image__called_slot(struct x86_image *image, const struct x86_insn *insn)
{
	return insn->target ? x86_image__stub_slot(image, insn->target) : operand_slot(image, insn);
}

const char *x86_image__callee_name(struct x86_image *image, const struct x86_insn *insn)
{
	const struct x86_slot *slot = x86_image__called_slot(image, insn);
	u64 target = slot ? slot->target : insn->target;
	struct x86_function callee;

	if (slot && *slot->name)
		return slot->name;
	if (target && x86_image__function(image, target, &callee) && callee.start == target)
		return callee.name;
	return "";
}

const char *x86_image__runtime_callee(struct x86_image *image, const struct x86_insn *insn)
{
	const struct x86_slot *slot = x86_image__called_slot(image, insn);
	GElf_Shdr header;

	if (slot && *slot->name)
		return slot->name;

	/*
	 * A large stripped file is not the C library, and it would take long to sort its exports.
	 */
	if (image->size > LARGE_FILE && !x86_elf__section_data(image->elf, SHT_SYMTAB, &header))
		return "";
	return x86_image__callee_name(image, insn);
}

bool x86_image__has_pointer_to(struct x86_image *image, u64 address)
{
	Elf_Scn *section = NULL;
	GElf_Rela rela;
	Elf_Data *data;

	while ((data = next_relocations(image->elf, &section))) {
		for (int i = 0; gelf_getrela(data, i, &rela); i++) {
			if (GELF_R_TYPE(rela.r_info) == R_X86_64_RELATIVE &&
			    (u64)rela.r_addend == address)
				return true;
		}
	}
	return false;
}

/* The address that @insn puts into a register, or 0. The code need not be PIC. */
static u64 loaded_address(struct x86_image *image, const struct x86_insn *insn)
{
	const struct x86_slot *slot;

	if (insn->op == X86_OP_LEA)
		return x86_insn__relative_address(insn);
	if (insn->op != X86_OP_MOVE && insn->op != X86_OP_MOVE_IF)
		return 0;
	if (insn->operands[1].kind == X86_IMMEDIATE) {
		GElf_Ehdr header;

		if (gelf_getehdr(image->elf, &header) && header.e_type == ET_EXEC)
			return insn->immediate;
		return 0;
	}

	slot = operand_slot(image, insn);
	return slot ? slot->target : 0;
}

int x86_image__variants(struct x86_image *image, u64 resolver, u64 *variants, int max)
{
	struct x86_function whole, variant;
	struct x86_insn insn;
	int nr = 0;

	if (!x86_image__function(image, resolver, &whole))
		return 0;

	/* A resolver takes the address of each variant. */
	x86_image__for_each_insn(image, &insn, whole.start, whole.end) {
		u64 address = loaded_address(image, &insn);
		int i = 0;

		if (!address || !x86_image__function(image, address, &variant) ||
		    variant.start != address)
			continue;

		while (i < nr && variants[i] != address)
			i++;
		if (i == nr && nr < max)
			variants[nr++] = address;
	}
	return nr;
}
