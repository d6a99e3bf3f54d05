// SPDX-License-Identifier: GPL-2.0
/* A file's instructions to watch, and a mapping that another one splits. */
#include "simd/trap/space.h"
#include "x86-program.h"

static const char source[] =
	"int main(void) { asm volatile(\".globl mark; mark: ldmxcsr (%rsp)\"); }\n";

static int check(struct test_program *program)
{
	struct trap_file *file = trap_file__get(program->path, program->path);
	struct trap_space *space = trap_space__new();
	const struct trap_mapping *rest;
	const struct trap_watch *watch;

	TEST_ASSERT_VAL("file", file && space);
	watch = trap_file__watch_at(file, test_program__address(program, "mark"));
	TEST_ASSERT_VAL("watch", watch && watch->kind == WATCH_MXCSR && file->nr_watches == 1);

	trap_space__map(space, (struct trap_mapping) { 0x10000, 0x13000, 0, file });
	trap_space__map(space, (struct trap_mapping) { 0x11000, 0x12000, 0, NULL });
	rest = trap_space__mapping_at(space, 0x12fff);
	TEST_ASSERT_VAL("hole", space->nr_mappings == 2 && !trap_space__mapping_at(space, 0x11000));
	TEST_ASSERT_VAL("rest", rest && rest->start == 0x12000 && rest->offset == 0x2000);
	trap_space__put(space);
	return TEST_OK;
}

DEFINE_SUITE_OF("x86 traps: files", trap_space, test_program__run(source, check));
