/* SPDX-License-Identifier: GPL-2.0 */
/* A traced test program, for the tests of the parts of the tracer. */
#ifndef __PERF_TESTS_TRAP_PROGRAM_H
#define __PERF_TESTS_TRAP_PROGRAM_H

#include <sys/ptrace.h>
#include <sys/wait.h>

#include "simd/trap/task.h"
#include "x86-program.h"

#define DEFAULT_MXCSR	0x1f80

struct trap_test {
	/* NULL for trap_test__run_command() */
	struct test_program *program;
	struct trap_run run;
	struct trap_task *task;
	/* At the task's last stop */
	struct user_regs_struct regs;
};

/* Start @argv, and return what @check says. The task is then at its exec, and has no mappings. */
int trap_test__run_command(const char * const *argv, int (*check)(struct trap_test *test));
/* The same for the program @source, as for test_program__run() */
int trap_test__run(const char *source, int (*check)(struct trap_test *test));
/* Let the task go on with that request of ptrace and @signal. Return its next status. */
int trap_test__resume(struct trap_test *test, int request, long signal);

static inline int trap_test__continue(struct trap_test *test)
{
	return trap_test__resume(test, PTRACE_CONT, 0);
}

#endif /* __PERF_TESTS_TRAP_PROGRAM_H */
