// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "x86-program.h"
#include "x86/symbols.h"

static bool compile(const char *source, const char *path)
{
	char command[128];
	FILE *compiler;

	scnprintf(command, sizeof(command), "cc -g -O1 -fno-pie -no-pie -x c - -o %s -lm", path);
	compiler = popen(command, "w");
	if (!compiler)
		return false;

	fputs(source, compiler);
	return !pclose(compiler);
}

int test_program__run(const char *source, int (*check)(struct test_program *program))
{
	struct test_program program = { .path = "/tmp/perf-test-XXXXXX" };
	int fd = mkstemp(program.path), result = TEST_SKIP;

	TEST_ASSERT_VAL("temporary file", fd >= 0);
	close(fd);

	fd = compile(source, program.path) ? open(program.path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd >= 0) {
		if (x86_image__open(&program.image, fd) && program.image.is_64_bit)
			result = check(&program);
		x86_image__close(&program.image);
		close(fd);
	}
	unlink(program.path);
	return result;
}

u64 test_program__address(struct test_program *program, const char *name)
{
	const struct x86_symbol *symbol = x86_image__global(&program->image, name);

	return symbol ? symbol->address : 0;
}
