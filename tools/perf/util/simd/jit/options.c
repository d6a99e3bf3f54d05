// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/stat.h>

#include "../../path.h"
#include "../../string2.h"
#include "options.h"

static const char *find_text(const char *text, const char * const *texts)
{
	for (; text && *texts; texts++) {
		if (strstr(text, *texts))
			return *texts;
	}
	return NULL;
}

/* java takes options from the file that an argument "@FILE" names. Write its path to @path. */
static const char *file_of(const struct jit_start *start, const char *word, char path[PATH_MAX])
{
	scnprintf(path, PATH_MAX, "/proc/%d/%s/%s", start->memory.pid,
		  word[1] == '/' ? "root" : "cwd", word + 1);
	return path;
}

/* perf must not read a pipe, as java would miss that text. And /dev/stdin would be perf's own. */
static bool is_stream(const struct jit_start *start, const char *word)
{
	static const char * const of_process[] = { "@/dev/fd/*", "@/dev/stdin", "@/proc/*", NULL };
	char path[PATH_MAX];
	struct stat file;

	return strglobmatch_any(word, of_process) ||
	       (!stat(file_of(start, word, path), &file) && !S_ISREG(file.st_mode) &&
		!S_ISDIR(file.st_mode));
}

static const char *find_in_file(const struct jit_start *start, const char *word,
				const char * const *texts)
{
	char path[PATH_MAX], *text;
	const char *found;
	size_t size;

	if (is_stream(start, word) || !is_regular_file(file_of(start, word, path)) ||
	    filename__read_str(path, &text, &size))
		return NULL;

	found = find_text(text, texts);
	free(text);
	return found;
}

const char *jit_options__find_java(const struct jit_start *start, const char * const *texts)
{
	static const char * const variables[] = {
		"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"
	};
	const char *found = NULL;

	for (size_t i = 0; !found && i < ARRAY_SIZE(variables); i++)
		found = find_text(jit_start__variable(start, variables[i]), texts);

	jit_words__for_each(&start->arguments, word) {
		if (found)
			break;
		found = word[0] == '@' ? find_in_file(start, word, texts) : find_text(word, texts);
	}
	return found;
}

const char *jit_options__find_java_elsewhere(const struct jit_start *start)
{
	static const char * const of_files[] = { "-XX:VMOptionsFile", "-XX:Flags", NULL };
	const char *file = strchr(jit_start__variable(start, "JDK_JAVA_OPTIONS") ?: "", '@');

	jit_words__for_each(&start->arguments, word) {
		if (word[0] == '@' && is_stream(start, word))
			return word;
	}
	return file ?: jit_options__find_java(start, of_files);
}

/* Is @word, which follows @previous, the script? node's own options end there. */
static bool is_script(const char *word, const char *previous)
{
	static const char * const scripts[] = { "*.[jt]s", "*.[cm][jt]s", NULL };
	static const char * const taking_scripts[] = {
		"-r", "--require", "--import", "*loader", "*reporter", NULL
	};

	if (word[0] == '-')
		return false;
	if (previous[0] != '-' || strchr(previous, '='))
		return true;
	/* @word may be the value of the option @previous. */
	return strglobmatch_any(word, scripts) && !strglobmatch_any(previous, taking_scripts);
}

const char *jit_options__find_node(const struct jit_start *start, const char * const *patterns)
{
	const char *variable = jit_start__variable(start, "NODE_OPTIONS") ?: "";
	const char *previous = NULL;
	static char option[128];

	jit_words__for_each(&start->arguments, word) {
		if (previous && is_script(word, previous))
			break;
		if (strglobmatch_any(word, patterns))
			return word;
		previous = word;
	}

	while (*variable) {
		int length = strcspn(variable, " \"");

		scnprintf(option, sizeof(option), "%.*s", length, variable);
		if (strglobmatch_any(option, patterns))
			return option;
		variable += length ?: 1;
	}
	return NULL;
}
