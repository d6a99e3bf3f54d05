// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "../../string2.h"
#include "node.h"
#include "process.h"

#define DUMP_PATTERN	"*[/:]jit-[0-9]*.dump*"

static const struct library {
	const char *pattern;
	enum x86_runtime runtime;
	/* It may have LLVM's list for debuggers. */
	bool has_llvm;
} libraries[] = {
	{ "*/libllvmlite*.so*",		X86_NUMBA,	true },
	{ "*/libjulia-codegen*.so*",	X86_JULIA,	true },
	{ "*/libLLVM*.so*",		X86_NO_RUNTIME,	true },
	{ "*/libjvm.so",		X86_HOTSPOT,	false },
};

static const struct library *library_at(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++) {
		if (strglobmatch(path, libraries[i].pattern))
			return &libraries[i];
	}
	return NULL;
}

bool jit_process__cares_for(const char *path)
{
	return library_at(path) || strglobmatch(path, DUMP_PATTERN);
}

struct jit_process *jit_process__new(pid_t pid)
{
	struct jit_process *process = zalloc(sizeof(*process));

	if (process) {
		process->dump.fd = -1;
		jit_memory__open(&process->memory, pid);
	}
	return process;
}

/* The child has a copy of its parent's lists. Neither the JVM nor node goes on in a child. */
struct jit_process *jit_process__fork(const struct jit_process *parent, pid_t pid)
{
	struct jit_process *child = parent->debuggers->descriptor ? jit_process__new(pid) : NULL;

	if (!child)
		return NULL;

	child->runtime = parent->runtime;
	for (int i = 0; i < JIT_MAX_DEBUGGERS; i++)
		child->debuggers[i].descriptor = parent->debuggers[i].descriptor;
	return child;
}

/* The jitdumps of other runtimes have faults of their own, so they are left to perf inject. */
static void identify_dump(struct jit_process *process)
{
	if (!process->new_dump || !jit_dump__read_header(&process->dump))
		return;

	if (process->dump.is_of_v8) {
		process->runtime = X86_V8;
		jit_unwritten__find(&process->dump.unwritten, &process->memory,
				    jit_memory__descriptor(&process->memory, process->new_dump));
		jit_node__remove_files(process->memory.pid, process->new_dump, process->dump.fd);
	} else if (!process->has_jvm) {
		jit_dump__close(&process->dump);
	}
	zfree(&process->new_dump);
}

void jit_process__end(struct jit_process *process)
{
	identify_dump(process);
	/* node may have been killed before it wrote the header. */
	if (process->new_dump)
		jit_node__remove_files(process->memory.pid, process->new_dump, process->dump.fd);
	zfree(&process->new_dump);
	process->has_unread_records = true;
	jit_memory__close(&process->memory);
	for (int i = 0; i < JIT_MAX_DEBUGGERS; i++)
		simd_table__exit(&process->debuggers[i].seen);
}

void jit_process__delete(struct jit_process *process)
{
	if (!process)
		return;

	jit_process__end(process);
	jit_dump__close(&process->dump);
	jit_index__exit(&process->index);
	free(process);
}

static void add_debugger(struct jit_process *process, u64 descriptor)
{
	for (int i = 0; i < JIT_MAX_DEBUGGERS; i++) {
		struct jit_debugger *debugger = &process->debuggers[i];

		if (!debugger->descriptor || debugger->descriptor == descriptor) {
			debugger->descriptor = descriptor;
			return;
		}
	}
}

/*
 * Open the jitdump through /proc/PID/fd, or else by @path. The JVM agent's is a memfd without a
 * path, and a short-lived node may have exited by now.
 */
static void open_dump(struct jit_process *process, const char *path)
{
	char link[48];

	jit_dump__close(&process->dump);
	process->dump.offset = 0;
	zfree(&process->new_dump);

	scnprintf(link, sizeof(link), "/proc/%d/fd/%d", process->memory.pid,
		  jit_memory__descriptor(&process->memory, path));
	process->dump.fd = open(link, O_RDONLY | O_CLOEXEC);
	if (process->dump.fd < 0)
		process->dump.fd = open(path, O_RDONLY | O_CLOEXEC);
	if (process->dump.fd >= 0)
		process->new_dump = strdup(path);
}

void jit_process__map(struct jit_process *process, const char *path)
{
	const struct library *library = library_at(path);

	if (!library) {
		/* If the user loads the agent too, it goes on in the user's jitdump. */
		if (!process->has_mapped_dump || process->has_jvm)
			open_dump(process, path);
		process->has_mapped_dump = true;
		return;
	}

	if (library->runtime == X86_HOTSPOT)
		process->has_jvm = true;
	else if (library->runtime)
		process->runtime = library->runtime;
	if (library->has_llvm)
		add_debugger(process, jit_memory__variable(&process->memory, library->pattern,
							   JIT_DESCRIPTOR));
}

bool jit_process__poll(struct jit_process *process)
{
	for (int i = 0; i < JIT_MAX_DEBUGGERS && process->debuggers[i].descriptor; i++)
		jit_debugger__read(&process->debuggers[i], &process->memory, &process->index);

	identify_dump(process);
	process->has_unread_records = true;
	if (process->runtime == X86_V8)
		jit_unwritten__update(&process->dump.unwritten, &process->memory, process->dump.fd);
	return jit_memory__is_alive(&process->memory);
}

struct jit_code *jit_process__code_at(struct jit_process *process, u64 address, u64 time)
{
	if (process->has_unread_records && process->dump.fd >= 0 && !process->new_dump)
		jit_dump__read(&process->dump, &process->index);
	process->has_unread_records = false;
	return jit_index__find(&process->index, address, time);
}

const char *jit_process__runtime(const struct jit_process *process, const struct jit_code *code)
{
	if (!code->object)
		return x86_runtime__name(process->dump.is_of_v8 ? X86_V8 : X86_HOTSPOT);
	/* Another user of LLVM has the same list for debuggers. */
	return x86_runtime__name(process->runtime) ?: "llvm";
}
