// SPDX-License-Identifier: GPL-2.0
/* A stop cuts a system call short, and the tracer finishes it. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "simd/trap/calls.h"
#include "simd/trap/filter.h"
#include "simd/trap/wakeups.h"
#include "trap-program.h"

static const char source[] =
	"#include <signal.h>\n"
	"int main(void)\n"
	"{\n"
	"    sigset_t set;\n"
	"    sigemptyset(&set);\n"
	"    sigaddset(&set, SIGUSR1);\n"
	"    sigprocmask(SIG_BLOCK, &set, 0);\n"
	"    return sigwaitinfo(&set, 0);\n"
	"}\n";

/* Without a tracer, a call that the filter stops fails with ENOSYS. */
static int check_filter(void)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		trap_filter__install();
		_exit(!kill(getpid(), 0) && kill(getpid(), SIGCONT) && errno == ENOSYS);
	}
	TEST_ASSERT_VAL("filter", waitpid(pid, &status, 0) == pid && status == W_EXITCODE(1, 0));
	return TEST_OK;
}

static int check_wakeups(struct trap_task *task)
{
	struct trap_task sibling = { .is_interrupted = true };

	TEST_ASSERT_VAL("one thread", !trap_wakeups__expect(task, SIGCHLD));
	list_add(&sibling.sibling, &task->process->threads);
	TEST_ASSERT_VAL("two threads", trap_wakeups__expect(task, SIGCHLD));
	list_del(&sibling.sibling);
	return TEST_OK;
}

static int check(struct trap_test *test)
{
	struct trap_task *task = test->task;

	do {
		TEST_ASSERT_VAL("calls", WIFSTOPPED(trap_test__resume(test, PTRACE_SYSCALL, 0)));
	} while (test->regs.orig_rax != NR_RT_SIGTIMEDWAIT);

	trap_task__interrupt(task);
	trap_test__continue(test);
	TEST_ASSERT_VAL("cut short", (long)test->regs.rax == -EINTR);
	TEST_ASSERT_VAL("wake-ups", check_wakeups(task) == TEST_OK);

	trap_call__resume(&test->run, task);
	kill(task->tid, SIGUSR1);
	/* The task stops as the call begins again, and as it ends. */
	trap_test__resume(test, PTRACE_SYSCALL, 0);
	trap_test__resume(test, PTRACE_SYSCALL, 0);
	trap_call__continue(task, &test->regs);
	TEST_ASSERT_VAL("result", trap_test__continue(test) == W_EXITCODE(SIGUSR1, 0));
	return check_filter();
}

DEFINE_SUITE_OF("x86 traps: cut calls", trap_calls, trap_test__run(source, check));
