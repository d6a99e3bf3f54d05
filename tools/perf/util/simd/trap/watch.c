// SPDX-License-Identifier: GPL-2.0
/*
 * Each LDMXCSR and STMXCSR in the program's files gets a breakpoint, and the tracer
 * does what it would have done. The program thus sees its own masks, and cannot
 * undo ours. A breakpoint that is hit often is taken out again: libm reads MXCSR
 * in each call of sin(), and only looks at the rounding.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <sys/ptrace.h>

#include "../../debug.h"
#include "../../elf-image.h"
#include "trap.h"

#define INT3		0xcc
#define MAX_READS	256
#define MAX_WRITES	4096

struct watch {
	struct watch *next;
	struct watched_file *file;
	u64 offset, hits;
	struct simd_insn insn;
	bool writes;
};

struct watched_file {
	bool scanned;
	/* A read has lost its breakpoint, so what this file writes may have our masks in it. */
	bool leaks;
	struct watch *watches;
	/* The offset of some syscall instruction, or 0 */
	u64 syscall;
};

/* struct watched_file by inode, and a pointer to a struct watch by key_of() */
static struct hashmap files, planted;

/* Two programs can have a breakpoint at one address, so the bytes behind it count too. */
static long key_of(u64 address, const u8 *bytes)
{
	return address ^ (u64)bytes[1] << 48 ^ (u64)bytes[2] << 56;
}

/* The opcode's last byte is at @at. Only decoding its function tells if an instruction has it. */
static void add_watch(struct watched_file *file, const struct elf_image *image, const u8 *at)
{
	u64 address = elf_image__address(image, at - image->bytes), start, end;
	struct watch found = { .next = file->watches, .file = file }, *watch;
	char text[INSN_TEXT_LEN];
	struct simd_flow flow;
	const u8 *code;

	if (!elf_image__function(image, address, &start, &end))
		return;

	code = elf_image__at(image, start, end - start);
	for (; code && code <= at; code += found.insn.length, start += found.insn.length) {
		if (!simd_insn__decode(&found.insn, &flow, code, end - start, true))
			return;
		found.offset = code - image->bytes;
	}

	if (!code || !strstr(simd_insn__format(&found.insn, text), "mxcsr") ||
	    (file->watches && file->watches->offset == found.offset))
		return;

	found.writes = strstr(text, "ldmxcsr");
	watch = malloc(sizeof(*watch));
	if (watch) {
		*watch = found;
		file->watches = watch;
	}
}

static void scan_code(struct watched_file *file, const struct elf_image *image, const u8 *code,
		      size_t size)
{
	const u8 *end = code + size - 1,
		 *at = memmem(code, min_t(size_t, size, 1 << 20), "\x0f\x05", 2);

	file->syscall = at ? (u64)(at - image->bytes) : file->syscall;
	/* 0F AE, or VEX and AE, then /2 or /3 with an operand in memory */
	for (at = code + 1; at < end && (at = memchr(at, 0xae, end - at)); at++) {
		if ((at[1] & 0x30) == 0x10 && at[1] < 0xc0 &&
		    (at[-1] == 0x0f || (at[-1] & 0x7f) == 0x78))
			add_watch(file, image, at);
	}
}

static void scan_file(struct watched_file *file, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct elf_image image;
	GElf_Phdr segment;
	const u8 *code;

	file->scanned = true;
	elf_image__open(&image, fd);
	for (int i = 0; gelf_getphdr(image.elf, i, &segment); i++) {
		code = elf_image__at(&image, segment.p_vaddr, segment.p_filesz);
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && code &&
		    segment.p_filesz)
			scan_code(file, &image, code, segment.p_filesz);
	}
	elf_image__close(&image);
	close(fd);
}

static bool is_busy(const struct watch *watch)
{
	return watch->hits > (watch->writes ? MAX_WRITES : MAX_READS);
}

static void plant(struct trap_task *task, struct watch *watch, u64 address)
{
	u8 bytes[MAX_INSN_SIZE];
	struct watch **slot;

	/* The file may not be the one that is mapped. */
	if (!trap_task__read(task, address, bytes, watch->insn.length) ||
	    memcmp(bytes + 1, watch->insn.bytes + 1, watch->insn.length - 1))
		return;
	if (task->process->unwatched && *bytes == INT3)
		trap_task__write(task, address, watch->insn.bytes, 1);
	if (task->process->unwatched || is_busy(watch) || *bytes != *watch->insn.bytes)
		return;

	slot = simd_map__get(&planted, key_of(address, bytes), sizeof(*slot));
	if (slot && trap_task__write(task, address, &(u8) { INT3 }, 1))
		*slot = watch;
}

