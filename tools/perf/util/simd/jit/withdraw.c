// SPDX-License-Identifier: GPL-2.0
/*
 * A command may change its folder, its user or its root before it starts a runtime. A JVM that
 * cannot load perf's agent then fails, and a node that cannot make its log prints that instead.
 *
 * A runtime reads its options some milliseconds after it was mapped. In that time, overwrite
 * perf's option in its environment with blanks. Its code is then unknown, and the report says so.
 * perf simd trap has the process stopped meanwhile. perf record has not, and may come too late.
 */
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../../string2.h"
#include "environment.h"
#include "memory.h"
#include "withdraw.h"

/* The field env_start of /proc/PID/stat, which env_end follows */
#define ENV_START_FIELD	50
/* How long, and how often, to wait for the end of an exec */
#define WAIT_US		50
#define MAX_WAITS	1000

static const char *in_proc(pid_t pid, const char *name, char path[32])
{
	scnprintf(path, 32, "/proc/%d/%s", pid, name);
	return path;
}

/* Return false if the process is gone. @end is 0 while its exec is under way. */
static bool find_environment(pid_t pid, u64 *start, u64 *end)
{
	char path[32], *text, *at;
	size_t size;

	if (filename__read_str(in_proc(pid, "stat", path), &text, &size))
		return false;

	/* The second field is the name, which may have blanks. */
	at = strrchr(text, ')');
	for (int field = 2; at && field < ENV_START_FIELD; field++)
		at = strchr(at + 1, ' ');
	if (at) {
		*start = strtoull(at, &at, 10);
		*end = strtoull(at, NULL, 10);
	}
	free(text);
	return at;
}

/* Find @option as a whole word in the value of @variable, which ends with its "=". */
static char *find_option(char *text, size_t size, const char *variable, const char *option)
{
	char *at = text;

	while (at < text + size && !strstarts(at, variable))
		at += strlen(at) + 1;

	for (; at < text + size && (at = strstr(at, option)); at++) {
		if (strchr("= ", at[-1]) && strchr(" ", at[strlen(option)]))
			return at;
	}
	return NULL;
}

static void withdraw(pid_t pid, const char *variable, const char *option)
{
	size_t length = strlen(option);
	struct jit_memory memory;
	char *text, *found = NULL;
	u64 start = 0, end = 0;

	jit_memory__open(&memory, pid);
	for (int i = 0; i < MAX_WAITS && jit_memory__is_alive(&memory); i++) {
		if (!find_environment(pid, &start, &end) || end > start)
			break;
		usleep(WAIT_US);
	}

	text = end > start ? zalloc(end - start + 1) : NULL;
	if (text && jit_memory__read(&memory, start, text, end - start))
		found = find_option(text, end - start, variable, option);
	if (found) {
		memset(found, ' ', length);
		jit_memory__write(&memory, start + (found - text), found, length);
	}
	free(text);
	jit_memory__close(&memory);
}

/* Does @path mean the same file for the process as for perf? */
static bool sees_same_file(pid_t pid, const char *path)
{
	char rooted[PATH_MAX + 32];
	struct stat own, other;

	scnprintf(rooted, sizeof(rooted), "/proc/%d/root%s", pid, path);
	return !stat(path, &own) && !stat(rooted, &other) && own.st_dev == other.st_dev &&
	       own.st_ino == other.st_ino;
}

static bool is_64_bit(pid_t pid)
{
	unsigned char ident[EI_NIDENT] = "";
	char path[32];
	int fd = open(in_proc(pid, "exe", path), O_RDONLY | O_CLOEXEC);
	bool is_read;

	if (fd < 0)
		return false;

	is_read = read(fd, ident, sizeof(ident)) == sizeof(ident);
	close(fd);
	return is_read && ident[EI_CLASS] == ELFCLASS64;
}

/* Under another root, the C library may be too old for the agent. */
static bool can_load_agent(pid_t pid)
{
	const char *agent = jit_environment__command().agent;

	return !faccessat(AT_FDCWD, agent, R_OK, AT_EACCESS) && sees_same_file(pid, agent) &&
	       sees_same_file(pid, "/") && is_64_bit(pid);
}

static bool can_make_log(pid_t pid)
{
	char path[32];

	return jit_folder__takes_log(in_proc(pid, "cwd", path));
}

/* Call @can with the rights to files that the process has. Its user owns its folder in /proc. */
static bool as_its_user(pid_t pid, bool (*can)(pid_t pid))
{
	struct stat folder;
	char path[32];
	bool result;

	if (stat(in_proc(pid, "", path), &folder))
		return false;

	setfsgid(folder.st_gid);
	setfsuid(folder.st_uid);
	result = can(pid);
	setfsuid(geteuid());
	setfsgid(getegid());
	return result;
}

void jit_option__check(pid_t pid, const char *path)
{
	/* The command "java" maps libjli.so well before libjvm.so. */
	static const char * const of_java[] = { "*/libjli.so", "*/libjvm.so", NULL };
	static const char * const of_node[] = {
		"*/node", "*/nodejs", "*/node[0-9][0-9]", "*/node-[0-9][0-9]", "*/libnode.so*", NULL
	};
	struct jit_command command = jit_environment__command();

	if (command.java_option && strglobmatch_any(path, of_java) &&
	    !as_its_user(pid, can_load_agent))
		withdraw(pid, "JAVA_TOOL_OPTIONS=", command.java_option);
	if (command.node_option && strglobmatch_any(path, of_node) &&
	    !as_its_user(pid, can_make_log))
		withdraw(pid, "NODE_OPTIONS=", command.node_option);
}
