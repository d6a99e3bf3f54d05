// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "../../time-utils.h"
#include "../../x86/symbols.h"
#include "python.h"

/* These bound the walk through lists that may be damaged, or in the middle of a change. */
#define MAX_LINKS	4096
#define MAX_TEXT	1024
#define MAX_LINE_TABLE	(1024 * 1024)
#define REMEMBERED_NS	(20 * NSEC_PER_MSEC)
/* That much of a frame has all the members that are read. */
#define FRAME_SIZE	88

/* The offsets that are the same in all known versions */
#define OBJECT_TYPE	8
#define OBJECT_SIZE	16
#define TYPE_NAME	24
#define BYTES_DATA	32
#define STRING_STATE	32
/* In _Py_DebugOffsets, which is at the start of _PyRuntime */
#define IS_FREE_THREADED	16

/* A frame with this owner or a higher one marks a call from C, and has no code of its own. */
#define OWNED_BY_C	3

enum member {
	/* Of the runtime, of an interpreter, and of a thread's state */
	FIRST_INTERPRETER, NEXT_INTERPRETER, FIRST_THREAD, NEXT_THREAD, THREAD_ID, THREAD_FRAME,
	/* Of a frame */
	CALLER, CODE, INSTRUCTION, OWNER,
	/* Of a code object */
	FILE_NAME, NAME, FIRST_LINE, LINE_TABLE, BYTECODE,
	NR_MEMBERS
};

static const struct layout {
	int minor;
	/* Before 3.13, a thread points at a _PyCFrame, which has the frame at this offset. */
	int in_c_frame;
	/* The header of a string that is all ASCII, and that of another */
	int ascii_size, compact_size;
	/* By enum member. From 3.13 on, each says where _Py_DebugOffsets has the real offset. */
	u16 offsets[NR_MEMBERS];
} layouts[] = {
	{ 11, 8, 48, 72, { 40, 0, 16, 8, 152, 56, 48, 32, 56, 69, 112, 128, 72, 136, 184 } },
	{ 12, 0, 40, 56, { 40, 0, 72, 8, 136, 56, 8, 0, 56, 70, 112, 128, 68, 136, 192 } },
	{ 13, 0, 40, 56,
	  { 40, 64, 72, 168, 192, 184, 232, 240, 248, 264, 280, 296, 312, 304, 344 } },
	{ 14, 0, 40, 56,
	  { 40, 64, 72, 192, 216, 208, 256, 264, 272, 288, 320, 336, 352, 344, 384 } },
};

struct python {
	struct trap_task *task;
	const char *dso;
	const struct layout *layout;
	u64 runtime, offsets[NR_MEMBERS];
};

/* Memory that cannot be read gives 0, which ends each list. */
static u64 word_at(const struct python *python, u64 address)
{
	u64 word;

	return trap_task__read(python->task, address, &word, sizeof(word)) ? word : 0;
}

static u64 member_of(const struct python *python, u64 object, enum member member)
{
	return object ? word_at(python, object + python->offsets[member]) : 0;
}

bool trap_python__is_file(const char *file_name)
{
	return strstarts(file_name, "python") || strstarts(file_name, "libpython");
}

/* The address of a variable that the file of @mapping defines, or 0 */
static u64 address_of(const struct trap_mapping *mapping, const char *name)
{
	const struct x86_symbol *symbol = x86_image__global(&mapping->file->image, name);
	u64 code = trap_mapping__to_file(mapping, mapping->start);

	if (!symbol || !symbol->is_defined || code == X86_NOT_LOADED)
		return 0;
	return mapping->start - code + symbol->address;
}

/* Return false if the process is no CPython. The layout is NULL for an unknown version. */
static bool find_runtime(struct python *python)
{
	const struct trap_space *space = python->task->process->space;
	u64 version = 0;

	for (size_t i = 0; i < space->nr_mappings && !python->runtime; i++) {
		const struct trap_mapping *mapping = &space->mappings[i];

		if (trap_python__is_file(mapping->file->name)) {
			python->dso = mapping->file->name;
			python->runtime = address_of(mapping, "_PyRuntime");
			version = word_at(python, address_of(mapping, "Py_Version"));
		}
	}

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		if ((u32)version >> 16 == (3U << 8 | layouts[i].minor))
			python->layout = &layouts[i];
	}
	return python->runtime;
}

