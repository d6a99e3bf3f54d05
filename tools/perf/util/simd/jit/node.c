// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <sys/stat.h>

#include "../../string2.h"
#include "environment.h"
#include "node.h"

/* @own_pid is the ID by which the process knows itself, which differs in a namespace. */
static void remove_log(const char *path, pid_t own_pid, time_t since)
{
	DIR *folder = opendir(path);
	struct dirent *entry;
	char pattern[48];
	struct stat log;

	if (!folder)
		return;

	scnprintf(pattern, sizeof(pattern), "isolate-0x*-%d-v8.log", own_pid);
	while ((entry = readdir(folder))) {
		/* An older log is that of another process with the same ID. */
		if (strglobmatch(entry->d_name, pattern) &&
		    !fstatat(dirfd(folder), entry->d_name, &log, 0) && log.st_mtime >= since)
			unlinkat(dirfd(folder), entry->d_name, 0);
	}
	closedir(folder);
}

/* In another mount namespace, @path may mean another file. */
static bool is_file_at(int fd, const char *path)
{
	struct stat own, named;

	return !fstat(fd, &own) && !stat(path, &named) && own.st_dev == named.st_dev &&
	       own.st_ino == named.st_ino;
}

void jit_node__remove_files(pid_t pid, const char *path, int fd)
{
	time_t since = jit_environment__take_files(pid);
	char folder[PATH_MAX];
	const char *name;

	if (!since || !is_file_at(fd, path))
		return;

	unlink(path);
	name = strrchr(path, '/') + 1;
	scnprintf(folder, sizeof(folder), "%.*s", (int)(name - path), path);
	remove_log(folder, atoi(name + strlen("jit-")), since);
}
