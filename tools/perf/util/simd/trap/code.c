// SPDX-License-Identifier: GPL-2.0
/*
 * A report is complete only if no code can have masked an exception unseen. So all code
 * must either get its breakpoints, or be shown to need none. Anything else is a gap.
 */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/mman.h>

#include "../../debug.h"
#include "../../x86/search.h"
#include "code.h"
#include "mxcsr.h"
#include "runtime.h"

#define USER32_CS		0x23
/* More generated code than this is not searched, but counts as a gap at once. */
#define MAX_SEARCHED		(4 << 20)

/* A line of /proc/PID/maps */
struct region {
	u64 start, end, offset, inode;
	bool is_writable, is_shared;
	const char *path;
};

bool trap_code__set_breakpoint(struct trap_task *task, const struct trap_mapping *mapping,
			       const struct trap_watch *watch, bool on)
{
	/* Each watched instruction has at least two bytes. */
	const u8 *original = x86_image__at(&mapping->file->image, watch->address, 2);
	u64 address = trap_mapping__from_file(mapping, watch->address);
	u8 bytes[2], wanted;

	if (address == X86_NOT_LOADED)
		return true;
	if (!original || !trap_task__read(task, address, bytes, sizeof(bytes)) ||
	    bytes[1] != original[1] || (*bytes != *original && *bytes != X86_BREAKPOINT))
		return false;

	wanted = on ? X86_BREAKPOINT : *original;
	return *bytes == wanted || trap_task__write(task, address, &wanted, 1);
}

void trap_code__add_unseen(struct trap_run *run, struct trap_task *task, enum trap_gap why)
{
	if (!task->process->space->is_watched)
		return;

	trap_result__add_gap(&run->result, why);
	trap_mxcsr__leak(run, task);
	task->process->space->has_unseen_writes = true;
}

static void add_unread_file(struct trap_run *run, struct trap_task *task, const char *path)
{
	if (!run->result.unread_file && task->process->space->is_watched)
		run->result.unread_file = simd_text__intern(path);
	trap_code__add_unseen(run, task, GAP_UNREAD_CODE);
}

static bool is_needed(const struct trap_run *run, const struct trap_watch *watch)
{
	/*
	 * Only to tell a real underflow from an exact tiny result must the tracer know the flags.
	 */
	return watch->kind != WATCH_FLAGS || (run->result.watched & BIT(UNDERFLOW));
}

static void add_file(struct trap_run *run, struct trap_task *task, const struct region *region,
		     struct trap_file *file)
{
	struct trap_mapping mapping = { region->start, region->end, region->offset, file };
	struct trap_space *space = task->process->space;
	bool is_read = !file->has_unread_code;

	/* A breakpoint that the tracer could not find again would kill the program. */
	if (!trap_space__map(space, mapping)) {
		add_unread_file(run, task, file->path);
		return;
	}

	for (size_t i = 0; space->is_watched && i < file->nr_watches; i++) {
		if (is_needed(run, &file->watches[i]))
			is_read &=
				trap_code__set_breakpoint(task, &mapping, &file->watches[i], true);
	}
	if (!is_read)
		add_unread_file(run, task, file->path);
	if (region->is_writable)
		trap_code__add_unseen(run, task, GAP_GENERATED_CODE);
}

/* Code that is in no file gets no breakpoints, as it may move or be replaced at any time. */
static void add_generated(struct trap_run *run, struct trap_task *task, const struct region *region)
{
	struct x86_code code = { NULL, region->start, region->end - region->start, true };
	u8 *bytes = NULL;

	if (run->result.gaps & BIT(GAP_GENERATED_CODE) && task->process->space->has_unseen_writes)
		return;

	if (!region->is_writable && !region->is_shared && code.size <= MAX_SEARCHED)
		bytes = malloc(code.size);
	code.bytes = bytes;
	if (!bytes || !trap_task__read(task, code.address, bytes, code.size) ||
	    x86_code__may_use_mxcsr(&code))
		trap_code__add_unseen(run, task, GAP_GENERATED_CODE);
	free(bytes);
}

/* @link leads to the region's file, from wherever the process has opened it. It may be NULL. */
static void add_region(struct trap_run *run, struct trap_task *task, const struct region *region,
		       const char *link)
{
	struct trap_file *file = NULL;

	trap_runtime__map(task, region->path);
	/* A breakpoint in a shared mapping would be written to the file. */
	if (link && !region->is_shared)
		file = trap_file__get(link, region->path);
	if (file) {
		add_file(run, task, region, file);
		return;
	}

	trap_space__map(task->process->space,
			(struct trap_mapping) { .start = region->start, .end = region->end });
	add_generated(run, task, region);
}

void trap_code__mmap(struct trap_run *run, struct trap_task *task,
		     const struct user_regs_struct *regs)
{
	char link[48], path[PATH_MAX] = "";
	struct region region = {
		.start	     = regs->rax,
		.end	     = regs->rax + PERF_ALIGN(regs->rsi, (u64)getpagesize()),
		.offset	     = regs->r9,
		.is_writable = regs->rdx & PROT_WRITE,
		.is_shared   = regs->r10 & MAP_SHARED,
		.path	     = path,
	};
	bool has_file = !(regs->r10 & MAP_ANONYMOUS);

	scnprintf(link, sizeof(link), "/proc/%d/fd/%d", task->tid, (int)regs->r8);
	if (has_file && readlink(link, path, sizeof(path) - 1) < 0)
		has_file = false;
	add_region(run, task, &region, has_file ? link : NULL);
}

