// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../jit-room.h"
#include "../../string2.h"
#include "../../util.h"
#include "../table.h"
#include "environment.h"
#include "harm.h"

static struct request {
	const char *language, *variable;
	/* The paths that its program may have */
	const char *programs[5];
	/* The options are @before, the path of the file @helper, and @after. */
	const char *before, *helper, *after;
	const char *without_helper;
	const char *(*find_harm)(const struct jit_start *start, const char *helper);

	/* Both are empty if the helper is missing. */
	char path[PATH_MAX], options[PATH_MAX + 64];
	char refusal[256];
} requests[JIT_NR_REQUESTS] = {
	[JIT_JAVA] = {
		"Java", "JAVA_TOOL_OPTIONS", { "*/java" },
		"-agentpath:", "libperf-jvmti.so", "=memfd",
		"this perf has no agent for the JVM. Install a JDK, such as default-jdk-headless, and then build and install perf again",
		jit_harm__to_java,
		.refusal = "Java's code is unknown, as the JVM ran without perf's agent. perf gives that only to the command java, and not with --no-jit.",
	},
	[JIT_NODE] = {
		"node", "NODE_OPTIONS", { "*/node", "*/nodejs", "*/node[0-9][0-9]", "*/node-[0-9][0-9]" },
		"--require ", "perf-node.cjs", " --perf-prof",
		"this perf was installed without its file perf-node.cjs",
		jit_harm__to_node,
	},
};

/* When jit_environment__set() was called, or 0 */
static time_t set_at;
/* A bool for each process ID that java or node has had, and one for the command */
static struct simd_table asked;
static bool is_command_asked;
/* Several threads may ask. This protects @asked and the refusals. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A helper is beside perf where that was built, and among the libraries once it is installed. */
static void find_helper(struct request *request)
{
	static const char * const folders[] = { ".", "../lib", "../lib64" };
	char program[PATH_MAX], candidate[PATH_MAX + 32];
	const char *own = dirname(perf_exe(program, sizeof(program))), *quote;

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		scnprintf(candidate, sizeof(candidate), "%s/%s/%s", own, folders[i], request->helper);
		/* The options have no way to spell these characters. */
		if (!realpath(candidate, request->path) || strpbrk(request->path, "=\"\\"))
			continue;

		quote = strpbrk(request->path, " \t\n'") ? "\"" : "";
		scnprintf(request->options, sizeof(request->options), "%s%s%s%s%s", request->before,
			  quote, request->path, quote, request->after);
		return;
	}
	request->path[0] = '\0';
}

static struct request *request_for(const char *program)
{
	for (int i = 0; i < JIT_NR_REQUESTS; i++) {
		if (strglobmatch_any(program, requests[i].programs))
			return &requests[i];
	}
	return NULL;
}

static bool refuse(struct request *request, const char *reason)
{
	scnprintf(request->refusal, sizeof(request->refusal), "%s's code is unknown, as %s.",
		  request->language, reason);
	return false;
}

/* If the user has asked node for a jitdump, perf reads that one, and leaves its files. */
static bool has_users_dump(const struct jit_start *start)
{
	const char *pattern = "*--perf[-_]prof*";

	jit_words__for_each(&start->arguments, word) {
		if (strglobmatch(word, pattern))
			return true;
	}
	return strglobmatch(jit_start__variable(start, "NODE_OPTIONS") ?: "", pattern);
}

static bool may_ask(struct request *request, const struct jit_start *start)
{
	const char *harm;

	if (request == &requests[JIT_NODE] && has_users_dump(start))
		return false;
	if (!request->path[0])
		return refuse(request, request->without_helper);

	harm = request->find_harm(start, request->path);
	return harm ? refuse(request, harm) : true;
}

/* "NAME=OPTIONS USERS_OPTIONS", from malloc(). perf's come first, so its helper runs first. */
static char *make_variable(const struct request *request, const struct jit_start *start)
{
	const char *users = jit_start__variable(start, request->variable);
	char *variable;

	if (asprintf(&variable, "%s=%s%s%s", request->variable, request->options, users ? " " : "",
		     users ?: "") < 0)
		return NULL;
	return variable;
}

