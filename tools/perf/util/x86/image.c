// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <sys/mman.h>

#include "image.h"

static void add_segment(struct x86_image *image, u64 address, u64 offset, u64 size,
			bool is_executable)
{
	if (offset >= image->size)
		return;

	image->segments[image->nr_segments++] = (struct x86_segment) {
		.code = {
			.bytes	   = image->bytes + offset,
			.address   = address,
			.size	   = min(size, image->size - offset),
			.is_64_bit = image->is_64_bit,
		},
		.offset	       = offset,
		.is_executable = is_executable,
	};
}

static bool list_segments(struct x86_image *image)
{
	GElf_Phdr header;
	size_t nr;

	if (elf_getphdrnum(image->elf, &nr))
		return false;
	image->segments = calloc(nr + 1, sizeof(*image->segments));
	if (!image->segments)
		return false;

	for (size_t i = 0; i < nr && gelf_getphdr(image->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD)
			add_segment(image, header.p_vaddr, header.p_offset, header.p_filesz,
				    header.p_flags & PF_X);
	}
	return true;
}

/* A JIT's object has no segments, but each of its sections has an address. */
static bool list_sections(struct x86_image *image)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t nr;

	if (elf_getshdrnum(image->elf, &nr))
		return false;
	image->segments = calloc(nr + 1, sizeof(*image->segments));
	if (!image->segments)
		return false;

	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_addr && header.sh_type != SHT_NOBITS)
			add_segment(image, header.sh_addr, header.sh_offset, header.sh_size,
				    header.sh_flags & SHF_EXECINSTR);
	}
	return true;
}

static bool open_elf(struct x86_image *image, Elf *elf, bool (*list)(struct x86_image *image))
{
	GElf_Ehdr header;

	*image = (struct x86_image) { .elf = elf };
	if (gelf_getehdr(elf, &header) &&
	    (header.e_machine == EM_X86_64 || header.e_machine == EM_386)) {
		image->is_64_bit = header.e_machine == EM_X86_64;
		image->bytes = (const u8 *)elf_rawfile(elf, &image->size);
	}
	if (!image->bytes || !list(image)) {
		x86_image__close(image);
		return false;
	}

	image->cfi = dwarf_getcfi_elf(elf);
	return true;
}

bool x86_image__open(struct x86_image *image, int fd)
{
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	elf_cntl(elf, ELF_C_FDREAD);
	return open_elf(image, elf, list_segments);
}

bool x86_image__open_memory(struct x86_image *image, void *bytes, size_t size)
{
	elf_version(EV_CURRENT);
	return open_elf(image, elf_memory(bytes, size), list_sections);
}

void x86_image__close(struct x86_image *image)
{
	dwfl_end(image->dwfl);
	dwarf_cfi_end(image->cfi);
	elf_end(image->elf);
	free(image->segments);
	free(image->symbols.rows);
	free(image->frame_ranges.rows);
	free(image->slots.rows);
	*image = (struct x86_image) { .elf = NULL };
}

struct dwarf_search {
	struct x86_image *image;
	const char *debug_path;
};

/* libdwfl gets the image that is open already, as the path may lead to another file by now. */
static int share_elf(Dwfl_Module *module __maybe_unused, void **data, const char *path,
		     Dwarf_Addr base __maybe_unused, char **file_name, Elf **elf)
{
	const struct dwarf_search *search = *data;

	*file_name = strdup(path);
	*elf = elf_begin(-1, ELF_C_READ_MMAP, search->image->elf);
	return -1;
}

static int open_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word crc, char **debug_path)
{
	struct dwarf_search *search = *data;
	const char *given = search->debug_path;

	/* A second call asks for the file that dwz has moved common parts to. */
	search->debug_path = NULL;
	if (!given)
		return dwfl_standard_find_debuginfo(module, data, name, base, path, link, crc,
						    debug_path);

	*debug_path = strdup(given);
	return open(given, O_RDONLY | O_CLOEXEC);
}

