// SPDX-License-Identifier: GPL-2.0
/*
 * A library's functions by the names that people know.
 *
 * The symbol of an IFUNC is its resolver, which runs once and returns one of
 * several variants. Of a name's versions, programs are linked to the default
 * one, and the others tend to be wrappers of the same code. So a probe on each
 * variant of the default version sees each call once.
 */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <elfutils/libdw.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "namespaces.h"
#include "probe-event.h"
#include "probe-export.h"

#define VERSION_HIDDEN	0x8000
#define MAX_VARIANTS	16

/* A function that a call to an exported name can end up in. */
struct export_variant {
	u64 address, file_offset;
};

static Elf_Scn *section_of_type(Elf *elf, unsigned int type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)) &&
	       !(gelf_getshdr(section, header) && header->sh_type == type))
		;
	return section;
}

/* Return how many versions @name has, and give the default one. */
static int find_symbol(Elf *elf, const char *name, GElf_Sym *found)
{
	GElf_Shdr header;
	Elf_Data *versions = elf_getdata(section_of_type(elf, SHT_GNU_versym, &header), NULL);
	Elf_Data *symbols = elf_getdata(section_of_type(elf, SHT_DYNSYM, &header), NULL);
	GElf_Versym version = 0;
	GElf_Sym symbol;
	int count = 0;

	for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		if (symbol.st_shndx == SHN_UNDEF ||
		    strcmp(elf_strptr(elf, header.sh_link, symbol.st_name) ?: "", name))
			continue;

		gelf_getversym(versions, i, &version);
		if (!count++ || !(version & VERSION_HIDDEN))
			*found = symbol;
	}
	return count;
}

static bool locate_code(Elf *elf, u64 address, u64 size, struct export_variant *variant)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		u64 offset = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    offset < segment.p_filesz && size <= segment.p_filesz - offset) {
			*variant = (struct export_variant) { address, segment.p_offset + offset };
			return true;
		}
	}
	return false;
}

/* The unwind tables know where functions start, also in a stripped file. */
static bool starts_function(Dwarf_CFI *cfi, u64 address)
{
	Dwarf_Addr start = 0;
	Dwarf_Frame *frame;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return false;

	dwarf_frame_info(frame, &start, NULL, NULL);
	free(frame);
	return start == address;
}

/* A resolver takes the address of each variant, with lea offset(%rip), %register. */
static int scan_resolver(Elf *elf, const GElf_Sym *resolver, struct export_variant *variants)
{
	Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
	struct export_variant at, target;
	Elf_Data *data = NULL;
	int count = 0, known;

	if (locate_code(elf, resolver->st_value, resolver->st_size, &at))
		data = elf_getdata_rawchunk(elf, at.file_offset, resolver->st_size, ELF_T_BYTE);

	for (size_t i = 0; data && i + 7 <= data->d_size && count < MAX_VARIANTS; i++) {
		const u8 *code = (const u8 *)data->d_buf + i;
		s32 offset;

		memcpy(&offset, code + 3, sizeof(offset));
		if ((code[0] & 0xfb) != 0x48 || code[1] != 0x8d || (code[2] & 0xc7) != 5 ||
		    !locate_code(elf, at.address + i + 7 + offset, 1, &target) ||
		    !starts_function(cfi, target.address))
			continue;

		for (known = 0; known < count && variants[known].address != target.address;)
			known++;
		variants[known] = target;
		count += known == count;
	}
	dwarf_cfi_end(cfi);
	return count;
}

static int find_variants(const char *path, const char *name, struct export_variant *variants)
{
	int fd = open(path, O_RDONLY), count = 0;
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	GElf_Sym symbol = { .st_info = 0 };
	int versions = elf ? find_symbol(elf, name, &symbol) : 0;
	GElf_Ehdr header;

	if (versions && GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC) {
		if (gelf_getehdr(elf, &header) && header.e_machine == EM_X86_64) {
			/*
			 * With one, the others come from elsewhere, as
			 * gettimeofday() from the vDSO.
			 */
			count = scan_resolver(elf, &symbol, variants);
			if (count < 2) {
				pr_err("%s is an IFUNC whose variants are not all in this file, or cannot be told from its resolver; probe one by its own name.\n",
				       name);
				count = -ENOENT;
			}
		}
	} else if (versions > 1 && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
		count = locate_code(elf, symbol.st_value, 1, variants);
	}

	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return count;
}

static int place_probe(struct probe_trace_event *tev, struct perf_probe_event *pev, u64 file_offset)
{
	tev->uprobes = true;
	tev->point = (struct probe_trace_point) {
		.realname = strdup(pev->point.function),
		.symbol	  = strdup(pev->point.function),
		.module	  = strdup(pev->target),
		.address  = file_offset,
		.retprobe = pev->point.retprobe,
	};
	tev->args = calloc(pev->nargs + 1, sizeof(*tev->args));
	if (!tev->point.realname || !tev->point.symbol || !tev->point.module || !tev->args)
		return -ENOMEM;

	for (int i = 0; i < pev->nargs; i++) {
		if (copy_to_probe_trace_arg(&tev->args[tev->nargs++], &pev->args[i]))
			return -ENOMEM;
	}
	return 0;
}

int find_exported_probes(struct perf_probe_event *pev, struct probe_trace_event **tevs)
{
	const struct perf_probe_point *point = &pev->point;
	struct export_variant variants[MAX_VARIANTS];
	struct nscookie cookie;
	int count, err = 0;

	if (!pev->uprobes || !pev->target || !point->function || point->file || point->line ||
	    point->lazy_line || point->offset)
		return 0;

	elf_version(EV_CURRENT);
	nsinfo__mountns_enter(pev->nsi, &cookie);
	count = find_variants(pev->target, point->function, variants);
	nsinfo__mountns_exit(&cookie);
	if (count <= 0)
		return count;

	*tevs = calloc(count, sizeof(**tevs));
	if (!*tevs)
		return -ENOMEM;

	for (int i = 0; i < count && !err; i++)
		err = place_probe(*tevs + i, pev, variants[i].file_offset);
	if (!err)
		return count;

	while (count--)
		clear_probe_trace_event(*tevs + count);
	zfree(tevs);
	return err;
}
