// SPDX-License-Identifier: GPL-2.0
#include <libelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <sys/mman.h>

#include "../../genelf.h"
#include "../../jitdump.h"
#include "../../symbol.h"
#include "cache.h"

/* A function's lines, as the entries of a jitdump */
struct entries {
	char *bytes;
	size_t size;
	int nr;
};

static bool has_own_line(const struct jit_code *code)
{
	for (u64 at = code->start; at < code->start + code->size; at++) {
		struct simd_line line = jit_code__own_line(code, at);

		if (line.file && !line.is_library)
			return true;
	}
	return false;
}

/*
 * The file has one line for an address, and no chain of inlined calls. So it gets the user's
 * own line, and a library's lines only in a function that has no others.
 */
static void list_lines(const struct jit_code *code, struct entries *entries)
{
	FILE *fp = open_memstream(&entries->bytes, &entries->size);
	struct simd_line last = simd_line__of(NULL, 0);
	bool skips_library = has_own_line(code);

	if (!fp)
		return;

	for (u64 at = code->start; at < code->start + code->size; at++) {
		struct simd_line line = jit_code__own_line(code, at);

		/* Line 0 stands for no line. */
		if (!line.file || (line.is_library && skips_library))
			line = (struct simd_line) { .file = last.file };
		if (line.file == last.file && line.line == last.line)
			continue;

		fwrite(&(struct debug_entry) { .addr = at, .lineno = line.line },
		       sizeof(struct debug_entry), 1, fp);
		fwrite(line.file, strlen(line.file) + 1, 1, fp);
		entries->nr++;
		last = line;
	}
	if (fclose(fp))
		entries->nr = 0;
}

static int write_elf(const struct jit_code *code, int fd)
{
	struct simd_frame frames[SIMD_MAX_INLINED];
	struct entries entries = { .nr = 0 };
	int nr = jit_code__frames(code, code->start, frames), err;

	list_lines(code, &entries);
	err = jit_write_elf(fd, code->start, frames[nr - 1].function, code->bytes, code->size,
			    entries.bytes, entries.nr, /*unwinding=*/NULL, 0, 0);
	free(entries.bytes);
	return err;
}

static int add_to_cache(const struct jit_code *code, const char *runtime, int fd)
{
	char link[32], id[SBUILD_ID_SIZE];
	struct jit_file *file = code->file;

	scnprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (write_elf(code, fd) || filename__read_build_id(link, &file->id) <= 0)
		return -1;

	build_id__snprintf(&file->id, id, sizeof(id));
	scnprintf(file->path, sizeof(file->path), JIT_FOLDER "%s-jit-%.8s.so", runtime, id);
	return build_id_cache__add(id, link, link, /*nsi=*/NULL, /*is_kallsyms=*/false,
				   /*is_vdso=*/false, file->path, /*root_dir=*/NULL);
}

const struct jit_file *jit_code__cache(struct jit_code *code, const char *runtime)
{
	if (!code->file) {
		int fd = memfd_create("jit", MFD_CLOEXEC);

		code->file = zalloc(sizeof(*code->file));
		if (code->file && add_to_cache(code, runtime, fd))
			code->file->id.size = 0;
		close(fd);
	}
	return code->file && code->file->id.size ? code->file : NULL;
}
