/* SPDX-License-Identifier: GPL-2.0 */
/* An address space: which files have code where, and what the tracer can see of it. */
#ifndef __PERF_SIMD_TRAP_SPACE_H
#define __PERF_SIMD_TRAP_SPACE_H

#include "file.h"

struct trap_mapping {
	u64 start, end, offset;
	struct trap_file *file;
};

struct trap_space {
	int users;
	/* The executable mappings of ELF files, in the order of their addresses */
	struct trap_mapping *mappings;
	size_t nr_mappings;
	/* How often each breakpoint has been hit, by its address, and the sum of those counts */
	struct simd_table hits;
	u64 all_hits;

	/* The address of a SYSCALL instruction, or 0 */
	u64 syscall;
	/*
	 * The entry point. Its code never runs again, so the tracer steps copied instructions
	 * there.
	 */
	u64 scratch;

	/* The tracer unmasks exceptions here now, and has done so at some time. */
	bool is_watched, was_watched;
	/* Some code can read MXCSR, or write it, without a breakpoint. */
	bool has_unseen_reads, has_unseen_writes;
	/* A copy of MXCSR may exist in which the tracer has unmasked these exceptions. */
	u32 leaked;
	/* A flood has begun, so the functions that clear the flags have got breakpoints. */
	bool watches_flags;

	/* Its runtime, or NULL. For a JVM, the address of the MXCSR that it gives to Java code. */
	struct jit_process *jit;
	u64 java_mxcsr;
};

/* These two return NULL if memory is short. */
struct trap_space *trap_space__new(void);
struct trap_space *trap_space__copy(const struct trap_space *space);
void trap_space__put(struct trap_space *space);

/* @tid is any task that has the space. These work on code and on read-only pages too. */
ssize_t trap_space__read(struct trap_space *space, pid_t tid, u64 address, void *to, size_t size);
bool trap_space__write(struct trap_space *space, pid_t tid, u64 address, const void *from,
		       size_t size);

/* Replace what was in the range of @mapping. Without a file, only forget that. */
bool trap_space__map(struct trap_space *space, struct trap_mapping mapping);
const struct trap_mapping *trap_space__mapping_at(const struct trap_space *space, u64 address);

/*
 * Convert between an address in the process and the one that the mapped file was linked for.
 * Return X86_NOT_LOADED if there is no such address.
 */
u64 trap_mapping__to_file(const struct trap_mapping *mapping, u64 address);
u64 trap_mapping__from_file(const struct trap_mapping *mapping, u64 address);

#endif /* __PERF_SIMD_TRAP_SPACE_H */
