// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "../../path.h"
#include "../../string2.h"
#include "../../x86/image.h"
#include "harm.h"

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
		if (header.p_type == PT_INTERP && pread(fd, loader, PATH_MAX - 1, header.p_offset) < 0)
			break;
	}
	x86_image__close(&image);
	close(fd);
	return loader;
}

static const char *find_java_option(const char *text)
{
	static const char * const options[] = {
		/* A JVM that is to write an archive of classes refuses any native agent. */
		"-Xshare:dump", "-XX:+DumpSharedSpaces", "-XX:ArchiveClassesAtExit",
		"-XX:+AutoCreateSharedArchive", "-XX:+RecordDynamicDumpInfo", "-XX:AOTMode=create",
		/* These name a file, which may have one of those. */
		"-XX:VMOptionsFile", "-XX:Flags",
	};

	for (size_t i = 0; text && i < ARRAY_SIZE(options); i++) {
		if (strstr(text, options[i]))
			return options[i];
	}
	return NULL;
}

/* The argument @word is "@FILE". perf must not read a pipe, as java would then miss that text. */
static const char *find_java_option_in_file(const struct jit_start *start, const char *word)
{
	char path[PATH_MAX + 32], *text;
	const char *found;
	size_t size;

	scnprintf(path, sizeof(path), "/proc/%d/%s/%s", start->memory.pid,
		  word[1] == '/' ? "root" : "cwd", word + 1);
	if (strstarts(word, "@/dev/fd/") || strstarts(word, "@/dev/stdin") ||
	    strstarts(word, "@/proc/") || (!access(path, F_OK) && !is_regular_file(path)))
		return word;
	if (filename__read_str(path, &text, &size))
		return NULL;

	found = find_java_option(text);
	free(text);
	return found;
}

const char *jit_harm__to_java(const struct jit_start *start, const char *helper)
{
	const char *for_launcher = jit_start__variable(start, "JDK_JAVA_OPTIONS");
	const char *option = find_java_option(for_launcher);
	char loader[PATH_MAX], own[PATH_MAX];

	if (!can_load(start, helper))
		return HIDDEN_HELPER;
	if (strcmp(loader_of(start->program, loader), loader_of("/proc/self/exe", own)))
		return "it is built for another C library than perf, or for 32 bits";

	if (!option && for_launcher)
		option = strchr(for_launcher, '@');
	if (!option)
		option = find_java_option(jit_start__variable(start, "JAVA_TOOL_OPTIONS"));
	if (!option)
		option = find_java_option(jit_start__variable(start, "_JAVA_OPTIONS"));
	jit_words__for_each(&start->arguments, word) {
		if (!option && word[0] == '@')
			option = find_java_option_in_file(start, word);
		else if (!option)
			option = find_java_option(word);
	}
	return option ? clash_with(option) : NULL;
}

/* node takes "_" for "-" in the name of an option. */
static bool clashes_in_node(const char *word)
{
	static const char * const options[] = {
		/* perf would remove the log that these ask for. */
		"--prof*", "--log*", "--ll?prof",
		/* These keep perf's script from running, or would list it as the program's. */
		"--permission*", "--experimental?permission*", "--experimental?policy*",
		"--freeze?flags*", "--run", "--run=*", "--experimental?test?coverage",
		/* A snapshot works only with the flags of V8 that it was made with. */
		"--snapshot?blob*", "--build?s*", "--experimental?sea?config*",
		/* These name a file, whose options NODE_OPTIONS would replace. */
		"--env?file*", "--experimental*config?file*",
		NULL
	};

	return strglobmatch_any(word, options);
}

static const char *find_clash_in_variable(const char *options)
{
	char *copy = strdup(options ?: ""), *rest = copy;
	const char *clash = NULL, *word;

	while (!clash && (word = strsep(&rest, " \""))) {
		if (clashes_in_node(word))
			clash = clash_with(word);
	}
	free(copy);
	return clash;
}

/* node's own options end at the script. A word that follows an option may be its value. */
static const char *find_clash_in_arguments(const struct jit_words *arguments)
{
	bool may_be_value = true;

	jit_words__for_each(arguments, word) {
		if (word[0] != '-' && !may_be_value)
			break;
		if (clashes_in_node(word))
			return clash_with(word);
		may_be_value = word[0] == '-' && !strchr(word, '=');
	}
	return NULL;
}

/* access() lets root write to /proc and the like, but those have no blocks for a new file. */
static bool can_make_file(const struct jit_start *start)
{
	char folder[PATH_MAX];
	struct statvfs system;

	jit_start__in_proc(start, "cwd", folder);
	return has_access(start, folder, W_OK) && !statvfs(folder, &system) && system.f_bavail &&
	       (system.f_favail > 1 || !system.f_files);
}

const char *jit_harm__to_node(const struct jit_start *start, const char *helper)
{
	const char *coverage = jit_start__variable(start, "NODE_V8_COVERAGE");

	if (!can_load(start, helper))
		return HIDDEN_HELPER;
	/* V8 would print its log to standard output instead. */
	if (!can_make_file(start))
		return "it cannot write to its current folder";
	if (coverage && *coverage)
		return clash_with("NODE_V8_COVERAGE");

	return find_clash_in_arguments(&start->arguments) ?:
	       find_clash_in_variable(jit_start__variable(start, "NODE_OPTIONS"));
}
