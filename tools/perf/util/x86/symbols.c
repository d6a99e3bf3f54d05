// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "symbols.h"

/* How many labels without a size, and aliases, a function may have within it */
#define MAX_INNER_LABELS	64

/* In an object that was not linked, such as a JIT's, a symbol counts from its section. */
static u64 address_of(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr section;
	GElf_Ehdr header;

	if (gelf_getehdr(elf, &header) && header.e_type == ET_REL &&
	    gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section))
		return section.sh_addr + symbol->st_value;
	return symbol->st_value;
}

static void add_symbols(struct x86_table *table, Elf *elf, unsigned int type)
{
	GElf_Shdr header;
	Elf_Data *data = x86_elf__section_data(elf, type, &header);
	struct x86_symbol *rows;
	GElf_Sym symbol;

	if (!data)
		return;

	/* The table ends with a row that has no name. */
	rows = reallocarray(table->rows, table->nr + data->d_size / sizeof(Elf32_Sym) + 1,
			    sizeof(*rows));
	if (!rows)
		return;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (!name || !*name || symbol.st_shndx == SHN_ABS)
			continue;

		rows[table->nr++] = (struct x86_symbol) {
			.address    = address_of(elf, &symbol),
			.size	    = symbol.st_size,
			.name	    = name,
			.type	    = GELF_ST_TYPE(symbol.st_info),
			.binding    = GELF_ST_BIND(symbol.st_info),
			.is_defined = symbol.st_shndx != SHN_UNDEF,
			.is_dynamic = type == SHT_DYNSYM,
		};
	}
	rows[table->nr].name = NULL;
	table->rows = rows;
}

/*
 * Of several names for one address, the best has the highest rank. It sorts last, where a
 * backward search finds it first.
 */
static int rank(const struct x86_symbol *symbol)
{
	return 8 * !!symbol->size + 4 * (*symbol->name != '_') +
	       2 * (symbol->binding != STB_LOCAL) + (symbol->binding == STB_GLOBAL);
}

static int by_address(const void *a, const void *b)
{
	const struct x86_symbol *left = a, *right = b;

	if (left->address != right->address)
		return left->address < right->address ? -1 : 1;
	if (rank(left) != rank(right))
		return rank(left) - rank(right);
	return strcmp(right->name, left->name);
}

const struct x86_symbol *x86_image__symbols(struct x86_image *image)
{
	static const struct x86_symbol none;
	struct x86_table *table = &image->symbols;

	if (!table->is_filled) {
		table->is_filled = true;
		table->nr = 0;
		zfree(&table->rows);
		add_symbols(table, image->elf, SHT_SYMTAB);
		if (!table->nr && image->dwarf)
			add_symbols(table, dwarf_getelf(image->dwarf), SHT_SYMTAB);
		add_symbols(table, image->elf, SHT_DYNSYM);
		if (table->nr)
			qsort(table->rows, table->nr, sizeof(none), by_address);
	}
	return table->rows ?: &none;
}

/* The number of symbols that start at @address or before it */
static size_t count_up_to(struct x86_image *image, u64 address)
{
	const struct x86_symbol *symbols = x86_image__symbols(image);
	size_t low = 0, high = image->symbols.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct x86_symbol *x86_image__symbol_at(struct x86_image *image, u64 address)
{
	const struct x86_symbol *symbols = x86_image__symbols(image), *label = NULL;
	size_t nr = count_up_to(image, address);

	for (int i = 0; nr && i < MAX_INNER_LABELS; i++) {
		const struct x86_symbol *symbol = &symbols[--nr];

		if (!symbol->is_defined || symbol->type == STT_TLS)
			continue;
		if (address - symbol->address < symbol->size)
			return symbol;
		if (symbol->size)
			break;
		if (!label)
			label = symbol;
	}
	return label;
}

const struct x86_symbol *x86_image__symbol_after(struct x86_image *image, u64 address)
{
	const struct x86_symbol *symbol = x86_image__symbols(image) + count_up_to(image, address);

	return symbol->name ? symbol : NULL;
}

const struct x86_symbol *x86_image__global(struct x86_image *image, const char *name)
{
	x86_image__for_each_symbol(image, symbol) {
		if (symbol->binding != STB_LOCAL && !strcmp(symbol->name, name))
			return symbol;
	}
	return NULL;
}
