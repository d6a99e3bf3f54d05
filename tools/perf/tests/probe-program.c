// SPDX-License-Identifier: GPL-2.0
#include <linux/types.h>

#include "dwarf-aux.h"
#include "probe-event.h"
#include "probe-program.h"

static const char source[] =
	"struct point { double x; int n; };\n"
	"struct list { struct list *next; float values[4]; };\n"
	"int factor = 1, total;\n"
	"__attribute__((noinline))\n"
	"struct point probed(struct point point, double factor, struct list *list)\n"
	"{\n"
	"    point.x *= factor;\n"
	"    point.n += list->values[2] + total;\n"
	"    return point;\n"
	"}\n"
	"int main(void)\n"
	"{\n"
	"    struct list list = { 0, { factor } };\n"
	"    struct point point = probed((struct point) { factor, total }, total, &list);\n"
	"    return point.x > point.n;\n"
	"}\n";

static int (*the_check)(struct probe_test *test);

static int find_function(struct probe_test *test, struct probe_target *target,
			 struct test_program *program)
{
	Dwarf *dwarf = x86_image__find_dwarf(&target->image, program->path, /*debug_path=*/NULL);
	u64 address = test_program__address(program, "probed");
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit, die;

	do {
		TEST_ASSERT_VAL("unit", !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL));
	} while (!die_find_realfunc(&unit, address, &die));

	probe_function__init(&test->function, &die, target);
	TEST_ASSERT_VAL("parameters", die_find_variable_at(&die, "point", address, &test->point) &&
			die_find_variable_at(&die, "factor", address, &test->factor) &&
			die_find_variable_at(&die, "list", address, &test->list));
	return TEST_OK;
}

static int run(struct test_program *program)
{
	struct perf_probe_event pev = { .uprobes = true, .target = program->path };
	struct probe_test test;
	int result;

	probe_target__open(&pev);
	TEST_ASSERT_VAL("target", pev.x86);
	result = find_function(&test, pev.x86, program);
	if (result == TEST_OK)
		result = the_check(&test);
	probe_target__close(&pev);
	return result;
}

int probe_test__run(int (*check)(struct probe_test *test))
{
	the_check = check;
	return test_program__run(source, run);
}
