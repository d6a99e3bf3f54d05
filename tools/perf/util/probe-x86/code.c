// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "../intel-pt-decoder/intel-pt-insn-decoder.h"
#include "../map.h"
#include "../namespaces.h"
#include "../probe-event.h"
#include "../symbol.h"
#include "code.h"

void probe_code__open(struct perf_probe_event *pev)
{
	struct probe_code *code = pev->uprobes && pev->target ? zalloc(sizeof(*code)) : NULL;
	bool demangle = symbol_conf.demangle;
	struct nscookie cookie;
	GElf_Ehdr header;
	GElf_Shdr text;
	int fd;

	pev->x86 = code;
	if (!code)
		return;

	nsinfo__mountns_enter(pev->nsi, &cookie);
	fd = open(pev->target, O_RDONLY);
	nsinfo__mountns_exit(&cookie);
	if (fd >= 0) {
		elf_image__open(&code->image, fd);
		close(fd);
	}

	if (gelf_getehdr(code->image.elf, &header) && header.e_machine == EM_X86_64 &&
	    header.e_ident[EI_CLASS] == ELFCLASS64 &&
	    elf_section_by_name(code->image.elf, &header, &text, ".text", NULL))
		code->map = get_target_map(pev->target, pev->nsi, true);
	if (!code->map)
		return probe_code__close(pev);

	/* Demangling would hide that a function is C++, or a clone. */
	symbol_conf.demangle = false;
	map__load(code->map);
	symbol_conf.demangle = demangle;

	code->cfi = dwarf_getcfi_elf(code->image.elf);
	code->text = text.sh_addr;
	code->text_size = text.sh_size;
	code->text_bias = text.sh_addr - text.sh_offset;
}

void probe_code__close(struct perf_probe_event *pev)
{
	struct probe_code *code = pev->x86;

	if (!code)
		return;

	map__put(code->map);
	dwarf_cfi_end(code->cfi);
	elf_image__close(&code->image);
	zfree(&pev->x86);
}

bool probe_code__function(struct probe_code *code, u64 address, struct code_function *function)
{
	struct symbol *sym = map__find_symbol(code->map, address - code->text_bias);

	*function = (struct code_function) { .name = "" };
	if (!sym)
		return elf_image__function(&code->image, address, &function->start, &function->end);

	function->start = sym->start + code->text_bias;
	function->end = sym->end + code->text_bias;
	function->name = sym->name;
	function->is_global = symbol__binding(sym) != STB_LOCAL;
	return true;
}

bool probe_code__decode(struct probe_code *code, struct code_insn *insn)
{
	const u8 *bytes = elf_image__at(&code->image, insn->next, INTEL_PT_INSN_BUF_SZ);
	struct intel_pt_insn decoded;

	if (!bytes || intel_pt_get_insn(bytes, INTEL_PT_INSN_BUF_SZ, /*x86_64=*/1, &decoded))
		return false;

	*insn = (struct code_insn) {
		insn->next, insn->next + decoded.length, bytes, INSN_OTHER,
		.is_conditional = decoded.branch == INTEL_PT_BR_CONDITIONAL,
	};
	if (decoded.op == INTEL_PT_OP_CALL)
		insn->kind = INSN_CALL;
	else if (decoded.op == INTEL_PT_OP_RET)
		insn->kind = INSN_RETURN;
	else if (decoded.op == INTEL_PT_OP_JMP || insn->is_conditional)
		insn->kind = INSN_JUMP;
	if (insn->kind != INSN_OTHER && decoded.branch != INTEL_PT_BR_INDIRECT)
		insn->target = insn->next + decoded.rel;
	return true;
}

u64 code_insn__rip_operand(const struct code_insn *insn)
{
	return insn->next + (s32)get_unaligned_le32(insn->bytes + (insn->next - insn->address) - 4);
}

u64 code_insn__lea_target(const struct code_insn *insn)
{
	return (insn->bytes[0] & 0xfb) == 0x48 && insn->bytes[1] == 0x8d &&
	       (insn->bytes[2] & 0xc7) == 5 ? code_insn__rip_operand(insn) : 0;
}

bool probe_code__is_loop_head(struct probe_code *code, u64 entry, u64 address)
{
	struct code_function function;
	struct code_insn insn;

	if (!probe_code__function(code, entry, &function))
		return false;

	probe_code__for_each_insn(code, insn, address, function.end) {
		if (insn.kind == INSN_JUMP && insn.target == address)
			return true;
	}
	return false;
}

Elf_Data *probe_code__section(struct probe_code *code, unsigned int type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(code->image.elf, section))) {
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	}
	return NULL;
}

static const char *name_of(struct probe_code *code, const GElf_Shdr *table, const GElf_Sym *symbol)
{
	return elf_strptr(code->image.elf, table->sh_link, symbol->st_name) ?: "";
}

bool probe_code__global(struct probe_code *code, const char *name, GElf_Sym *symbol)
{
	static const unsigned int types[] = { SHT_DYNSYM, SHT_SYMTAB };
	GElf_Shdr table;

	for (size_t type = 0; type < ARRAY_SIZE(types); type++) {
		Elf_Data *symbols = probe_code__section(code, types[type], &table);

		for (int i = 0; gelf_getsym(symbols, i, symbol); i++) {
			if (GELF_ST_BIND(symbol->st_info) != STB_LOCAL &&
			    !strcmp(name_of(code, &table, symbol), name))
				return true;
		}
	}
	return false;
}

bool probe_code__relocation(struct probe_code *code, struct code_relocation *wanted)
{
	GElf_Shdr header, table;
	Elf_Data *symbols = probe_code__section(code, SHT_DYNSYM, &table), *data;
	Elf_Scn *section = NULL;
	GElf_Sym symbol;
	GElf_Rela rela;

	while ((section = elf_nextscn(code->image.elf, section))) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
			continue;

		data = elf_getdata(section, NULL);
		for (int i = 0; gelf_getrela(data, i, &rela); i++) {
			struct code_relocation found = {
				.type = GELF_R_TYPE(rela.r_info), .entry = rela.r_offset,
			};

			if ((wanted->type && wanted->type != found.type) ||
			    (wanted->entry && wanted->entry != found.entry))
				continue;
			/* A static program has no table of them. */
			if (!gelf_getsym(symbols, GELF_R_SYM(rela.r_info), &symbol))
				symbol = (GElf_Sym) { .st_name = 0 };

			found.target = symbol.st_value + rela.r_addend;
			found.name = name_of(code, &table, &symbol);
			found.is_ifunc = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC;
			if ((!wanted->target || wanted->target == found.target) &&
			    (!wanted->name || !strcmp(wanted->name, found.name))) {
				*wanted = found;
				return true;
			}
		}
	}
	return false;
}

u64 probe_code__got_entry(struct probe_code *code, unsigned int type, u64 target)
{
	struct code_relocation relocation = { .type = type, .target = target };

	return target && probe_code__relocation(code, &relocation) ? relocation.entry : 0;
}
