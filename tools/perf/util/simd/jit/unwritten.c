// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "unwritten.h"

/* This bounds the walk through a list that may be in the middle of a change. */
#define MAX_STREAMS	1024

/* The start of glibc's FILE, whose layout is part of its ABI */
struct stream {
	u64 unused[4];
	u64 write_base, write_pointer;
	u64 more_unused[7];
	u64 next;
	s32 number;
};

void jit_unwritten__find(struct jit_unwritten *unwritten, const struct jit_memory *memory,
			 int number)
{
	u64 list = jit_memory__variable(memory, "*/libc[.-]*", "_IO_list_all");
	struct stream stream;

	if (!jit_memory__read(memory, list, &stream.next, sizeof(stream.next)))
		return;

	for (int i = 0; i < MAX_STREAMS && !unwritten->stream; i++) {
		u64 address = stream.next;

		if (!jit_memory__read(memory, address, &stream, sizeof(stream)))
			return;
		if (stream.number == number)
			unwritten->stream = address;
	}
}

/* stdio empties its buffer only after the write, so for a moment the file has the same bytes. */
static bool is_written(int fd, off_t end, const u8 *bytes, size_t size)
{
	u8 last[JIT_UNWRITTEN_SIZE];

	return pread(fd, last, size, end - size) == (ssize_t)size && !memcmp(last, bytes, size);
}

void jit_unwritten__update(struct jit_unwritten *unwritten, const struct jit_memory *memory,
			   int fd)
{
	u8 bytes[sizeof(unwritten->bytes)];
	off_t end = lseek(fd, 0, SEEK_END);
	struct stream stream;
	size_t size;

	if (!jit_memory__read(memory, unwritten->stream, &stream, sizeof(stream)))
		return;

	size = stream.write_pointer - stream.write_base;
	if (size > sizeof(bytes) || ((u64)end == unwritten->offset && size == unwritten->size))
		return;

	/* If the file has grown meanwhile, the buffer may have been filled anew under the copy. */
	if (!jit_memory__read(memory, stream.write_base, bytes, size) ||
	    lseek(fd, 0, SEEK_END) != end || is_written(fd, end, bytes, size))
		return;

	unwritten->offset = end;
	unwritten->size = size;
	memcpy(unwritten->bytes, bytes, size);
}
