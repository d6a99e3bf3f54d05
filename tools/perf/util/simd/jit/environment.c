// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <pthread.h>
#include <signal.h>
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
#include "options.h"

static struct request {
	const char *language, *variable;
	/* The paths that its program may have */
	const char *programs[5];
	/* The options are @before, the path of the file @helper, and @after. */
	const char *before, *helper, *after;
	/* The reason to give if that file is missing */
	const char *without_helper;
	const char *(*find_harm)(const struct jit_start *start, const char *helper);
	/* With one of @users_options, the runtime writes a jitdump anyway, and perf reads that. */
	const char *users_options[2];
	const char *(*find_option)(const struct jit_start *start, const char * const *options);

	/* Both are empty if the helper is missing. */
	char path[PATH_MAX], options[PATH_MAX + 64];
	/* A sentence for each reason for which a runtime was left alone */
	char refusals[1024];
} requests[JIT_NR_REQUESTS] = {
	[JIT_JAVA] = {
		.language	= "Java",
		.variable	= "JAVA_TOOL_OPTIONS",
		.programs	= { "*/java" },
		.before		= "-agentpath:",
		.helper		= "libperf-jvmti.so",
		.after		= "=memfd",
		.without_helper	=
			"this perf has no agent for the JVM. Install a JDK, such as default-jdk-headless, and then build and install perf again",
		.find_harm	= jit_harm__to_java,
		.users_options	= { "libperf-jvmti.so" },
		.find_option	= jit_options__find_java,
	},
	[JIT_NODE] = {
		.language	= "node",
		.variable	= "NODE_OPTIONS",
		.programs	= { "*/node", "*/nodejs", "*/node[0-9][0-9]", "*/node-[0-9][0-9]" },
		.before		= "--require ",
		.helper		= "perf-node.cjs",
		.after		= " --perf-prof",
		.without_helper	= "this perf was installed without its file perf-node.cjs",
		.find_harm	= jit_harm__to_node,
		.users_options	= { "--perf?prof" },
		.find_option	= jit_options__find_node,
	},
};

/* A process that has run java or node */
struct runtime {
	const struct request *request;
	/* It is a node with perf's options, whose files perf has yet to remove. */
	bool leaves_files;
};

/* When jit_environment__set() was called, or 0 */
static time_t set_at;
/* A struct runtime for each process ID */
static struct simd_table runtimes;
/* The options that the command itself has got, or NULL */
static const struct request *request_of_command;
/* Several threads may ask. This protects @runtimes and the refusals. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A helper is beside perf where that was built, and among the libraries once it is installed. */
static void find_helper(struct request *request)
{
	static const char * const folders[] = { ".", "../lib", "../lib64" };
	char program[PATH_MAX], candidate[PATH_MAX + 32];
	const char *own = dirname(perf_exe(program, sizeof(program))), *quote;

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		scnprintf(candidate, sizeof(candidate), "%s/%s/%s", own, folders[i],
			  request->helper);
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
	size_t used = strlen(request->refusals);
	char sentence[256];
	int length = scnprintf(sentence, sizeof(sentence), "%s%s's code is unknown, as %s.",
			       used ? " " : "", request->language, reason);

	if (!strstr(request->refusals, reason) && used + length < sizeof(request->refusals))
		strcat(request->refusals, sentence);
	return false;
}

static bool may_ask(struct request *request, const struct jit_start *start)
{
	const char *harm;

	if (request->find_option(start, request->users_options))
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

static void add_runtime(pid_t pid, const struct request *request, bool is_asked)
{
	struct runtime *runtime = simd_table__get(&runtimes, pid, sizeof(*runtime));

	if (runtime)
		*runtime = (struct runtime) { request, is_asked && request == &requests[JIT_NODE] };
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
		add_runtime(pid, request, ask_process(request, &start, is_stopped));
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
	request_of_command = request;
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
	if (request_of_command)
		add_runtime(pid, request_of_command, /*is_asked=*/true);
}

time_t jit_environment__take_files(pid_t pid)
{
	struct runtime *runtime;
	time_t since = 0;

	pthread_mutex_lock(&lock);
	runtime = simd_table__find(&runtimes, pid);
	if (runtime && runtime->leaves_files) {
		runtime->leaves_files = false;
		since = set_at;
	}
	pthread_mutex_unlock(&lock);
	return since;
}

bool jit_environment__expects_files(void)
{
	simd_table__for_each(&runtimes, entry) {
		const struct runtime *runtime = entry->pvalue;

		if (runtime->leaves_files && !kill(entry->key, 0))
			return true;
	}
	return false;
}

bool jit_environment__has_seen_java(pid_t pid)
{
	const struct runtime *runtime = simd_table__find(&runtimes, pid);

	return runtime && runtime->request == &requests[JIT_JAVA];
}

const char *jit_environment__refusals(enum jit_request request)
{
	return requests[request].refusals[0] ? requests[request].refusals : NULL;
}