static bool read_offsets(struct python *python)
{
	bool is_indirect = python->layout->minor >= 13;

	for (int i = 0; i < NR_MEMBERS; i++) {
		python->offsets[i] = python->layout->offsets[i];
		if (is_indirect)
			python->offsets[i] = word_at(python, python->runtime + python->offsets[i]);
	}
	/* A build without the GIL has larger objects. */
	return !is_indirect || !word_at(python, python->runtime + IS_FREE_THREADED);
}

/* The innermost frame of a thread, whose pthread_self() is its FS base. Or 0. */
static u64 first_frame(const struct python *python, u64 fs_base)
{
	u64 interpreter = member_of(python, python->runtime, FIRST_INTERPRETER);
	int links = 0;

	for (; interpreter && links++ < MAX_LINKS;
	     interpreter = member_of(python, interpreter, NEXT_INTERPRETER)) {
		for (u64 thread = member_of(python, interpreter, FIRST_THREAD);
		     thread && links++ < MAX_LINKS;
		     thread = member_of(python, thread, NEXT_THREAD)) {
			u64 frame;

			if (member_of(python, thread, THREAD_ID) != fs_base)
				continue;

			frame = member_of(python, thread, THREAD_FRAME);
			if (frame && python->layout->minor < 13)
				frame = word_at(python, frame + python->layout->in_c_frame);
			if (frame)
				return frame;
		}
	}
	return 0;
}

