// SPDX-License-Identifier: GPL-2.0
/* The program's own MXCSR and handlers, beside the real ones. */
#include <signal.h>

#include "simd/trap/mxcsr.h"
#include "simd/trap/signals.h"
#include "trap-program.h"

static const char source[] =
	"#include <signal.h>\n"
	"asm(\".text; .globl mark; mark: syscall\");\n"
	"int main(void) { signal(SIGTRAP, SIG_IGN); asm volatile(\"int3\"); }\n";

static int check_mxcsr(struct trap_run *run, struct trap_task *task)
{
	const u32 unmasked = DEFAULT_MXCSR & ~BIT(INVALID + MXCSR_MASK_SHIFT);

	trap_mxcsr__arm(run, task, DEFAULT_MXCSR);
	TEST_ASSERT_VAL("real", trap_mxcsr__read(task) == unmasked);
	TEST_ASSERT_VAL("own", trap_mxcsr__get(run, task) == DEFAULT_MXCSR);

	/* The program reads the real value unseen, and writes it back. */
	trap_mxcsr__leak(run, task);
	trap_mxcsr__load(run, task, unmasked, /*is_exact=*/false);
	TEST_ASSERT_VAL("a copy", trap_mxcsr__get(run, task) == DEFAULT_MXCSR);
	trap_mxcsr__load(run, task, unmasked, /*is_exact=*/true);
	TEST_ASSERT_VAL("its own wish", trap_mxcsr__get(run, task) == unmasked);
	return TEST_OK;
}

static int check(struct trap_test *test)
{
	struct trap_task *task = test->task;
	struct trap_space *space = task->process->space;

	space->is_watched = true;
	space->was_watched = true;
	space->syscall = test_program__address(test->program, "mark");
	trap_process__action(task->process, SIGTRAP)->handler = (u64)SIG_IGN;

	TEST_ASSERT_VAL("breakpoint", trap_test__continue(test) == W_STOPCODE(SIGTRAP));
	/* The kernel resets an ignored SIGTRAP to its default when INT3 forces it. */
	TEST_ASSERT_VAL("reset", !(trap_status__of(task->tid).ignored & signal_bit(SIGTRAP)));
	TEST_ASSERT_VAL("restored", !trap_signals__restore(task, SIGTRAP) &&
			(trap_status__of(task->tid).ignored & signal_bit(SIGTRAP)));
	return check_mxcsr(&test->run, task);
}

DEFINE_SUITE_OF("x86 traps: own state", trap_mxcsr, trap_test__run(source, check));
