/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An x86 ELF file as the loader sees it. Each address is one that the file was
 * linked for, as objdump shows it.
 */
#ifndef __PERF_X86_IMAGE_H
#define __PERF_X86_IMAGE_H

#include <gelf.h>
#include <elfutils/libdwfl.h>

#include "insn.h"

#define X86_NOT_LOADED	(~0ULL)

/* The part of a loadable segment that the file has bytes for */
struct x86_segment {
	struct x86_code code;
	u64 offset;
	bool is_executable;
};

/* An array that is filled when it is first needed, and freed with its image */
struct x86_table {
	void *rows;
	size_t nr;
	bool is_filled;
};

/* The runtime that has generated some code */
enum x86_runtime { X86_NO_RUNTIME, X86_NUMBA, X86_JULIA, X86_HOTSPOT, X86_V8, X86_NR_RUNTIMES };

/* The name by which users know it, or NULL for none */
static inline const char *x86_runtime__name(enum x86_runtime runtime)
{
	static const char * const names[] = { NULL, "numba", "julia", "java", "node" };

	return names[runtime];
}

struct x86_image {
	Elf *elf;
	const u8 *bytes;
	size_t size;
	bool is_64_bit;
	/* The file does not show this, so its user sets it. */
	enum x86_runtime runtime;
	struct x86_segment *segments;
	size_t nr_segments;
	/* These belong to symbols.c, bounds.c and linkage.c. */
	struct x86_table symbols, frame_ranges, slots;
	/* The call frame information of .eh_frame, or NULL */
	Dwarf_CFI *cfi;
	/* Both are NULL until x86_image__find_dwarf() has been called. */
	Dwfl *dwfl;
	Dwarf *dwarf;
};

/*
 * Return false unless @fd is an x86 ELF file. The image is then empty, and can
 * still be used. The caller may close @fd afterwards.
 */
bool x86_image__open(struct x86_image *image, int fd);
/* The same for an object that a JIT has loaded. Its @bytes must stay, and may be changed. */
bool x86_image__open_memory(struct x86_image *image, void *bytes, size_t size);
void x86_image__close(struct x86_image *image);
/*
 * Load the file's DWARF, or that of its debug file, whose symbols then count too.
 * Give @debug_path if it is known. Otherwise the debug file is looked for by the
 * image's @path and build ID. Return NULL if there is no DWARF.
 */
Dwarf *x86_image__find_dwarf(struct x86_image *image, const char *path, const char *debug_path);
/* Release the mapped pages of the file, to save memory. The image stays valid. */
void x86_image__release_pages(const struct x86_image *image);

/* The segment around @address. Its size is 0 if there is none. */
const struct x86_code *x86_image__code(const struct x86_image *image, u64 address);
/* The @size bytes at @address, or NULL if the file lacks any of them. */
const u8 *x86_image__at(const struct x86_image *image, u64 address, u64 size);
/* These two convert between addresses and offsets in the file, or return X86_NOT_LOADED. */
u64 x86_image__offset(const struct x86_image *image, u64 address);
u64 x86_image__address(const struct x86_image *image, u64 offset);

bool x86_image__section(const struct x86_image *image, const char *name, GElf_Shdr *header);
bool x86_image__is_in_section(const struct x86_image *image, const char *name, u64 address);
/* The program header of that @type, such as PT_INTERP */
bool x86_image__header(const struct x86_image *image, unsigned int type, GElf_Phdr *header);
/* The name that a shared library gives itself, or "". */
const char *x86_image__soname(const struct x86_image *image);
/* The first section of @elf that has that @type, or NULL. */
Elf_Data *x86_elf__section_data(Elf *elf, unsigned int type, GElf_Shdr *header);

static inline bool x86_image__decode(const struct x86_image *image, u64 address,
				     struct x86_insn *insn)
{
	return x86_insn__decode(insn, x86_image__code(image, address), address);
}

#define x86_image__for_each_insn(image, insn, start, end) \
	x86_code__for_each_insn(x86_image__code(image, x86_insn__end(insn)), insn, start, end)

#endif /* __PERF_X86_IMAGE_H */
