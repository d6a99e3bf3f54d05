// SPDX-License-Identifier: GPL-2.0
/*
 * Installed as PREFIX/bin/perf-xregs, this runs the patched perf with its own
 * scripts and manual. It is not a shell script, as a shell drops or changes
 * variables, and perf hands its environment on to the command that it measures.
 */
#define _GNU_SOURCE
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* The status that a shell gives for a command that it cannot find. */
#define CANNOT_RUN 127

static char *join(const char *first, const char *second, const char *third)
{
	char *text;

	if (asprintf(&text, "%s%s%s", first, second, third) < 0)
		err(CANNOT_RUN, "asprintf");
	return text;
}

/* Find PREFIX from this program's own path, so that an installation can be moved. */
static char *own_folder(void)
{
	const char *self = (const char *)getauxval(AT_EXECFN);
	char *path = realpath(self, NULL);

	if (!path)
		err(CANNOT_RUN, "%s", self);
	for (int level = 0; level < 2 && strchr(path, '/'); level++)
		*strrchr(path, '/') = '\0';
	return join(path, "/lib/", "linux-perf-xregs");
}

/* "perf help" and "perf COMMAND --help" run man(1), and no command of the user's. */
static bool shows_manual(char **args)
{
	for (; *args && **args == '-'; args++) {
		if (!strcmp(*args, "--help"))
			return true;
	}
	if (!args[0])
		return false;
	return !strcmp(args[0], "help") || (args[1] && !strcmp(args[1], "--help"));
}

int main(int argc, char **argv)
{
	char **args = calloc(argc + 2, sizeof(*args));
	const char *own = own_folder();

	if (!args)
		err(CANNOT_RUN, "calloc");
	args[0] = join(own, "/bin/", "perf");
	args[1] = join("--exec-path=", own, "/libexec/perf-core");
	for (int i = 1; i < argc; i++)
		args[i + 1] = argv[i];

	if (shows_manual(args + 2)) {
		const char *others = getenv("MANPATH");

		setenv("MANPATH", join(own, "/share/man:", others ? others : ""), 1);
	}
	execv(args[0], args);
	err(CANNOT_RUN, "%s", args[0]);
}
