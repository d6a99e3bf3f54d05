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
		.index	= index,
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

static struct jit_line *row_at(const struct jit_code *code, u64 address)
{
	size_t low = 0, high = code->nr_lines;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (code->lines[middle].offset <= address - code->start)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &code->lines[low - 1] : NULL;
}

struct simd_line jit_code__own_line(const struct jit_code *code, u64 address)
{
	const struct jit_line *row = row_at(code, address);

	if (code->object)
		return simd_source__own_line(source_of(code->object), address);
	return row ? row->line : simd_line__of(NULL, 0);
}

/* The line at which @code starts, if that is not behind @line and @code has @line. Or else 0. */
static unsigned int start_before(const struct jit_code *code, struct simd_line line)
{
	if (!code->nr_lines || code->lines->line.file != line.file ||
	    code->lines->line.line > line.line)
		return 0;

	for (size_t i = 0; i < code->nr_lines; i++) {
		if (simd_line__equal(code->lines[i].line, line))
			return code->lines->line.line;
	}
	return 0;
}

/*
 * A jitdump has the lines of an inlined function, but not its name. A runtime compiles a function
 * on its own before it inlines it, so take the function with @line that starts closest before it.
 */
static const struct jit_code *find_owner(const struct jit_code *code, struct simd_line line)
{
	unsigned int closest = start_before(code, line);
	const struct jit_code *owner = code;

	for (const struct jit_code *other = code->index->codes; other; other = other->next) {
		unsigned int start = start_before(other, line);

		if (start > closest || (start && start == closest && other->size < owner->size)) {
			closest = start;
			owner = other;
		}
	}
	return owner;
}

static int frames_in_table(const struct jit_code *code, u64 address, struct simd_frame *frames)
{
	struct jit_line *row = row_at(code, address);
	const char *name = jit_name__of(code->symbol, NULL);

	frames[0] = (struct simd_frame) { .function = name };
	if (!row || !row->line.file)
		return 1;

	if (!row->owner)
		row->owner = find_owner(code, row->line);
	frames[0].function = jit_name__of(row->owner->symbol, NULL);
	frames[0].line = row->line;
	if (frames[0].function == name)
		return 1;

	frames[1] = (struct simd_frame) { .function = name };
	return 2;
}

int jit_code__frames(const struct jit_code *code, u64 address,
		     struct simd_frame frames[SIMD_MAX_INLINED])
{
	int nr;

	if (!code->object)
		return frames_in_table(code, address, frames);

	nr = simd_source__frames(source_of(code->object), address, frames, /*with_names=*/true);
	for (int i = 0; i < nr - 1; i++)
		frames[i].function = jit_name__of_inlined(frames[i].function);
	frames[nr - 1].function = jit_name__of(code->symbol, frames[nr - 1].function);
	return nr;
}
