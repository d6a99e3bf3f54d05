// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "../../string2.h"
#include "../../x86/symbols.h"
#include "../table.h"
#include "memory.h"

void jit_memory__open(struct jit_memory *memory, pid_t pid)
{
	char path[32];

	scnprintf(path, sizeof(path), "/proc/%d/mem", pid);
	*memory = (struct jit_memory) { pid, open(path, O_RDONLY | O_CLOEXEC) };
}

void jit_memory__close(struct jit_memory *memory)
{
	if (memory->fd >= 0)
		close(memory->fd);
	memory->fd = -1;
}

/* An address that is not mapped gives an error. Only a program that is gone gives no bytes. */
bool jit_memory__is_alive(const struct jit_memory *memory)
{
	char byte;

	return memory->fd >= 0 && pread(memory->fd, &byte, 1, 0) != 0;
}

bool jit_memory__read(const struct jit_memory *memory, u64 address, void *to, size_t size)
{
	return pread(memory->fd, to, size, address) == (ssize_t)size;
}

/* Writing is rare, so it has a descriptor of its own. */
bool jit_memory__write(const struct jit_memory *memory, u64 address, const void *from, size_t size)
{
	char path[32];
	bool is_written;
	int fd;

	scnprintf(path, sizeof(path), "/proc/%d/mem", memory->pid);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return false;

	/* If the program is still alive, @fd is of that one, and not of a later exec. */
	is_written = jit_memory__is_alive(memory) &&
		     pwrite(fd, from, size, address) == (ssize_t)size;
	close(fd);
	return is_written;
}

/* How far the variable @name is from the start of the file's first mapping, or 0 */
static u64 distance_in(const char *path, const char *name)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct x86_image image;
	u64 distance = 0;

	if (fd < 0)
		return 0;

	if (x86_image__open(&image, fd)) {
		x86_image__for_each_symbol(&image, symbol) {
			if (symbol->is_defined && !strcmp(symbol->name, name))
				distance = symbol->address - x86_image__address(&image, 0);
		}
	}
	x86_image__close(&image);
	close(fd);
	return distance;
}

/* LLVM has many symbols, and a build starts many compilers, so each file is searched once. */
static u64 find_distance(pid_t pid, const char *path, u64 inode, const char *name)
{
	static struct simd_table distances;
	u64 key = simd_hash__add(simd_hash__add(inode, str_hash(path)), str_hash(name));
	u64 *distance = simd_table__find(&distances, key);
	char rooted[PATH_MAX + 32];

	if (distance)
		return *distance;

	scnprintf(rooted, sizeof(rooted), "/proc/%d/root%s", pid, path);
	if (!access(rooted, R_OK))
		distance = simd_table__get(&distances, key, sizeof(*distance));
	if (!distance)
		return 0;

	*distance = distance_in(rooted, name);
	return *distance;
}

u64 jit_memory__variable(const struct jit_memory *memory, const char *pattern, const char *name)
{
	u64 start, offset, inode, distance = 0;
	char line[PATH_MAX + 128];
	FILE *maps;
	int path;

	scnprintf(line, sizeof(line), "/proc/%d/maps", memory->pid);
	maps = fopen(line, "re");
	if (!maps)
		return 0;

	while (!distance && fgets(line, sizeof(line), maps)) {
		line[strcspn(line, "\n")] = '\0';
		if (sscanf(line, "%" SCNx64 "-%*x %*s %" SCNx64 " %*s %" SCNu64 " %n", &start,
			   &offset, &inode, &path) == 3 && !offset &&
		    strglobmatch(line + path, pattern))
			distance = find_distance(memory->pid, line + path, inode, name);
	}
	fclose(maps);
	return distance ? start + distance : 0;
}

int jit_memory__descriptor(const struct jit_memory *memory, const char *path)
{
	char target[PATH_MAX];
	struct dirent *entry;
	int found = -1;
	DIR *folder;

	scnprintf(target, sizeof(target), "/proc/%d/fd", memory->pid);
	folder = opendir(target);
	if (!folder)
		return -1;

	while (found < 0 && (entry = readdir(folder))) {
		ssize_t length = readlinkat(dirfd(folder), entry->d_name, target, sizeof(target));

		if (length == (ssize_t)strlen(path) && !memcmp(target, path, length))
			found = atoi(entry->d_name);
	}
	closedir(folder);
	return found;
}
