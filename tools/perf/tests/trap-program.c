// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/zalloc.h>

#include "trap-program.h"

static int (*the_check)(struct trap_test *test);
static struct test_program *the_program;

int trap_test__resume(struct trap_test *test, int request, long signal)
{
	int status = -1;

	ptrace(request, test->task->tid, 0L, signal);
	waitpid(test->task->tid, &status, __WALL);
	trap_task__get_regs(test->task, &test->regs);
	return status;
}

static bool add_task(struct trap_test *test, pid_t pid)
{
	struct trap_process *process = zalloc(sizeof(*process));

	test->task = simd_table__get(&test->run.tasks, pid, sizeof(*test->task));
	if (!process || !test->task)
		return false;

	*process = (struct trap_process) { .pid = pid, .space = trap_space__new() };
	*test->task = (struct trap_task) {
		.tid = pid, .process = process, .awaited_call = NR_NONE,
	};
	INIT_LIST_HEAD(&process->threads);
	list_add(&test->task->sibling, &process->threads);
	return process->space;
}

/* No process of a test has a second thread. */
static void free_run(struct trap_run *run)
{
	simd_table__for_each(&run->tasks, entry) {
		const struct trap_task *task = entry->pvalue;

		if (task->process)
			trap_space__put(task->process->space);
		free(task->process);
	}
	simd_table__exit(&run->tasks);
	simd_table__exit(&run->places);
}

/* Return false if the child could not be traced, or has ended without an exec. */
static bool run_to_exec(pid_t pid)
{
	const long options = PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACESYSGOOD |
			     PTRACE_O_EXITKILL;
	int status;

	if (waitpid(pid, &status, WUNTRACED) != pid || ptrace(PTRACE_SEIZE, pid, 0L, options))
		return false;

	kill(pid, SIGCONT);
	while (waitpid(pid, &status, __WALL) == pid && WIFSTOPPED(status)) {
		if (status >> 16 == PTRACE_EVENT_EXEC)
			return true;
		ptrace(PTRACE_CONT, pid, 0L, 0L);
	}
	return false;
}

int trap_test__run_command(const char * const *argv, int (*check)(struct trap_test *test))
{
	struct trap_test test = { .program = the_program, .run.result.watched = BIT(INVALID) };
	int result = TEST_SKIP;
	pid_t pid = fork();

	TEST_ASSERT_VAL("fork", pid >= 0);
	if (!pid) {
		/* In a group of its own, it gets no signal from the terminal. */
		setpgid(0, 0);
		raise(SIGSTOP);
		execvp(argv[0], (char **)argv);
		_exit(127);
	}

	INIT_LIST_HEAD(&test.run.result.places);
	INIT_LIST_HEAD(&test.run.timed_calls);
	if (run_to_exec(pid))
		result = add_task(&test, pid) ? check(&test) : TEST_FAIL;

	free_run(&test.run);

	/* The check may have reaped the child, whose ID is then free. */
	if (!waitpid(pid, NULL, WNOHANG | __WALL)) {
		kill(pid, SIGKILL);
		waitpid(pid, NULL, __WALL);
	}
	return result;
}

static int run(struct test_program *program)
{
	const char * const argv[] = { program->path, NULL };
	int result;

	the_program = program;
	result = trap_test__run_command(argv, the_check);
	the_program = NULL;
	return result;
}

int trap_test__run(const char *source, int (*check)(struct trap_test *test))
{
	the_check = check;
	return test_program__run(source, run);
}
