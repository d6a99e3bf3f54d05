// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <sys/statvfs.h>

#include "../../util.h"
#include "environment.h"

#define AGENT	"libperf-jvmti.so"

static struct jit_command command;
static bool lacks_agent;

static void append(const char *name, const char *option)
{
	const char *old = getenv(name);
	char *both;

	if (!old || !*old) {
		setenv(name, option, /*overwrite=*/1);
	} else if (asprintf(&both, "%s %s", old, option) > 0) {
		setenv(name, both, /*overwrite=*/1);
		free(both);
	}
}

/* The agent is beside perf where that was built, and among the libraries once it is installed. */
static bool find_agent(char path[PATH_MAX])
{
	static const char * const folders[] = { ".", "../lib", "../lib64" };
	char program[PATH_MAX], candidate[PATH_MAX + 32];
	const char *own = dirname(perf_exe(program, sizeof(program)));

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		scnprintf(candidate, sizeof(candidate), "%s/%s/" AGENT, own, folders[i]);
		/*
		 * The JVM does not start with a wrong agent path, and cannot be given a path
		 * that has an equals sign or a double quote.
		 */
		if (realpath(candidate, path) && !strpbrk(path, "=\""))
			return true;
	}
	return false;
}

static void ask_java(void)
{
	static char path[PATH_MAX], option[PATH_MAX + 32];
	const char *quote;

	if (strstr(getenv("JAVA_TOOL_OPTIONS") ?: "", AGENT))
		return;

	lacks_agent = !find_agent(path);
	if (lacks_agent)
		return;

	quote = strpbrk(path, " \t\n'") ? "\"" : "";
	scnprintf(option, sizeof(option), "%s-agentpath:%s=memfd%s", quote, path, quote);
	append("JAVA_TOOL_OPTIONS", option);
	command.java_option = option;
	command.agent = path;
}

/* access() lets root write to /proc and the like, but those have no blocks for a new file. */
bool jit_folder__takes_log(const char *folder)
{
	struct statvfs system;

	return !faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) && !statvfs(folder, &system) &&
	       system.f_bfree;
}

static void ask_node(void)
{
	if (strstr(getenv("NODE_OPTIONS") ?: "", "--perf-prof") || !jit_folder__takes_log("."))
		return;

	append("NODE_OPTIONS", JIT_NODE_OPTION);
	command.node_option = JIT_NODE_OPTION;
}

void jit_environment__set(const char **argv)
{
	command = (struct jit_command) { .argv = argv, .started = time(NULL) };

	/*
	 * Make Julia register its code in LLVM's list for debuggers. numba does so without a
	 * variable.
	 */
	setenv("ENABLE_GDBLISTENER", "1", /*overwrite=*/0);
	ask_java();
	ask_node();
}

struct jit_command jit_environment__command(void)
{
	return command;
}

const char *jit_environment__java_hint(void)
{
	static const char * const hints[] = {
		"Java's code is unknown, as the JVM ran without perf's agent. perf takes that out of JAVA_TOOL_OPTIONS for a JVM in a container, of 32 bits, or whose user cannot read it.",
		"Java's code is unknown, as this perf has no agent for the JVM. Install a JDK, such as default-jdk-headless, and then build and install perf again.",
	};

	return hints[lacks_agent];
}
