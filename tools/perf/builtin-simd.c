// SPDX-License-Identifier: GPL-2.0
/* perf simd: a front for perf record and perf report that needs no register's name. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "util/simd/summary.h"

int __weak simd__trap(int argc __maybe_unused, const char **argv __maybe_unused)
{
	const char *missing = SIMD_MISSING;

	return xregs__mistake("perf simd trap: %s.", missing ?: "this perf was built without it");
}

/* Run @command with @option before the user's arguments. */
static int run(int (*command)(int, const char **), const char *option, int argc, const char **argv)
{
	const char **all = calloc(argc + 2, sizeof(*all));
	int err;

	if (!all)
		return -ENOMEM;

	all[0] = argv[0];
	all[1] = option;
	memcpy(all + 2, argv + 1, (argc - 1) * sizeof(*argv));
	err = command(argc + 1, all);
	free(all);
	return err;
}

int cmd_simd(int argc, const char **argv)
{
	static const char * const usage[] = { "perf simd {record|report|trap} [<options>]", NULL };
	const struct option options[] = { OPT_END() };

	argc = parse_options(argc, argv, options, usage, PARSE_OPT_STOP_AT_NON_OPTION);
	if (argc && strlen(argv[0]) > 2 && strstarts("record", argv[0]))
		return run(cmd_record, "--simd-regs", argc, argv);
	if (argc && strlen(argv[0]) > 2 && strstarts("report", argv[0]))
		return run(cmd_report, "--simd-summary", argc, argv);
	if (argc && !strcmp(argv[0], "trap"))
		return simd__trap(argc, argv);

	usage_with_options(usage, options);
}
