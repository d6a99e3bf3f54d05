// SPDX-License-Identifier: GPL-2.0
/* A process is put back before an instruction, and left stopped. */
#include <signal.h>

#include "simd/trap/code.h"
#include "simd/trap/step.h"
#include "simd/trap/stop.h"
#include "trap-program.h"

static const char source[] =
	"int main(void)\n"
	"{\n"
	"    double x = 3;\n"
	"    asm volatile(\"int3; addsd %0, %0\" : \"+x\" (x));\n"
	"    return x;\n"
	"}\n";

static int check(struct trap_test *test)
{
	pid_t pid = test->task->tid;
	struct trap_state before;
	int status;

	trap_code__exec(&test->run, test->task);
	TEST_ASSERT_VAL("breakpoint", trap_test__continue(test) == W_STOPCODE(SIGTRAP));
	before.regs = test->regs;
	trap_state__read_vectors(&before, test->task);
	TEST_ASSERT_VAL("step", trap_task__step(test->task, &before.regs).has_run);

	trap_stop__begin(&test->run, test->task, &before);
	TEST_ASSERT_VAL("signal", trap_test__continue(test) == W_STOPCODE(SIGSTOP));
	TEST_ASSERT_VAL("stop", trap_test__resume(test, PTRACE_CONT, SIGSTOP) >> 16 ==
			PTRACE_EVENT_STOP && test->regs.rip == before.regs.rip);
	TEST_ASSERT_VAL("let go", trap_stop__release(&test->run, test->task) &&
			trap_stop__is_done(&test->run));

	/* The addition has run twice, and must count once. */
	kill(pid, SIGCONT);
	TEST_ASSERT_VAL("result", waitpid(pid, &status, 0) == pid && status == W_EXITCODE(6, 0));
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 traps: stops", trap_stop, trap_test__run(source, check));
