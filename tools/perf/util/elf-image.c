// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "elf-image.h"
#include "symbol.h"

static void list_functions(struct elf_image *image);

bool elf_image__open(struct elf_image *image, int fd)
{
	elf_version(EV_CURRENT);
	*image = (struct elf_image) { .elf = elf_begin(fd, ELF_C_READ_MMAP, NULL) };
	if (elf_kind(image->elf) == ELF_K_ELF && !elf_cntl(image->elf, ELF_C_FDREAD))
		image->bytes = (const u8 *)elf_rawfile(image->elf, &image->size);
	if (image->bytes)
		list_functions(image);
	else
		elf_image__close(image);
	return image->bytes;
}

void elf_image__close(struct elf_image *image)
{
	elf_end(image->elf);
	free(image->functions);
	*image = (struct elf_image) { .elf = NULL };
}

#define for_each_segment(image, segment, type)				\
	for (int i = 0; gelf_getphdr((image)->elf, i, &(segment)); i++)	\
		if ((segment).p_type == (type))

const u8 *elf_image__at(const struct elf_image *image, u64 address, u64 size)
{
	u64 offset = elf_image__offset(image, address);

	return offset < image->size && size <= image->size - offset ? image->bytes + offset : NULL;
}

u64 elf_image__offset(const struct elf_image *image, u64 address)
{
	GElf_Phdr segment;

	for_each_segment(image, segment, PT_LOAD) {
		if (address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	}
	return ~0ULL;
}

u64 elf_image__address(const struct elf_image *image, u64 offset)
{
	GElf_Phdr segment;

	for_each_segment(image, segment, PT_LOAD) {
		if (offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	}
	return ~0ULL;
}

/* The address that the 32-bit number at @field gives, counted from @base. */
static u64 relative(u64 base, const u8 *field)
{
	return base + (s32)get_unaligned_le32(field);
}

/* An FDE has its length, a link to its CIE, and its function's start and size. */
static struct elf_range fde_range(const u8 *fde, u64 at)
{
	u64 start = fde && get_unaligned_le32(fde + 4) ? relative(at + 8, fde + 8) : 0;

	return (struct elf_range) { start, start ? start + get_unaligned_le32(fde + 12) : 0 };
}

static int by_start(const void *a, const void *b)
{
	const struct elf_range *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

static int has_address(const void *key, const void *element)
{
	const struct elf_range *range = element;
	u64 address = *(const u64 *)key;

	return address < range->start ? -1 : address >= range->end;
}

/* A static program has .eh_frame, but not its table. */
static void list_functions(struct elf_image *image)
{
	const u8 *entries = NULL;
	GElf_Phdr segment;
	GElf_Ehdr header;
	GElf_Shdr section;

	for_each_segment(image, segment, PT_GNU_EH_FRAME)
		return;
	if (gelf_getehdr(image->elf, &header) &&
	    elf_section_by_name(image->elf, &header, &section, ".eh_frame", NULL))
		entries = elf_image__at(image, section.sh_addr, section.sh_size);
	image->functions = entries ? calloc(section.sh_size / 16, sizeof(struct elf_range)) : NULL;
	if (!image->functions)
		return;

	for (u64 at = 0, length; at + 16 <= section.sh_size; at += 4 + length) {
		length = get_unaligned_le32(entries + at);
		if (length >= 12)
			image->functions[image->nr_functions++] =
				fde_range(entries + at, section.sh_addr + at);
	}
	qsort(image->functions, image->nr_functions, sizeof(struct elf_range), by_start);
}

/*
 * .eh_frame_hdr is a 12-byte header and a sorted table, with the start and the FDE
 * of each function. libdw searches it too, but does not tell where an FDE ends.
 */
static bool search_table(const struct elf_image *image, u64 address, struct elf_range *range)
{
	/* Version 1, and the encodings that all x86 linkers use */
	static const u8 usual[] = { 0x01, 0x1b, 0x03, 0x3b };
	u64 base = ~0ULL, low = 0, high, fde;
	const u8 *header, *table;
	GElf_Phdr segment;

	for_each_segment(image, segment, PT_GNU_EH_FRAME)
		base = segment.p_vaddr;
	header = elf_image__at(image, base, 12);
	if (!header || memcmp(header, usual, sizeof(usual)))
		return false;

	high = get_unaligned_le32(header + 8);
	table = elf_image__at(image, base + 12, 8 * high);
	if (!table || !high)
		return false;

	while (high - low > 1) {
		u64 middle = (low + high) / 2;

		*(relative(base, table + 8 * middle) <= address ? &low : &high) = middle;
	}

	/* An FDE with another encoding does not repeat the table's start. */
	fde = relative(base, table + 8 * low + 4);
	*range = fde_range(elf_image__at(image, fde, 16), fde);
	return range->start == relative(base, table + 8 * low) && !has_address(&address, range);
}

bool elf_image__function(const struct elf_image *image, u64 address, u64 *start, u64 *end)
{
	struct elf_range range, *found = search_table(image, address, &range) ? &range : NULL;

	if (image->functions)
		found = bsearch(&address, image->functions, image->nr_functions, sizeof(range),
				has_address);
	if (found) {
		*start = found->start;
		*end = found->end;
	}
	return found;
}
