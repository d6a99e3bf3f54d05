// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "../../path.h"
#include "start.h"

/* Fields of /proc/PID/stat, by their numbers in proc(5) */
enum { NAME = 2, NUM_THREADS = 20, SIGCATCH = 34, ENV_START = 50 };

const char *jit_start__in_proc(const struct jit_start *start, const char *name,
			       char path[PATH_MAX])
{
	scnprintf(path, PATH_MAX, "/proc/%d/%s", start->memory.pid, name);
	return path;
}

bool jit_words__read(struct jit_words *words, pid_t pid, const char *name)
{
	char path[32];

	scnprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return !filename__read_str(path, &words->text, &words->size);
}

static bool read_stat(pid_t pid, u64 fields[ENV_START + 1])
{
	struct jit_words stat;
	const char *at;

	if (!jit_words__read(&stat, pid, "stat"))
		return false;

	/* The name is in brackets, and may have blanks. */
	at = strrchr(stat.text, ')');
	for (int nr = NAME + 1; at && nr <= ENV_START; nr++) {
		at = strchr(at + 1, ' ');
		fields[nr] = at ? strtoull(at, NULL, 10) : 0;
	}
	free(stat.text);
	return at;
}

bool jit_start__read_process(struct jit_start *start, pid_t pid)
{
	u64 fields[ENV_START + 1];
	char path[PATH_MAX];

	*start = (struct jit_start) { .memory = { pid, -1 } };
	if (!read_stat(pid, fields))
		return false;

	start->environment_address = fields[ENV_START];
	jit_memory__open(&start->memory, pid);
	/* A process has no arguments while its exec is under way. */
	return readlink(jit_start__in_proc(start, "exe", path), start->program, PATH_MAX - 1) > 0 &&
	       jit_words__read(&start->arguments, pid, "cmdline") && start->arguments.size &&
	       jit_words__read(&start->environment, pid, "environ");
}

/*
 * node installs its handler of SIGTERM just before it reads its options. The command java reads
 * them in its second thread.
 */
bool jit_start__is_early(pid_t pid)
{
	u64 fields[ENV_START + 1];

	return read_stat(pid, fields) && fields[NUM_THREADS] == 1 &&
	       !(fields[SIGCATCH] & BIT(SIGTERM - 1));
}

/* Find the file that execvp() would run. */
static bool find_program(const char *name, char program[PATH_MAX])
{
	const char *folder = getenv("PATH") ?: "";
	char path[PATH_MAX];

	if (strchr(name, '/'))
		return realpath(name, program);

	for (;; folder++) {
		int length = strcspn(folder, ":");

		scnprintf(path, sizeof(path), "%.*s%s%s", length, folder, length ? "/" : "", name);
		if (is_regular_file(path) && !access(path, X_OK))
			return realpath(path, program);
		folder += length;
		if (!*folder)
			return false;
	}
}

static bool is_elf(const char *path)
{
	int fd = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	char magic[SELFMAG] = "";
	bool is_read;

	if (fd < 0)
		return false;

	is_read = read(fd, magic, SELFMAG) == SELFMAG;
	close(fd);
	return is_read && !memcmp(magic, ELFMAG, SELFMAG);
}

static bool join(struct jit_words *words, const char * const *strings)
{
	FILE *stream = open_memstream(&words->text, &words->size);

	for (; stream && *strings; strings++)
		fwrite(*strings, strlen(*strings) + 1, 1, stream);
	return stream && !fclose(stream);
}

bool jit_start__read_command(struct jit_start *start, const char **argv)
{
	*start = (struct jit_start) { .memory = { getpid(), -1 } };

	return find_program(argv[0], start->program) && is_elf(start->program) &&
	       join(&start->arguments, argv) &&
	       join(&start->environment, (const char * const *)environ);
}

void jit_start__exit(struct jit_start *start)
{
	jit_memory__close(&start->memory);
	zfree(&start->arguments.text);
	zfree(&start->environment.text);
}

const char *jit_start__variable(const struct jit_start *start, const char *name)
{
	size_t length = strlen(name);

	jit_words__for_each(&start->environment, word) {
		if (!strncmp(word, name, length) && word[length] == '=')
			return word + length + 1;
	}
	return NULL;
}
