/* SPDX-License-Identifier: GPL-2.0 */
/* Run a command under the tracer, and report what it raises. */
#ifndef __PERF_SIMD_TRAP_COMMAND_H
#define __PERF_SIMD_TRAP_COMMAND_H

#include <stdbool.h>

#include "exceptions.h"

struct trap_command {
	const char **argv;
	/* A bit for each enum trap_exception */
	unsigned int watched;
	/* Where the report goes, or NULL for standard error */
	const char *path;
	bool json;
	/* End with status 2 if anything has trapped. */
	bool fail;
	/* Leave the program stopped at its first bad number. */
	bool stop;
	/* Set the variables that make runtimes tell of their code. */
	bool jit;
};

/* Return perf's status. If the command dies of a signal, so does perf. */
int trap_command__run(const struct trap_command *command);

#endif /* __PERF_SIMD_TRAP_COMMAND_H */
