// SPDX-License-Identifier: GPL-2.0
/* The frames of this machine's Python, if it has one of a known version. */
#include <signal.h>
#include <string.h>

#include "simd/trap/code.h"
#include "simd/trap/python.h"
#include "trap-program.h"

static const char script[] =
	"import os, signal\n"
	"def stop():\n"
	"    os.kill(os.getpid(), signal.SIGUSR1)\n"
	"stop()\n";

static const char * const argv[] = { "python3", "-c", script, NULL };

static int check(struct trap_test *test)
{
	struct trap_frame frames[4];
	int nr;

	/* python3 may be a wrapper. Do not trace its children, which nobody would resume. */
	ptrace(PTRACE_SETOPTIONS, test->task->tid, 0L, (long)PTRACE_O_EXITKILL);
	for (int status = 0; status != W_STOPCODE(SIGUSR1);) {
		status = trap_test__continue(test);
		if (!WIFSTOPPED(status))
			return TEST_SKIP;
	}

	trap_code__exec(&test->run, test->task);
	nr = trap_python__frames(test->task, test->regs.fs_base, frames, ARRAY_SIZE(frames));
	if (nr == TRAP_UNKNOWN_PYTHON)
		return TEST_SKIP;

	TEST_ASSERT_EQUAL("frames", nr, 2);
	TEST_ASSERT_VAL("inner", !strcmp(frames[0].function, "stop") && frames[0].line.line == 3);
	TEST_ASSERT_VAL("outer", !strcmp(frames[1].function, "<module>") &&
			frames[1].line.line == 4);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 traps: Python", trap_python, trap_test__run_command(argv, check));
