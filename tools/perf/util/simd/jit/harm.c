// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "../../string2.h"
#include "../../x86/image.h"
#include "harm.h"
#include "options.h"

#define HIDDEN_HELPER	"it runs in a container, or as a user who cannot read perf's files"

static const char *clash_with(const char *option)
{
	static char text[128];

	scnprintf(text, sizeof(text), "perf's options do not go with its %.*s",
		  (int)strcspn(option, " \t\r\n\"'="), option);
	return text;
}

/* Has the process this access to @path? Its user owns its folder in /proc. */
static bool has_access(const struct jit_start *start, const char *path, int mode)
{
	char folder[PATH_MAX];
	struct stat owner;
	bool has;

	if (stat(jit_start__in_proc(start, "", folder), &owner))
		return false;

	setfsgid(owner.st_gid);
	setfsuid(owner.st_uid);
	has = !faccessat(AT_FDCWD, path, mode, AT_EACCESS);
	setfsuid(geteuid());
	setfsgid(getegid());
	return has;
}

/* Does @path mean the same file for the process as for perf? */
static bool sees_same_file(const struct jit_start *start, const char *path)
{
	char rooted[PATH_MAX + 32];
	struct stat own, other;

	scnprintf(rooted, sizeof(rooted), "/proc/%d/root%s", start->memory.pid, path);
	return !stat(path, &own) && !stat(rooted, &other) && own.st_dev == other.st_dev &&
	       own.st_ino == other.st_ino;
}

/* Under another root, the C library may be too old for the agent, and node's files would stay. */
static bool can_load(const struct jit_start *start, const char *helper)
{
	return sees_same_file(start, "/") && sees_same_file(start, helper) &&
	       has_access(start, helper, R_OK);
}

/* The path of the dynamic loader that @program names, or "" */
static const char *loader_of(const char *program, char loader[PATH_MAX])
{
	int fd = open(program, O_RDONLY | O_CLOEXEC);
	struct x86_image image;
	GElf_Phdr header;

	memset(loader, 0, PATH_MAX);
	if (fd < 0)
		return loader;

	x86_image__open(&image, fd);
	for (int i = 0; gelf_getphdr(image.elf, i, &header); i++) {
		if (header.p_type == PT_INTERP &&
		    pread(fd, loader, PATH_MAX - 1, header.p_offset) > 0)
			break;
	}
	x86_image__close(&image);
	close(fd);
	return loader;
}

const char *jit_harm__to_java(const struct jit_start *start, const char *helper)
{
	/* A JVM that is to write an archive of classes refuses any native agent. */
	static const char * const of_archives[] = {
		"-Xshare:dump", "-XX:+DumpSharedSpaces", "-XX:ArchiveClassesAtExit",
		"-XX:+AutoCreateSharedArchive", "-XX:+RecordDynamicDumpInfo", "-XX:AOTMode=create",
		NULL
	};
	char loader[PATH_MAX], own[PATH_MAX];
	const char *option;

	if (!can_load(start, helper))
		return HIDDEN_HELPER;
	if (strcmp(loader_of(start->program, loader), loader_of("/proc/self/exe", own)))
		return "it is built for another C library than perf, or for 32 bits";

	option = jit_options__find_java(start, of_archives) ?:
		 jit_options__find_java_elsewhere(start);
	return option ? clash_with(option) : NULL;
}

/* access() lets root write to /proc and the like, but those have no blocks for a new file. */
static bool can_make_files(const struct jit_start *start)
{
	char path[PATH_MAX];
	struct statvfs system;
	struct stat folder;

	jit_start__in_proc(start, "cwd", path);
	if (stat(path, &folder) || statvfs(path, &system))
		return false;

	/* A folder without links has been removed. Some file systems do not count their inodes. */
	return has_access(start, path, W_OK) && folder.st_nlink && system.f_bavail &&
	       (system.f_favail > 1 || !system.f_files);
}

const char *jit_harm__to_node(const struct jit_start *start, const char *helper)
{
	/* node takes "_" for "-" in the name of an option. */
	static const char * const options[] = {
		/* perf would remove the log that these ask for, or not find it. */
		"--prof*", "--log*", "--no?log*", "--nolog*", "--ll?prof",
		/* These keep perf's script from running, or would print what that does. */
		"--permission*", "--experimental?permission*", "--experimental?policy*",
		"--freeze?flags*", "--run", "--run=*", "--experimental?test?coverage",
		"--trace?env*", "--trace?require*",
		/* A snapshot works only with the flags of V8 that it was made with. */
		"--snapshot?blob*", "--build?s*", "--experimental?sea?config*",
		/* These name a file, whose options NODE_OPTIONS would replace. */
		"--env?file*", "--experimental*config?file*",
		/* node would take the jitdump for a change, and restart the program. */
		"--watch*",
		NULL
	};
	/* The same reasons hold for these. A child of --watch has the last. */
	static const char * const variables[] = {
		"NODE_V8_COVERAGE=?*", "NODE_DEBUG=*module*", "WATCH_REPORT_DEPENDENCIES=*", NULL
	};
	const char *option = jit_options__find_node(start, options);

	if (!can_load(start, helper))
		return HIDDEN_HELPER;
	/* V8 would print its log to standard output instead. */
	if (!can_make_files(start))
		return "it cannot write to its current folder";

	jit_words__for_each(&start->environment, word) {
		if (strglobmatch_any(word, variables))
			return clash_with(word);
	}
	return option ? clash_with(option) : NULL;
}
