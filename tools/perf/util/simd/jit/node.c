// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "../../string2.h"
#include "environment.h"
#include "node.h"

static void remove_logs(const struct jit_node *node)
{
	DIR *folder = opendir(node->folder);
	struct dirent *entry;
	char pattern[48];

	if (!folder)
		return;

	scnprintf(pattern, sizeof(pattern), "isolate-0x*-%d-v8.log", node->own_pid);
	while ((entry = readdir(folder))) {
		if (strglobmatch(entry->d_name, pattern))
			unlinkat(dirfd(folder), entry->d_name, 0);
	}
	closedir(folder);
}

/* A script may start node with options of its own, and then wants the files that they give. */
static void read_wishes(pid_t pid, bool *wants_dump, bool *wants_logs)
{
	char path[32], *words;
	size_t size;

	scnprintf(path, sizeof(path), "/proc/%d/cmdline", pid);
	if (filename__read_str(path, &words, &size))
		return;

	for (const char *word = words; word < words + size; word += strlen(word) + 1) {
		*wants_dump |= strglobmatch(word, "--perf[-_]prof*");
		*wants_logs |= !strcmp(word, "--prof") || !strcmp(word, "--log") ||
			       strglobmatch(word, "--log[-_]*");
	}
	free(words);
}

void jit_node__start(struct jit_node *node, pid_t pid, const char *path)
{
	bool wants_dump = !jit_environment__has_asked_node(), wants_logs = false;
	const char *name = strrchr(path, '/') + 1;

	read_wishes(pid, &wants_dump, &wants_logs);
	if (wants_dump)
		return;

	unlink(path);
	if (wants_logs)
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
