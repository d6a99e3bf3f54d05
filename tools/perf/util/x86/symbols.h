/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols of an image, with their names as the linker has them. */
#ifndef __PERF_X86_SYMBOLS_H
#define __PERF_X86_SYMBOLS_H

#include "image.h"

struct x86_symbol {
	u64 address, size;
	const char *name;
	/* STT_* and STB_* */
	u8 type, binding;
	bool is_defined;
	/* It is in .dynsym, where a name has an entry for each of its versions. */
	bool is_dynamic;
};

/* All symbols, in the order of their addresses. They are valid until x86_image__find_dwarf(). */
const struct x86_symbol *x86_image__symbols(struct x86_image *image);

#define x86_image__for_each_symbol(image, symbol)			\
	for (const struct x86_symbol *symbol = x86_image__symbols(image);	\
	     symbol->name; symbol++)

static inline bool x86_symbol__is_code(const struct x86_symbol *symbol)
{
	return symbol->is_defined && (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC ||
				      symbol->type == STT_NOTYPE);
}

/*
 * The symbol that contains @address. Failing that, the last one before @address if it has
 * no size, and so may contain it. Otherwise NULL.
 */
const struct x86_symbol *x86_image__symbol_at(struct x86_image *image, u64 address);
/* The first symbol that starts behind @address, or NULL. */
const struct x86_symbol *x86_image__symbol_after(struct x86_image *image, u64 address);
/* The symbol @name, unless it is local. It may be undefined. */
const struct x86_symbol *x86_image__global(struct x86_image *image, const char *name);

#endif /* __PERF_X86_SYMBOLS_H */
