// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <sys/wait.h>

#include "copyfile.h"
#include "debug.h"
#include "simd/jit/catcher.h"
#include "simd/jit/environment.h"
#include "tests.h"

static volatile sig_atomic_t has_ended;

static void on_sigchld(int signal __maybe_unused)
{
	has_ended = true;
}

/* Run @program once a byte has come from the pipe, with the rest of that as its input. */
static pid_t start(const char *program, int pipe[2])
{
	pid_t pid = fork();
	char byte;

	if (pid)
		return pid;

	close(pipe[1]);
	if (read(pipe[0], &byte, 1) == 1 && dup2(pipe[0], STDIN_FILENO) >= 0 && !chdir("/proc"))
		execl(program, program, NULL);
	_exit(1);
}

/* cat stands for node. It never gets past its start, and in /proc, perf must refuse it. */
static int catch_cat(const char *node)
{
	static const char *argv[2] = { "/bin/sh" };
	bool has_ended_early;
	int input[2], status;
	pid_t pid;

	TEST_ASSERT_VAL("set up", !pipe(input) && !copyfile_mode("/bin/cat", node, 0755));
	signal(SIGCHLD, on_sigchld);
	jit_environment__set(argv);
	pid = start(node, input);
	TEST_ASSERT_VAL("start", pid > 0 && jit_catcher__start(pid) && write(input[1], "", 1) == 1);

	for (int i = 0; i < 10000 && !jit_environment__refusals(JIT_NODE); i++)
		usleep(1000);
	jit_catcher__stop();
	has_ended_early = has_ended;
	close(input[1]);

	TEST_ASSERT_VAL("released", waitpid(pid, &status, WUNTRACED) == pid && !status);
	TEST_ASSERT_VAL("seen", jit_environment__refusals(JIT_NODE));
	TEST_ASSERT_VAL("a stop is no end", !has_ended_early);
	return TEST_OK;
}

static int test__jit_catcher(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	char folder[] = "/tmp/perf-test-XXXXXX", node[PATH_MAX];
	int result;

	TEST_ASSERT_VAL("folder", mkdtemp(folder));
	scnprintf(node, sizeof(node), "%s/node", folder);
	result = catch_cat(node);
	unlink(node);
	rmdir(folder);
	return result;
}

DEFINE_SUITE("Generated code: a runtime that is starting", jit_catcher);
