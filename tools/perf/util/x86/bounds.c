// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "bounds.h"
#include "symbols.h"

/* In a function without a size, a jump that goes further than this is taken for a tail call. */
#define MAX_INNER_JUMP	4096

struct range {
	u64 start, end;
};

/* The address that the 32-bit number at @field gives, counted from @base. */
static u64 relative(u64 base, const u8 *field)
{
	return base + (s32)get_unaligned_le32(field);
}

/*
 * An FDE, which describes one function, begins with four 32-bit words: its own length,
 * a link to its CIE, and the function's start and size. A CIE has 0 for that link.
 */
static struct range fde_range(const u8 *fde, u64 address)
{
	u64 start;

	if (!fde || !get_unaligned_le32(fde + 4))
		return (struct range) { 0, 0 };

	start = relative(address + 8, fde + 8);
	return (struct range) { start, start + get_unaligned_le32(fde + 12) };
}

static int by_start(const void *a, const void *b)
{
	const struct range *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

static int compare_address(const void *key, const void *element)
{
	const struct range *range = element;
	u64 address = *(const u64 *)key;

	return address < range->start ? -1 : address >= range->end;
}

static void list_ranges(struct x86_image *image)
{
	struct x86_table *table = &image->frame_ranges;
	struct range *ranges;
	const u8 *entries;
	GElf_Shdr section;

	table->is_filled = true;
	if (!x86_image__section(image, ".eh_frame", &section))
		return;
	entries = x86_image__at(image, section.sh_addr, section.sh_size);
	ranges = entries ? calloc(section.sh_size / 16, sizeof(*ranges)) : NULL;
	if (!ranges)
		return;

	for (u64 at = 0, length; at + 16 <= section.sh_size; at += 4 + length) {
		length = get_unaligned_le32(entries + at);
		if (length >= 12)
			ranges[table->nr++] = fde_range(entries + at, section.sh_addr + at);
	}
	qsort(ranges, table->nr, sizeof(*ranges), by_start);
	table->rows = ranges;
}

/* A static program has .eh_frame without its sorted table, so sort the entries here. */
static bool search_entries(struct x86_image *image, u64 address, struct range *range)
{
	const struct x86_table *table = &image->frame_ranges;
	const struct range *found = NULL;

	if (!table->is_filled)
		list_ranges(image);
	if (table->nr)
		found = bsearch(&address, table->rows, table->nr, sizeof(*found), compare_address);
	if (found)
		*range = *found;
	return found;
}

/*
 * .eh_frame_hdr, at @base, is a 12-byte header and a sorted table with the start and the
 * FDE of each function. libdw searches that table too, but does not tell where an FDE ends.
 */
static bool search_table(const struct x86_image *image, u64 base, u64 address, struct range *range)
{
	/* Version 1, and the encodings that all x86 linkers use */
	static const u8 usual[] = { 0x01, 0x1b, 0x03, 0x3b };
	const u8 *header = x86_image__at(image, base, 12), *table;
	u64 low = 0, high, fde;

	if (!header || memcmp(header, usual, sizeof(usual)))
		return false;

	high = get_unaligned_le32(header + 8);
	table = x86_image__at(image, base + 12, 8 * high);
	if (!table || !high)
		return false;

	while (high - low > 1) {
		u64 middle = (low + high) / 2;

		if (relative(base, table + 8 * middle) <= address)
			low = middle;
		else
			high = middle;
	}

	/* An FDE with another encoding is noticed, as its start then differs from the table's. */
	fde = relative(base, table + 8 * low + 4);
	*range = fde_range(x86_image__at(image, fde, 16), fde);
	return range->start == relative(base, table + 8 * low) && !compare_address(&address, range);
}

bool x86_image__frame_bounds(struct x86_image *image, u64 address, struct x86_function *function)
{
	struct range range;
	GElf_Phdr table;
	bool found;

	if (x86_image__header(image, PT_GNU_EH_FRAME, &table))
		found = search_table(image, table.p_vaddr, address, &range);
	else
		found = search_entries(image, address, &range);
	if (found)
		*function = (struct x86_function) { range.start, range.end, "", false };
	return found;
}

/*
 * Assembly often gives its symbols no size. Such a function ends at the first return
 * or jump that none of its earlier jumps leads past, and at the next symbol at the latest.
 */
static u64 follow_to_end(struct x86_image *image, u64 start)
{
	const struct x86_symbol *next = x86_image__symbol_after(image, start);
	u64 limit = next ? next->address : ~0ULL, furthest = start;
	struct x86_insn insn;

	x86_image__for_each_insn(image, &insn, start, limit) {
		bool is_inner = insn.flow == X86_FLOW_BRANCH ||
				(insn.flow == X86_FLOW_JUMP &&
				 insn.target - insn.address < MAX_INNER_JUMP);

		if (is_inner && insn.target < limit)
			furthest = max(furthest, insn.target);
		if (insn.flow >= X86_FLOW_JUMP && furthest <= insn.address)
			break;
	}
	return x86_insn__end(&insn);
}

bool x86_image__function(struct x86_image *image, u64 address, struct x86_function *function)
{
	const struct x86_symbol *symbol = x86_image__symbol_at(image, address);

	if (!symbol || !x86_symbol__is_code(symbol))
		return x86_image__frame_bounds(image, address, function);

	if (symbol->size) {
		function->end = symbol->address + symbol->size;
	} else if (x86_image__frame_bounds(image, address, function)) {
		if (function->start != symbol->address)
			return true;
	} else {
		function->end = follow_to_end(image, symbol->address);
	}

	function->start = symbol->address;
	function->name = symbol->name;
	function->is_global = symbol->binding != STB_LOCAL;
	return address < function->end;
}