/* Get the next executable region. Its path is in @line. */
static bool next_region(FILE *maps, struct region *region, char *line, size_t size)
{
	char mode[5];
	int path;

	while (maps && fgets(line, size, maps)) {
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*x:%*x %" SCNu64 " %n",
			   &region->start, &region->end, mode, &region->offset, &region->inode,
			   &path) != 5 || mode[2] != 'x')
			continue;

		line[strcspn(line, "\n")] = '\0';
		region->path = line + min_t(size_t, path, strlen(line));
		region->is_writable = mode[1] == 'w';
		region->is_shared = mode[3] == 's';
		return true;
	}
	return false;
}

static FILE *open_maps(struct trap_task *task)
{
	char path[32];

	scnprintf(path, sizeof(path), "/proc/%d/maps", task->tid);
	return fopen(path, "re");
}

/* The process may run from a memfd, from a deleted file, or in a mount namespace of its own. */
static const char *find_link(struct trap_task *task, const struct region *region, char *link,
			     size_t size)
{
	char program[PATH_MAX] = "";

	scnprintf(link, size, "/proc/%d/exe", task->tid);
	if (readlink(link, program, sizeof(program) - 1) > 0 && !strcmp(program, region->path))
		return link;

	/*
	 * After chroot(), the kernel shows the path from the tracer's root, and not from its own.
	 */
	for (int own_root = 1; own_root >= 0; own_root--) {
		struct stat file;

		if (own_root)
			scnprintf(link, size, "/proc/%d/root%s", task->tid, region->path);
		else
			strlcpy(link, region->path, size);
		if (!stat(link, &file) && file.st_ino == region->inode)
			return link;
	}
	return NULL;
}

void trap_code__mprotect(struct trap_run *run, struct trap_task *task, u64 start, u64 size)
{
	struct trap_space *space = task->process->space;
	char line[PATH_MAX + 128], link[PATH_MAX + 32];
	struct region region;
	FILE *maps;

	/* A JIT calls mprotect() all the time. Once there is a gap, more calls change nothing. */
	if (!space->is_watched || space->has_unseen_writes)
		return;

	maps = open_maps(task);
	if (!maps)
		trap_code__add_unseen(run, task, GAP_GENERATED_CODE);
	while (next_region(maps, &region, line, sizeof(line))) {
		if (region.end <= start || region.start >= start + size)
			continue;

		/* A file's code that was executable before may have been patched meanwhile. */
		if (trap_space__mapping_at(space, region.start))
			trap_code__add_unseen(run, task, GAP_GENERATED_CODE);
		else if (region.inode)
			add_region(run, task, &region,
				   find_link(task, &region, link, sizeof(link)));
		else
			add_generated(run, task, &region);
	}
	if (maps)
		fclose(maps);
}

/*
 * Find a SYSCALL instruction for the calls that the tracer injects. Only the program and its
 * loader are mapped yet, and they are never unmapped.
 */
static u64 find_syscall(const struct trap_space *space)
{
	for (size_t i = 0; i < space->nr_mappings; i++) {
		const struct trap_mapping *mapping = &space->mappings[space->nr_mappings - 1 - i];
		u64 found = x86_image__find_syscall(&mapping->file->image);

		if (found && trap_mapping__from_file(mapping, found) != X86_NOT_LOADED)
			return trap_mapping__from_file(mapping, found);
	}
	return 0;
}

void trap_code__exec(struct trap_run *run, struct trap_task *task)
{
	struct trap_space *space = task->process->space;
	char line[PATH_MAX + 128], link[PATH_MAX + 32];
	struct user_regs_struct regs;
	struct region region;
	FILE *maps = NULL;
	u8 first;

	if (!trap_task__get_regs(task, &regs) || run->has_ended)
		return;

	/* Writing the first byte back shows that breakpoints and steps will work. */
	task->process->is_32_bit = regs.cs == USER32_CS;
	if (!task->process->is_32_bit && trap_task__read(task, regs.rip, &first, 1) &&
	    trap_task__write(task, regs.rip, &first, 1))
		maps = open_maps(task);
	if (!maps) {
		trap_result__add_gap(&run->result, GAP_UNWATCHED);
		return;
	}

	run->result.has_watched = true;
	space->is_watched = true;
	space->was_watched = true;
	space->scratch = regs.rip;
	/* The other regions are the kernel's, or a stack that has a compiler's trampolines. */
	while (next_region(maps, &region, line, sizeof(line))) {
		if (region.inode)
			add_region(run, task, &region,
				   find_link(task, &region, link, sizeof(link)));
	}
	fclose(maps);
	space->syscall = find_syscall(space);
}

void trap_code__stop_watching(struct trap_run *run, struct trap_task *task, enum trap_gap why)
{
	struct trap_space *space = task->process->space;
	struct trap_task *other;

	if (!space->is_watched)
		return;

	pr_debug("perf simd trap: no longer watching process %d\n", task->process->pid);
	trap_code__add_unseen(run, task, why);
	space->is_watched = false;
	trap_runtime__unmask_in_java(run, task, /*exceptions=*/0);
	for (size_t i = 0; i < space->nr_mappings; i++) {
		const struct trap_mapping *mapping = &space->mappings[i];

		for (size_t j = 0; j < mapping->file->nr_watches; j++)
			trap_code__set_breakpoint(task, mapping, &mapping->file->watches[j], false);
	}

	trap_mxcsr__arm(run, task, trap_mxcsr__get(run, task));
	trap_process__for_each_thread(task->process, other) {
		if (other != task)
			trap_task__interrupt(other);
	}
}
