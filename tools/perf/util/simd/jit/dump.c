// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "../../jitdump.h"
#include "dump.h"
#include "names.h"

#define MAX_RECORD_SIZE		SZ_128M
/* V8 puts this into the header's reserved field. */
#define V8_MARK			0xdeadbeef
/* V8 adds this to the address of each line, to make up for a fault of an early perf. */
#define V8_LINE_BIAS		0x40
/* A line with this path is in the same file as the line before it. */
#define SAME_PATH		"\xff"

/* Read from the file and, behind its end, from what the runtime has yet to write. */
static bool read_at(const struct jit_dump *dump, u64 offset, void *to, size_t size)
{
	const struct jit_unwritten *unwritten = &dump->unwritten;
	size_t got = max_t(ssize_t, pread(dump->fd, to, size, offset), 0);

	if (got == size)
		return true;
	if (offset + got < unwritten->offset || offset + size > unwritten->offset + unwritten->size)
		return false;

	memcpy(to + got, unwritten->bytes + (offset + got - unwritten->offset), size - got);
	return true;
}

/*
 * V8 may free the path of a function's script before it writes it. The record then has as many
 * bytes of the freed memory, which starts with a pointer, and so has a zero in its first word.
 * Return the length of the path at @path, and replace such bytes with the script's path.
 */
static size_t mend_path(char *path, size_t room, const char *symbol)
{
	size_t length = strnlen(path, room), script_length;
	const char *script;

	script_length = jit_symbol__script(symbol, &script);
	if (length >= sizeof(u64) || !strncmp(path, SAME_PATH, room) || !script_length ||
	    script_length >= room || path[script_length])
		return length;

	memcpy(path, script, script_length);
	return script_length;
}

/* Give @code the lines of the waiting record, unless any of them makes no sense. */
static void add_lines(const struct jit_dump *dump, struct jit_code *code)
{
	char *at = (char *)dump->lines->entries;
	char *end = (char *)dump->lines + dump->lines->p.total_size;
	u64 base = code->start + (dump->is_of_v8 ? V8_LINE_BIAS : 0), nr = dump->lines->nr_entry;
	const char *last_path = NULL;
	struct debug_entry entry;

	if (nr <= (end - at) / sizeof(entry))
		code->lines = calloc(nr, sizeof(*code->lines));

	for (u64 i = 0; code->lines && i < nr; i++) {
		char *path = at + sizeof(entry);

		if (path >= end)
			return;

		memcpy(&entry, at, sizeof(entry));
		at = path + mend_path(path, end - path, code->symbol) + 1;
		if (at > end || entry.addr - base > code->size)
			return;

		if (strcmp(path, SAME_PATH))
			last_path = path;
		code->lines[i].offset = entry.addr - base;
		code->lines[i].line = simd_line__of(last_path, entry.lineno);
	}
	code->nr_lines = code->lines ? nr : 0;
}

static void add_code(struct jit_dump *dump, const struct jr_code_load *load,
		     struct jit_index *index)
{
	const char *symbol = (const char *)(load + 1);
	size_t room = load->p.total_size - sizeof(*load), length = strnlen(symbol, room);
	struct jit_code *code;

	if (length == room || load->code_size >= room - length)
		return;

	code = jit_index__add(index, symbol, load->code_addr, (const u8 *)symbol + length + 1,
			      load->code_size, load->p.timestamp);
	if (code && dump->lines && dump->lines->code_addr == code->start) {
		add_lines(dump, code);
		zfree(&dump->lines);
	}
}

/* Return false until the whole record is there. */
static bool read_record(struct jit_dump *dump, struct jit_index *index)
{
	union jr_entry *record = NULL;
	struct jr_prefix prefix;

	if (read_at(dump, dump->offset, &prefix, sizeof(prefix)) &&
	    prefix.total_size >= sizeof(prefix) && prefix.total_size <= MAX_RECORD_SIZE)
		record = malloc(prefix.total_size);
	if (!record || !read_at(dump, dump->offset, record, prefix.total_size)) {
		free(record);
		return false;
	}

	dump->offset += prefix.total_size;
	if (prefix.id == JIT_CODE_DEBUG_INFO && prefix.total_size >= sizeof(record->info)) {
		free(dump->lines);
		dump->lines = &record->info;
		return true;
	}
	if (prefix.id == JIT_CODE_LOAD && prefix.total_size >= sizeof(record->load))
		add_code(dump, &record->load, index);
	free(record);
	return true;
}

bool jit_dump__read_header(struct jit_dump *dump)
{
	struct jitheader header;

	/* The one flag of the header says that the times are not those of CLOCK_MONOTONIC. */
	if (!dump->offset && read_at(dump, 0, &header, sizeof(header)) &&
	    header.magic == JITHEADER_MAGIC && header.version == JITHEADER_VERSION &&
	    !header.flags) {
		dump->offset = header.total_size;
		dump->is_of_v8 = header.pad1 == V8_MARK;
	}
	return dump->offset;
}

void jit_dump__read(struct jit_dump *dump, struct jit_index *index)
{
	bool has_more = jit_dump__read_header(dump);

	while (has_more)
		has_more = read_record(dump, index);
}

void jit_dump__close(struct jit_dump *dump)
{
	if (dump->fd >= 0)
		close(dump->fd);
	dump->fd = -1;
	zfree(&dump->lines);
}
