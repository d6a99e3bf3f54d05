// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../jit/process.h"
#include "space.h"

/* Only the space that was used last has its memory open, so file descriptors cannot run out. */
static struct {
	const struct trap_space *space;
	int fd;
} opened;

static void close_memory(void)
{
	if (opened.space)
		close(opened.fd);
	opened.space = NULL;
}

static int memory_of(const struct trap_space *space, pid_t tid)
{
	char path[32];

	if (opened.space != space) {
		close_memory();
		scnprintf(path, sizeof(path), "/proc/%d/mem", tid);
		opened.fd = open(path, O_RDWR | O_CLOEXEC);
		opened.space = opened.fd < 0 ? NULL : space;
	}
	return opened.fd;
}

ssize_t trap_space__read(struct trap_space *space, pid_t tid, u64 address, void *to, size_t size)
{
	return pread(memory_of(space, tid), to, size, address);
}

bool trap_space__write(struct trap_space *space, pid_t tid, u64 address, const void *from,
		       size_t size)
{
	return pwrite(memory_of(space, tid), from, size, address) == (ssize_t)size;
}

struct trap_space *trap_space__new(void)
{
	struct trap_space *space = zalloc(sizeof(*space));

	if (space)
		space->users = 1;
	return space;
}

struct trap_space *trap_space__copy(const struct trap_space *space)
{
	struct trap_space *copy = memdup(space, sizeof(*space));

	if (!copy)
		return NULL;

	/*
	 * A breakpoint that the parent has taken out is gone in the child too, and needs no count.
	 */
	copy->users = 1;
	copy->hits = (struct simd_table) { };
	copy->all_hits = 0;
	copy->jit = NULL;
	copy->mappings = calloc(space->nr_mappings + 1, sizeof(*space->mappings));
	if (!copy->mappings) {
		free(copy);
		return NULL;
	}
	for (size_t i = 0; i < space->nr_mappings; i++)
		copy->mappings[i] = space->mappings[i];
	return copy;
}

void trap_space__put(struct trap_space *space)
{
	if (!space || --space->users)
		return;

	if (opened.space == space)
		close_memory();
	jit_process__delete(space->jit);
	simd_table__exit(&space->hits);
	free(space->mappings);
	free(space);
}

/* The index of the first mapping that ends behind @address */
static size_t first_after(const struct trap_space *space, u64 address)
{
	size_t low = 0, high = space->nr_mappings;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (space->mappings[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool trap_space__map(struct trap_space *space, struct trap_mapping mapping)
{
	struct trap_mapping *all = reallocarray(space->mappings, space->nr_mappings + 2,
						sizeof(*all));
	struct trap_mapping parts[3];
	size_t first, end, nr = 0;

	if (!all)
		return false;

	space->mappings = all;
	first = first_after(space, mapping.start);
	for (end = first; end < space->nr_mappings && all[end].start < mapping.end;)
		end++;

	/* The new mapping may cover only a part of the first and the last that it meets. */
	if (first < end && all[first].start < mapping.start) {
		parts[nr] = all[first];
		parts[nr++].end = mapping.start;
	}
	if (mapping.file)
		parts[nr++] = mapping;
	if (first < end && all[end - 1].end > mapping.end) {
		parts[nr] = all[end - 1];
		parts[nr].offset += mapping.end - parts[nr].start;
		parts[nr++].start = mapping.end;
	}

	memmove(all + first + nr, all + end, (space->nr_mappings - end) * sizeof(*all));
	memcpy(all + first, parts, nr * sizeof(*all));
	space->nr_mappings += nr - (end - first);
	return true;
}

const struct trap_mapping *trap_space__mapping_at(const struct trap_space *space, u64 address)
{
	size_t index = first_after(space, address);

	if (index == space->nr_mappings || address < space->mappings[index].start)
		return NULL;
	return &space->mappings[index];
}

/*
 * LLD lets segments share a page of the file, so a mapping may start in another segment.
 * Convert the offset of @address itself, and not that of the mapping.
 */
u64 trap_mapping__to_file(const struct trap_mapping *mapping, u64 address)
{
	return x86_image__address(&mapping->file->image,
				  address - mapping->start + mapping->offset);
}

u64 trap_mapping__from_file(const struct trap_mapping *mapping, u64 address)
{
	u64 offset = x86_image__offset(&mapping->file->image, address);

	if (offset == X86_NOT_LOADED || offset - mapping->offset >= mapping->end - mapping->start)
		return X86_NOT_LOADED;
	return mapping->start + offset - mapping->offset;
}
