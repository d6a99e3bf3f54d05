// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "x86-program.h"
#include "x86/symbols.h"

/* The file @path has the source first, and then the program. */
static bool compile(const char *source, const char *path)
{
	FILE *fp = fopen(path, "w");
	char command[160];

	if (!fp)
		return false;

	fputs(source, fp);
	scnprintf(command, sizeof(command), "cc -g -O1 -fno-pie -no-pie -x c - <%s -o %s -lm", path,
		  path);
	return !fclose(fp) && !system(command);
}

static int compile_and_check(struct test_program *program, const char *source,
			     int (*check)(struct test_program *program))
{
	int fd, result;

	if (!compile("int main(void) { return __x86_64__ && __LP64__; }", program->path))
		return TEST_SKIP;

	TEST_ASSERT_VAL("compile", compile(source, program->path));
	fd = open(program->path, O_RDONLY | O_CLOEXEC);
	TEST_ASSERT_VAL("open", fd >= 0 && x86_image__open(&program->image, fd));
	close(fd);

	result = check(program);
	x86_image__close(&program->image);
	return result;
}

int test_program__run(const char *source, int (*check)(struct test_program *program))
{
	struct test_program program = { .path = "/tmp/perf-test-XXXXXX" };
	int fd = mkstemp(program.path), result;

	TEST_ASSERT_VAL("temporary file", fd >= 0);
	close(fd);
	result = compile_and_check(&program, source, check);
	unlink(program.path);
	return result;
}

u64 test_program__address(struct test_program *program, const char *name)
{
	const struct x86_symbol *symbol = x86_image__global(&program->image, name);

	return symbol ? symbol->address : 0;
}
