// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <sys/stat.h>

#include "../../string2.h"
#include "environment.h"
#include "node.h"

static void remove_logs(const struct jit_node *node)
{
	DIR *folder = opendir(node->folder);
	struct dirent *entry;
	char pattern[48];
	struct stat log;

	if (!folder)
		return;

	scnprintf(pattern, sizeof(pattern), "isolate-0x*-%d-v8.log", node->own_pid);
	while ((entry = readdir(folder))) {
		/* An older log is that of another process with the same ID. */
		if (strglobmatch(entry->d_name, pattern) &&
		    !fstatat(dirfd(folder), entry->d_name, &log, 0) &&
		    log.st_mtime >= jit_environment__command().started)
			unlinkat(dirfd(folder), entry->d_name, 0);
	}
	closedir(folder);
}

/* The files that the user has asked node for */
struct wishes {
	bool dump, logs;
};

static void add_argument(struct wishes *wishes, const char *word)
{
	wishes->dump |= strglobmatch(word, "*--perf[-_]prof*");
	wishes->logs |= strglobmatch(word, "*--prof") || strglobmatch(word, "*--prof *") ||
			!strcmp(word, "--log") || strglobmatch(word, "--log[-_]*");
}

static void add_variable(struct wishes *wishes, const char *word)
{
	if (strstarts(word, "NODE_OPTIONS="))
		wishes->dump |= strstr(word, "--perf-prof") || !strstr(word, JIT_NODE_OPTION);
}

static void add_words(struct wishes *wishes, pid_t pid, const char *name,
		      void (*add)(struct wishes *wishes, const char *word))
{
	char path[32], *words;
	size_t size;

	scnprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	if (filename__read_str(path, &words, &size))
		return;

	for (const char *word = words; word < words + size; word += strlen(word) + 1)
		add(wishes, word);
	free(words);
}

/* A script may give node options of its own. And node may have changed its title, or ended. */
static struct wishes read_wishes(pid_t pid)
{
	const char **argv = jit_environment__command().argv;
	struct wishes wishes = {
		.dump = !argv || !strstr(getenv("NODE_OPTIONS") ?: "", JIT_NODE_OPTION),
	};

	for (; argv && *argv; argv++)
		add_argument(&wishes, *argv);
	add_words(&wishes, pid, "cmdline", add_argument);
	add_words(&wishes, pid, "environ", add_variable);
	return wishes;
}

/* In another mount namespace, @path may mean another file. */
static bool is_file_at(int fd, const char *path)
{
	struct stat own, named;

	return !fstat(fd, &own) && !stat(path, &named) && own.st_dev == named.st_dev &&
	       own.st_ino == named.st_ino;
}

void jit_node__start(struct jit_node *node, pid_t pid, const char *path, int fd)
{
	const char *name = strrchr(path, '/') + 1;
	struct wishes wishes = read_wishes(pid);

	if (wishes.dump || !is_file_at(fd, path))
		return;

	unlink(path);
	if (wishes.logs)
		return;

	*node = (struct jit_node) { pid, atoi(name + strlen("jit-")), strndup(path, name - path) };
	if (node->folder)
		remove_logs(node);
}

void jit_node__follow(struct jit_node *node)
{
	char link[32], folder[PATH_MAX] = "";

	scnprintf(link, sizeof(link), "/proc/%d/cwd", node->pid);
	if (!node->folder || readlink(link, folder, sizeof(folder) - 1) <= 0 ||
	    !strcmp(folder, node->folder))
		return;

	jit_node__end(node);
	node->folder = strdup(folder);
}

void jit_node__end(struct jit_node *node)
{
	if (node->folder)
		remove_logs(node);
	zfree(&node->folder);
}