void trap_watch__plant(struct trap_task *task, u64 from, u64 to)
{
	u64 start, end, offset, inode;
	char line[PATH_MAX + 128], mode[5];
	unsigned int major, minor;
	struct watched_file *file;
	FILE *maps;

	if (!files.hash_fn) {
		simd_map__init(&files);
		simd_map__init(&planted);
	}

	scnprintf(line, sizeof(line), "/proc/%d/maps", task->tid);
	maps = fopen(line, "re");
	while (maps && fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64, &start,
			   &end, mode, &offset, &major, &minor, &inode) != 7 ||
		    strcmp(mode + 2, "xp") || !strchr(line, '/') || end <= from || start >= to)
			continue;

		line[strcspn(line, "\n")] = '\0';
		file = simd_map__get(&files, inode ^ (u64)(major << 12 ^ minor) << 40,
				     sizeof(*file));
		if (file && !file->scanned)
			scan_file(file, strchr(line, '/'));

		for (struct watch *watch = file ? file->watches : NULL; watch;
		     watch = watch->next) {
			if (watch->offset - offset < end - start)
				plant(task, watch, start + watch->offset - offset);
			task->process->polled |= watch->writes && is_busy(watch);
		}
		/* The program and its loader come first, and are never unmapped. */
		if (file && file->syscall && file->syscall - offset < end - start)
			task->process->syscall = task->process->syscall ?:
							 start + file->syscall - offset;
	}
	if (maps)
		fclose(maps);
}

void trap_watch__plant_again(struct trap_task *task)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&planted), entry, bucket) {
		struct watch *watch = *(struct watch **)entry->pvalue;

		if (watch && watch->writes && is_busy(watch))
			watch->hits = MAX_WRITES - 2;
	}
	trap_watch__plant(task, 0, ~0ULL);
}

/*
 * A mask bit that is clear may be ours. It is the program's if x87 has it too, as
 * after feenableexcept().
 */
static u32 without_leaks(struct trap_run *run, struct trap_task *task, u32 value, u32 before)
{
	struct user_fpregs_struct fp = { .cwd = ~0 };

	/* A copy of what the program has read has all of ours clear. */
	if (value >> MXCSR_MASK_SHIFT & task->unmasked)
		return value;

	ptrace(PTRACE_GETFPREGS, task->tid, 0L, &fp);
	return value | (before & (run->watched & fp.cwd) << MXCSR_MASK_SHIFT);
}

static bool emulate(struct trap_run *run, struct trap_task *task, struct watch *watch,
		    const struct user_regs_struct *regs)
{
	u32 own = trap_mxcsr__get(run, task), value;
	unsigned int size;
	u64 address;

	if (!trap_operand__address(&watch->insn, regs, &address, &size))
		return false;
	if (!watch->writes)
		return trap_task__write(task, address, &own, sizeof(own));
	/* With a reserved bit it faults, which is for the CPU to do. */
	if (!trap_task__read(task, address, &value, sizeof(value)) || value >> 16)
		return false;

	trap_mxcsr__set(run, task,
			watch->file->leaks ? without_leaks(run, task, value, own) : value, true);
	return true;
}

bool trap_watch__emulate(struct trap_run *run, struct trap_task *task)
{
	struct user_regs_struct regs;
	struct watch **slot, *watch;
	u8 bytes[3];

	if (!planted.hash_fn || ptrace(PTRACE_GETREGS, task->tid, 0L, &regs) ||
	    !trap_task__read(task, --regs.rip, bytes, sizeof(bytes)))
		return false;

	slot = simd_map__get(&planted, key_of(regs.rip, bytes), 0);
	watch = slot ? *slot : NULL;
	if (!watch)
		return false;

	watch->hits++;
	if (!is_busy(watch) && emulate(run, task, watch, &regs)) {
		regs.rip += watch->insn.length;
	} else {
		pr_debug("perf simd trap: no longer watching MXCSR at %#llx\n", regs.rip);
		trap_task__write(task, regs.rip, watch->insn.bytes, 1);
		watch->file->leaks |= !watch->writes;
		task->process->polled |= watch->writes;
		run->gaps |= watch->writes ? BIT(GAP_BUSY_MXCSR) : 0;
	}
	ptrace(PTRACE_SETREGS, task->tid, 0L, &regs);
	return true;
}