/* Write @size bytes to the process's environment, at the place that @at has in perf's copy. */
static bool overwrite(const struct jit_start *start, const char *at, const char *bytes, size_t size)
{
	u64 address = start->environment_address + (at - start->environment.text);

	return jit_memory__write(&start->memory, address, bytes, size);
}

static bool fill_room(struct request *request, const struct jit_start *start, const char *variable)
{
	const char *users = jit_start__variable(start, request->variable);
	const char *room = jit_start__variable(start, JIT_ROOM);
	size_t length = strlen(variable);

	if (!room)
		return refuse(request, "it has not inherited the variable " JIT_ROOM);

	room -= strlen(JIT_ROOM "=");
	if (length > strlen(room))
		return refuse(request, "its options are too long for perf to add to them");
	if (!overwrite(start, room, variable, length + 1))
		return refuse(request, "perf may not write to its memory");

	if (users)
		overwrite(start, users - strlen(request->variable) - 1, JIT_HIDDEN, 1);
	return true;
}

static bool ask_process(struct request *request, const struct jit_start *start, bool is_stopped)
{
	const char *old = jit_start__variable(start, request->variable);
	char *variable;
	bool is_asked;

	if (old && request->path[0] && strstr(old, request->options))
		return true;
	if (!may_ask(request, start))
		return false;
	if (!jit_start__is_early(start->memory.pid))
		return refuse(request, "perf saw it start too late. Record again, or run it without a script");
	if (!is_stopped)
		return refuse(request, "perf cannot stop it with ptrace. Run it without a script");

	variable = make_variable(request, start);
	is_asked = variable && fill_room(request, start, variable);
	free(variable);
	return is_asked;
}

static void note_asked(pid_t pid, bool is_asked)
{
	bool *entry = simd_table__get(&asked, pid, sizeof(*entry));

	if (entry)
		*entry = is_asked;
}

bool jit_environment__is_runtime(const char *program)
{
	return set_at && request_for(program);
}

void jit_environment__ask(pid_t pid, bool is_stopped)
{
	struct request *request = NULL;
	struct jit_start start;

	pthread_mutex_lock(&lock);
	if (jit_start__read_process(&start, pid))
		request = request_for(start.program);
	if (request)
		note_asked(pid, ask_process(request, &start, is_stopped));
	jit_start__exit(&start);
	pthread_mutex_unlock(&lock);
}

static void ask_command(const struct jit_start *start)
{
	struct request *request = request_for(start->program);
	char *variable = request && may_ask(request, start) ? make_variable(request, start) : NULL;

	if (!variable)
		return;

	setenv(request->variable, strchr(variable, '=') + 1, /*overwrite=*/1);
	free(variable);
	is_command_asked = true;
}

void jit_environment__set(const char **argv)
{
	struct jit_start start;

	/*
	 * Make Julia register its code in LLVM's list for debuggers. numba does so without a
	 * variable.
	 */
	setenv("ENABLE_GDBLISTENER", "1", /*overwrite=*/0);
	jit_room__add();
	for (int i = 0; i < JIT_NR_REQUESTS; i++)
		find_helper(&requests[i]);
	set_at = time(NULL);

	if (jit_start__read_command(&start, argv))
		ask_command(&start);
	jit_start__exit(&start);
}

void jit_environment__set_pid(pid_t pid)
{
	note_asked(pid, is_command_asked);
}

time_t jit_environment__asked_since(pid_t pid)
{
	const bool *is_asked;
	time_t since;

	pthread_mutex_lock(&lock);
	is_asked = simd_table__find(&asked, pid);
	since = is_asked && *is_asked ? set_at : 0;
	pthread_mutex_unlock(&lock);
	return since;
}

const char *jit_environment__refusal(enum jit_request request)
{
	return requests[request].refusal[0] ? requests[request].refusal : NULL;
}