/* libdwfl relocates an object's DWARF, and asks only about the sections that have no address. */
static int no_address(Dwfl_Module *module __maybe_unused, void **data __maybe_unused,
		      const char *name __maybe_unused, Dwarf_Addr base __maybe_unused,
		      const char *section __maybe_unused, GElf_Word index __maybe_unused,
		      const GElf_Shdr *header __maybe_unused, Dwarf_Addr *address)
{
	*address = 0;
	return 0;
}

Dwarf *x86_image__find_dwarf(struct x86_image *image, const char *path, const char *debug_path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf	 = share_elf,
		.find_debuginfo	 = open_debug_file,
		.section_address = no_address,
	};
	struct dwarf_search search = { image, debug_path };
	Dwfl_Module *module;
	Dwarf_Addr bias;
	void **data;

	if (image->dwfl || !image->elf)
		return image->dwarf;

	image->dwfl = dwfl_begin(&callbacks);
	module = image->dwfl ? dwfl_report_module(image->dwfl, path, 0, ~0ULL) : NULL;
	if (!module)
		return NULL;

	dwfl_report_end(image->dwfl, NULL, NULL);
	dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = &search;
	image->dwarf = dwfl_module_getdwarf(module, &bias);
	*data = NULL;

	/* The table of symbols is filled anew, with those of the debug file. */
	if (image->dwarf && dwarf_getelf(image->dwarf) != image->elf)
		image->symbols.is_filled = false;
	return image->dwarf;
}

void x86_image__release_pages(const struct x86_image *image)
{
	madvise((void *)image->bytes, image->size, MADV_DONTNEED);
}

const struct x86_code *x86_image__code(const struct x86_image *image, u64 address)
{
	static const struct x86_code none;

	for (size_t i = 0; i < image->nr_segments; i++) {
		const struct x86_code *code = &image->segments[i].code;

		if (address - code->address < code->size)
			return code;
	}
	return &none;
}

const u8 *x86_image__at(const struct x86_image *image, u64 address, u64 size)
{
	const struct x86_code *code = x86_image__code(image, address);
	u64 offset = address - code->address;

	return code->size && size <= code->size - offset ? code->bytes + offset : NULL;
}

u64 x86_image__offset(const struct x86_image *image, u64 address)
{
	const u8 *byte = x86_image__at(image, address, 1);

	return byte ? (u64)(byte - image->bytes) : X86_NOT_LOADED;
}

u64 x86_image__address(const struct x86_image *image, u64 offset)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const struct x86_segment *segment = &image->segments[i];

		if (offset - segment->offset < segment->code.size)
			return segment->code.address + offset - segment->offset;
	}
	return X86_NOT_LOADED;
}

bool x86_image__section(const struct x86_image *image, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(image->elf, &names))
		return false;

	while ((section = elf_nextscn(image->elf, section))) {
		if (gelf_getshdr(section, header) &&
		    !strcmp(elf_strptr(image->elf, names, header->sh_name) ?: "", name))
			return true;
	}
	return false;
}

bool x86_image__is_in_section(const struct x86_image *image, const char *name, u64 address)
{
	GElf_Shdr header;

	return x86_image__section(image, name, &header) &&
	       address - header.sh_addr < header.sh_size;
}

bool x86_image__header(const struct x86_image *image, unsigned int type, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(image->elf, i, header); i++) {
		if (header->p_type == type)
			return true;
	}
	return false;
}

Elf_Data *x86_elf__section_data(Elf *elf, unsigned int type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	}
	return NULL;
}

const char *x86_image__soname(const struct x86_image *image)
{
	GElf_Shdr header;
	Elf_Data *entries = x86_elf__section_data(image->elf, SHT_DYNAMIC, &header);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
		if (entry.d_tag == DT_SONAME)
			return elf_strptr(image->elf, header.sh_link, entry.d_un.d_val) ?: "";
	}
	return "";
}
