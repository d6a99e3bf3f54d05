// SPDX-License-Identifier: GPL-2.0
/* A program gets its breakpoints, and its child inherits them. */
#include <signal.h>

#include "simd/trap/code.h"
#include "simd/trap/family.h"
#include "trap-program.h"

static const char source[] =
	"#include <unistd.h>\n"
	"int main(void) { fork(); asm volatile(\".globl mark; mark: stmxcsr -8(%rsp)\"); }\n";

static bool has_breakpoint(struct trap_task *task, u64 address)
{
	u8 byte;

	return trap_task__read(task, address, &byte, 1) && byte == X86_BREAKPOINT;
}

static int check(struct trap_test *test)
{
	u64 mark = test_program__address(test->program, "mark");
	struct trap_task *parent = test->task, *child;

	trap_code__exec(&test->run, parent);
	TEST_ASSERT_VAL("watched", has_breakpoint(parent, mark) && !test->run.result.gaps);

	TEST_ASSERT_VAL("fork", trap_test__continue(test) >> 16 == PTRACE_EVENT_FORK);
	child = trap_family__add_child(&test->run, parent);
	TEST_ASSERT_VAL("child", child && trap_space__mapping_at(child->process->space, mark));

	trap_code__stop_watching(&test->run, parent, GAP_SANDBOX);
	TEST_ASSERT_VAL("taken out", !has_breakpoint(parent, mark) && test->run.result.gaps);
	TEST_ASSERT_VAL("left in the child", has_breakpoint(child, mark));
	kill(child->tid, SIGKILL);
	waitid(P_PID, child->tid, &(siginfo_t) { .si_pid = 0 }, WEXITED | __WALL);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 traps: code and children", trap_code, trap_test__run(source, check));
