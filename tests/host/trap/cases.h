/* SPDX-License-Identifier: GPL-2.0 */
/* A program of cases: main() runs the CASE() that its first argument names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "raise.h"

struct named_case {
	const char *name;
	void (*run)(void);
};

#define CASE(name) \
	static void name(void); \
	static struct named_case case_##name __attribute__((used, section("cases"))) = \
		{ #name, name }; \
	static void name(void)

static char **arguments;

int main(int argc, char **argv)
{
	extern struct named_case __start_cases[], __stop_cases[];

	arguments = argv;
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (struct named_case *at = __start_cases; at < __stop_cases; at++) {
		if (!strcmp(at->name, argv[1])) {
			at->run();
			return 0;
		}
	}
	return 99;
}
