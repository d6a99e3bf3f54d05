// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "event.h"
#include "simd-program.h"
#include "thread.h"

#define PID	100

static int (*the_check)(struct simd_test *test);

static int map_program(struct machine *machine, struct test_program *program)
{
	const struct x86_image *image = &program->image;
	u64 address = test_program__address(program, "main");
	const struct x86_code *code = x86_image__code(image, address);
	struct perf_sample sample = { .cpumode = PERF_RECORD_MISC_USER };
	union perf_event event = {
		.mmap = {
			.pid   = PID,
			.tid   = PID,
			.start = code->address,
			.len   = code->size,
			.pgoff = x86_image__offset(image, code->address),
		},
	};

	strcpy(event.mmap.filename, program->path);
	return machine__process_mmap_event(machine, &event, &sample);
}

static int run(struct test_program *program)
{
	struct simd_test test = { .program = program };
	int result;

	TEST_ASSERT_VAL("machine", !machines__init(&test.machines, /*session=*/NULL));
	addr_location__init(&test.al);
	result = map_program(&test.machines.host, program) ? TEST_FAIL : the_check(&test);

	addr_location__exit(&test.al);
	machines__exit(&test.machines);
	return result;
}

int simd_test__run(const char *source, int (*check)(struct simd_test *test))
{
	the_check = check;
	return test_program__run(source, run);
}

const struct xregs_sample *simd_test__sample(struct simd_test *test, const char *name,
					     struct test_registers registers)
{
	struct thread *thread = machine__findnew_thread(&test->machines.host, PID, PID);
	struct xregs_sample *at;

	registers.ip = test_program__address(test->program, name);
	at = thread ? test_sample__make(registers) : NULL;
	if (at) {
		thread__find_symbol(thread, PERF_RECORD_MISC_USER, registers.ip, &test->al);
		at->al = &test->al;
	}
	thread__put(thread);
	return at;
}