/* Append @point in UTF-8. Python keeps a byte of a file name that is not UTF-8 as a surrogate. */
static char *put_character(char *at, u32 point)
{
	static const u8 first_bits[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	if (point >= 0xdc80 && point <= 0xdcff) {
		*at++ = point & 0xff;
		return at;
	}

	*at++ = first_bits[more] | point >> 6 * more;
	while (more--)
		*at++ = 0x80 | (point >> 6 * more & 0x3f);
	return at;
}

/* The text of a str, from simd_text__intern(). Or NULL. */
static const char *text_of(const struct python *python, u64 string)
{
	u64 state = word_at(python, string + STRING_STATE);
	u64 length = word_at(python, string + OBJECT_SIZE);
	unsigned int size = state >> 2 & 7;
	bool is_compact = state >> 5 & 1, is_ascii = state >> 6 & 1;
	char text[4 * MAX_TEXT + 1], *end = text;
	u8 data[4 * MAX_TEXT];

	string += is_ascii ? python->layout->ascii_size : python->layout->compact_size;
	if (!is_compact || !size || size > 4 || length > MAX_TEXT ||
	    !trap_task__read(python->task, string, data, length * size))
		return NULL;

	for (u64 i = 0; i < length; i++) {
		u32 point = 0;

		memcpy(&point, data + i * size, size);
		end = put_character(end, point);
	}
	*end = '\0';
	return simd_text__intern(text);
}

/* A number of the line table has 6 bits in each byte, and its sign in its lowest bit. */
static int signed_number(const u8 *at, const u8 *end)
{
	u32 number = 0;

	for (int shift = 0; at < end && shift < 30; shift += 6) {
		number |= (*at & 63U) << shift;
		if (!(*at++ & 64))
			break;
	}
	return number & 1 ? -(int)(number >> 1) : (int)(number >> 1);
}

/*
 * The line of the instruction with that @index, or 0. Each entry of the table starts with a
 * byte that has its top bit set, and then the entry's form and its number of instructions.
 */
static unsigned int find_line(const u8 *table, u64 size, int line, s64 index)
{
	enum { ONE_LINE = 10, NO_COLUMNS = 13, LONG_FORM, NO_LINE };

	for (const u8 *at = table; at < table + size; at++) {
		int form = *at >> 3 & 15;

		if (!(*at & 0x80))
			continue;

		if (form == NO_COLUMNS || form == LONG_FORM)
			line += signed_number(at + 1, table + size);
		else if (form >= ONE_LINE && form < NO_COLUMNS)
			line += form - ONE_LINE;

		index -= (*at & 7) + 1;
		if (index < 0)
			return form == NO_LINE ? 0 : line;
	}
	return 0;
}

static unsigned int line_of(const struct python *python, u64 code, u64 instruction)
{
	s64 offset = instruction - (code + python->offsets[BYTECODE]);
	u64 bytes = member_of(python, code, LINE_TABLE),
	    size = word_at(python, bytes + OBJECT_SIZE);
	u8 *table = size <= MAX_LINE_TABLE ? malloc(size) : NULL;
	unsigned int line = 0;

	if (table && trap_task__read(python->task, bytes + BYTES_DATA, table, size))
		line = find_line(table, size, member_of(python, code, FIRST_LINE), offset / 2);
	free(table);
	return line;
}

static bool is_code(const struct python *python, u64 object)
{
	u64 name = word_at(python, word_at(python, object + OBJECT_TYPE) + TYPE_NAME);
	char text[sizeof("code")];

	return trap_task__read(python->task, name, text, sizeof(text)) &&
	       !memcmp(text, "code", sizeof(text));
}

/* Return false unless @code is a code object. */
static bool describe(const struct python *python, u64 code, u64 instruction,
		     struct trap_frame *described)
{
	const char *path;

	if (!is_code(python, code))
		return false;

	path = text_of(python, member_of(python, code, FILE_NAME));
	*described = (struct trap_frame) {
		.function = text_of(python, member_of(python, code, NAME)),
		.dso	  = python->dso,
		.line	  = simd_line__of(path, line_of(python, code, instruction)),
	};
	/* The modules that are built into CPython have no file, and nor have NumPy's wrappers. */
	if (path && (strstarts(path, "<frozen ") || strstarts(path, "<__array_function__")))
		described->line.is_library = true;
	return described->function;
}

/*
 * Describing a frame takes a dozen reads, and a flood of traps has the same frames each time.
 * So remember them, but only briefly, as a new code object may get the address of an old one.
 */
static const struct trap_frame *look_up(const struct python *python, u64 code, u64 instruction)
{
	static struct simd_table recent;
	static u64 cleared_at;
	u64 key = simd_hash__add(simd_hash__add(python->task->process->pid, code), instruction);
	struct trap_frame *frame;

	if (rdclock() - cleared_at > REMEMBERED_NS) {
		simd_table__exit(&recent);
		cleared_at = rdclock();
	}

	key = simd_hash__add(key, member_of(python, code, LINE_TABLE));
	frame = simd_table__get(&recent, key, sizeof(*frame));
	if (!frame || (!frame->function && !describe(python, code, instruction, frame)))
		return NULL;
	return frame;
}

static u64 member_in(const struct python *python, const u8 *frame, enum member member)
{
	u64 word = 0;

	if (python->offsets[member] <= FRAME_SIZE - sizeof(word))
		memcpy(&word, frame + python->offsets[member], sizeof(word));
	return word;
}

int trap_python__frames(struct trap_task *task, u64 fs_base, struct trap_frame *frames, int max)
{
	struct python python = { .task = task };
	int nr = 0, links = 0;
	u8 frame[FRAME_SIZE];

	if (!find_runtime(&python))
		return 0;
	if (!python.layout || !read_offsets(&python))
		return TRAP_UNKNOWN_PYTHON;

	for (u64 address = first_frame(&python, fs_base);
	     nr < max && links++ < MAX_LINKS &&
	     trap_task__read(task, address, frame, sizeof(frame));
	     address = member_in(&python, frame, CALLER)) {
		const struct trap_frame *found;

		if ((u8)member_in(&python, frame, OWNER) >= OWNED_BY_C)
			continue;

		/* Since 3.14, the low bits of the pointer to the code are a tag. */
		found = look_up(&python, member_in(&python, frame, CODE) & ~3ULL,
				member_in(&python, frame, INSTRUCTION));
		if (found)
			frames[nr++] = *found;
	}
	return nr;
}
