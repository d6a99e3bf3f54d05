// SPDX-License-Identifier: GPL-2.0
/* A program that blocks SIGFPE makes a NaN, and notices nothing. */
#include <signal.h>

#include "simd/trap/code.h"
#include "simd/trap/mxcsr.h"
#include "simd/trap/sigfpe.h"
#include "simd/trap/syscalls.h"
#include "trap-program.h"

static const char source[] =
	"#include <math.h>\n"
	"#include <signal.h>\n"
	"volatile double x;\n"
	"int main(void)\n"
	"{\n"
	"    sigset_t set;\n"
	"    sigfillset(&set);\n"
	"    sigprocmask(SIG_BLOCK, &set, 0);\n"
	"    x = x / x;\n"
	"    sigprocmask(SIG_BLOCK, 0, &set);\n"
	"    return !isnan(x) || !sigismember(&set, SIGFPE);\n"
	"}\n";

static int check(struct trap_test *test)
{
	struct trap_run *run = &test->run;
	struct trap_task *task = test->task;
	siginfo_t info;
	int status;

	trap_code__exec(run, task);
	trap_mxcsr__arm(run, task, DEFAULT_MXCSR);
	TEST_ASSERT_VAL("unmasked", trap_mxcsr__read(task) != DEFAULT_MXCSR);
	while ((status = trap_test__resume(test, PTRACE_SYSCALL, 0)) == W_STOPCODE(SIGTRAP | 0x80))
		trap_syscalls__handle(run, task, /*is_seccomp=*/false);

	/* QEMU without KVM raises no SSE exceptions. */
	if (status == W_EXITCODE(0, 0))
		return TEST_SKIP;

	TEST_ASSERT_VAL("trap", status == W_STOPCODE(SIGFPE) &&
			!ptrace(PTRACE_GETSIGINFO, task->tid, 0L, &info));
	TEST_ASSERT_VAL("handled",
			trap_sigfpe__handle(run, task, &info, &status) == SIGFPE_HANDLED &&
			!status && list_is_singular(&run->result.places));
	TEST_ASSERT_VAL("unnoticed", trap_test__continue(test) == W_EXITCODE(0, 0));
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 traps: SIGFPE", trap_sigfpe, trap_test__run(source, check));
