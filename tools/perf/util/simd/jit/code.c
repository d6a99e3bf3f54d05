// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/sizes.h>

#include "code.h"
#include "names.h"

#define PAGE_BITS	12
#define MAX_CODE_SIZE	SZ_64M

/* One entry in the list of a page. The list starts with the code that was added last. */
struct link {
	struct link *next;
	struct jit_code *code;
};

static void add_to_page(struct jit_index *index, u64 page, struct jit_code *code)
{
	struct link **first = simd_table__get(&index->pages, page, sizeof(*first));
	struct link *link = first ? malloc(sizeof(*link)) : NULL;

	if (link) {
		*link = (struct link) { *first, code };
		*first = link;
	}
}

struct jit_code *jit_index__add(struct jit_index *index, const char *symbol, u64 start,
				const u8 *bytes, u64 size, u64 time)
{
	struct jit_code *code = NULL;

	if (size && size <= MAX_CODE_SIZE)
		code = malloc(sizeof(*code) + size);
	if (!code)
		return NULL;

	*code = (struct jit_code) {
		.next	= index->codes,
		.start	= start,
		.size	= size,
		.time	= time,
		.symbol = simd_text__intern(symbol),
		.bytes	= memcpy(code + 1, bytes, size),
	};
	index->codes = code;
	for (u64 page = start >> PAGE_BITS; page <= (start + size - 1) >> PAGE_BITS; page++)
		add_to_page(index, page, code);
	return code;
}

/*
 * A runtime uses an address again for other code, so take the last code from before @time.
 * If there is none, the code has run before its runtime told of it, so take the first.
 */
struct jit_code *jit_index__find(const struct jit_index *index, u64 address, u64 time)
{
	struct link **first = simd_table__find(&index->pages, address >> PAGE_BITS);
	struct jit_code *found = NULL;

	for (struct link *link = first ? *first : NULL; link; link = link->next) {
		if (address - link->code->start >= link->code->size)
			continue;

		found = link->code;
		if (found->time <= time)
			break;
	}
	return found;
}

void jit_index__exit(struct jit_index *index)
{
	simd_table__for_each(&index->pages, entry) {
		for (struct link *link = *(struct link **)entry->pvalue, *next; link; link = next) {
			next = link->next;
			free(link);
		}
	}
	simd_table__exit(&index->pages);

	while (index->codes) {
		struct jit_code *code = index->codes;

		index->codes = code->next;
		free(code->lines);
		free(code->file);
		free(code);
	}
	while (index->objects) {
		struct jit_object *object = index->objects;

		index->objects = object->next;
		simd_source__exit(&object->source);
		x86_image__close(&object->image);
		free(object);
	}
}

/* Most objects never have a sample, so their DWARF is read only here. */
static struct simd_source *source_of(struct jit_object *object)
{
	object->source.dwarf = x86_image__find_dwarf(&object->image, "[JIT]", NULL);
	return &object->source;
}

static struct simd_line line_in_table(const struct jit_code *code, u64 address)
{
	size_t low = 0, high = code->nr_lines;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (code->lines[middle].offset <= address - code->start)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? code->lines[low - 1].line : simd_line__of(NULL, 0);
}

struct simd_line jit_code__own_line(const struct jit_code *code, u64 address)
{
	if (code->object)
		return simd_source__own_line(source_of(code->object), address);
	return line_in_table(code, address);
}

int jit_code__frames(const struct jit_code *code, u64 address,
		     struct simd_frame frames[SIMD_MAX_INLINED])
{
	int nr = 1;

	if (code->object)
		nr = simd_source__frames(source_of(code->object), address, frames,
					 /*with_names=*/true);
	else
		frames[0] = (struct simd_frame) { .line = line_in_table(code, address) };

	for (int i = 0; i < nr - 1; i++)
		frames[i].function = jit_name__of_inlined(frames[i].function);
	frames[nr - 1].function = jit_name__of(code->symbol, frames[nr - 1].function);
	return nr;
}
