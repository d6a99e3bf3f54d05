// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "../../string2.h"
#include "../jit/withdraw.h"
#include "execution.h"
#include "runtime.h"

/* The variable from which HotSpot loads MXCSR */
#define JVM_MXCSR	"_ZN12StubRoutines3x8610_mxcsr_stdE"
/* All six mask bits, which HotSpot sets there */
#define ALL_MASKS	((ALL_EXCEPTIONS | INEXACT_FLAG) << MXCSR_MASK_SHIFT)

/* A JVM reports new code late. Wait in steps of WAIT_US, at most MAX_WAITS times in all. */
#define WAIT_US		1000
#define MAX_WAITS	500
/*
 * The bytes that is_current() compares. No float instruction is shorter than this, and a
 * runtime does not patch float instructions.
 */
#define OPCODE_SIZE	3

void trap_runtime__map(struct trap_task *task, const char *path)
{
	struct trap_space *space = task->process->space;

	jit_option__check(task->process->pid, path);
	if (!jit_process__cares_for(path))
		return;

	if (!space->jit)
		space->jit = jit_process__new(task->process->pid);
	if (space->jit)
		jit_process__map(space->jit, path);
}

void trap_runtime__unmask_in_java(struct trap_run *run, struct trap_task *task, u32 exceptions)
{
	struct trap_space *space = task->process->space;
	const u32 watched = run->result.watched << MXCSR_MASK_SHIFT;
	u32 value;

	if (!space->jit || !space->jit->has_jvm)
		return;

	if (!space->java_mxcsr)
		space->java_mxcsr = jit_memory__variable(&space->jit->memory, "*/libjvm.so",
							 JVM_MXCSR);
	if (!trap_task__read(task, space->java_mxcsr, &value, sizeof(value))) {
		trap_result__add_gap(&run->result, GAP_UNKNOWN_JVM);
		return;
	}

	/* The variable is zero until the JVM has set itself up. */
	if (((value | watched) & ALL_MASKS) != ALL_MASKS)
		return;

	value = (value | watched) & ~(exceptions << MXCSR_MASK_SHIFT);
	trap_task__write(task, space->java_mxcsr, &value, sizeof(value));
}

/* Is @code still what the process has at @ip? Other code may have taken its place. */
static bool is_current(const struct jit_code *code, struct trap_task *task, u64 ip)
{
	u8 bytes[OPCODE_SIZE];

	return ip - code->start + sizeof(bytes) <= code->size &&
	       trap_task__read(task, ip, bytes, sizeof(bytes)) &&
	       !memcmp(bytes, code->bytes + (ip - code->start), sizeof(bytes));
}

const struct jit_code *trap_runtime__code_at(struct trap_task *task, u64 ip, bool has_trapped)
{
	struct trap_space *space = task->process->space;
	struct jit_process *jit = space->jit;
	const struct jit_code *code;
	static int waits;

	if (!jit)
		return NULL;

	for (;;) {
		jit_process__poll(jit);
		code = jit_process__code_at(jit, ip, /*time=*/~0ULL);
		if (code && (!has_trapped || is_current(code, task, ip)))
			return code;
		if (!jit->has_jvm || !jit_process__has_code(jit) || waits == MAX_WAITS)
			return NULL;

		waits++;
		usleep(WAIT_US);
	}
}

bool trap_runtime__is_file(const struct trap_space *space, const struct trap_file *file)
{
	static const char * const names[] = {
		"libjvm.so", "libjulia*", "sys.so", "node", "nodejs", "libnode.so*", NULL
	};

	return space->jit && strglobmatch_any(file->name, names);
}

bool trap_runtime__tests_type(struct trap_task *task, u64 ip)
{
	struct trap_space *space = task->process->space;
	const struct trap_mapping *mapping = trap_space__mapping_at(space, ip);
	struct x86_insn insn;

	if (!space->jit || space->jit->runtime != X86_V8 ||
	    (mapping && !trap_runtime__is_file(space, mapping->file)) ||
	    !trap_task__decode(task, ip, &insn))
		return false;
	return insn.vector.operation == X86_COMPARES ||
	       (insn.vector.converts && insn.vector.result.element.kind != 'f');
}
