// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "../../time-utils.h"
#include "../../xregs/names.h"
#include "output.h"
#include "print.h"
#include "task.h"

/* Drafts take at most about one part in this many of the tracer's time. */
#define DRAFT_RATIO	20

int trap_output__open(struct trap_output *output, const char *path)
{
	char ranked[PATH_MAX + 16];
	struct stat file;
	int rank;

	if (!path || !strcmp(path, "-")) {
		output->fd = fcntl(path ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
		return 0;
	}

	/*
	 * The ranks of an MPI job all get the same options, so append the rank to the file's
	 * name. A device or a pipe can be shared, and keeps its name.
	 */
	rank = trap_rank__of(getpid());
	if (rank != TRAP_NO_RANK && (stat(path, &file) || S_ISREG(file.st_mode))) {
		scnprintf(ranked, sizeof(ranked), "%s.%d", path, rank);
		path = ranked;
	}

	output->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (output->fd < 0)
		return xregs__mistake("perf simd trap: cannot write to %s: %s.", path,
				      strerror(errno));

	/* A name such as /dev/stdout is a link to a file that the program writes too. */
	output->is_rewritable = !lstat(path, &file) && S_ISREG(file.st_mode);
	return 0;
}

int trap_output__write(struct trap_output *output, const struct trap_result *result)
{
	char *text = NULL;
	size_t size;
	FILE *fp = open_memstream(&text, &size);
	int err;

	if (!fp)
		return -1;

	if (output->json)
		trap_result__fprintf_json(result, fp);
	else
		trap_result__fprintf(result, fp);
	err = fclose(fp);

	if (!err && output->is_rewritable)
		err = lseek(output->fd, 0, SEEK_SET);
	if (!err && writen(output->fd, text, size) < 0)
		err = -1;
	if (!err && output->is_rewritable)
		err = ftruncate(output->fd, size);
	free(text);
	return err;
}

bool trap_output__draft(struct trap_output *output, struct trap_result *result)
{
	u64 start = rdclock();

	if (!output->is_rewritable)
		return true;
	if (start - output->drafted_at < DRAFT_RATIO * output->draft_cost)
		return false;

	result->gaps |= BIT(GAP_UNFINISHED);
	trap_output__write(output, result);
	result->gaps &= ~BIT(GAP_UNFINISHED);
	output->drafted_at = rdclock();
	output->draft_cost = output->drafted_at - start;
	return true;
}
