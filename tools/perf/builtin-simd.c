// SPDX-License-Identifier: GPL-2.0
/* perf simd: why an x86 loop is slow, and where its numbers go bad. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitmap.h>
#include <linux/err.h>
#include <linux/string.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>
#include <sys/mman.h>

#include "builtin.h"
#include "perf.h"
#include "util/addr_location.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evswitch.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/session.h"
#include "util/simd/hooks.h"
#include "util/simd/results.h"
#include "util/simd/words.h"
#include "util/symbol.h"
#include "util/time-utils.h"
#include "util/tool.h"
#include "util/util.h"
#include "util/xregs/options.h"

#ifdef HAVE_SIMD_TRAP_SUPPORT
#include "util/simd/trap/command.h"
#endif

#define STATUS_ERROR	1

#ifdef HAVE_LIBZYDIS_SUPPORT
struct simd_reader {
	struct perf_tool tool;
	struct simd_results results;
	/* An option has had a mistake, and has said so. */
	bool has_mistake;

	/* The filters that symbol_conf does not have */
	struct xregs_query xregs;
	struct evswitch evswitch;
	const char *time_list, *cpu_list;
	struct perf_time_interval *times;
	int nr_times, times_size, socket;
	DECLARE_BITMAP(cpus, MAX_NR_CPUS);
};

/* Return 1 to drop the sample, 0 to keep it, or an error. */
static int filter_out(struct simd_reader *reader, const struct xregs_sample *at)
{
	const struct perf_sample *sample = at->sample;

	if (perf_time__ranges_skip_sample(reader->times, reader->nr_times, sample->time) ||
	    evswitch__discard(&reader->evswitch, at->evsel))
		return 1;
	if (reader->cpu_list &&
	    (sample->cpu >= MAX_NR_CPUS || !test_bit(sample->cpu, reader->cpus)))
		return 1;
	if (reader->socket >= 0 && at->al->socket != reader->socket)
		return 1;
	if (symbol_conf.hide_unresolved && !at->al->sym)
		return 1;
	return xregs_query__filter_out(&reader->xregs, at) ?: !!at->al->filtered;
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct machine *machine)
{
	struct simd_reader *reader = container_of(tool, struct simd_reader, tool);
	struct addr_location al;
	struct xregs_sample at = { sample->evsel, sample, &al };
	int ret;

	addr_location__init(&al);
	ret = machine__resolve(machine, &al, sample);
	if (!ret)
		ret = simd_results__follow(&reader->results, &at);
	if (!ret)
		ret = filter_out(reader, &at);
	if (!ret)
		ret = simd_results__add(&reader->results, &at);
	addr_location__exit(&al);
	return min(ret, 0);
}

static void init_tool(struct perf_tool *tool)
{
	perf_tool__init(tool, /*ordered_events=*/true);
	tool->sample		= process_sample;
	tool->mmap		= perf_event__process_mmap;
	tool->mmap2		= perf_event__process_mmap2;
	tool->comm		= perf_event__process_comm;
	tool->namespaces	= perf_event__process_namespaces;
	tool->exit		= perf_event__process_exit;
	tool->fork		= perf_event__process_fork;
	tool->lost		= perf_event__process_lost;
	tool->attr		= perf_event__process_attr;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data	= perf_event__process_tracing_data;
#endif
	tool->build_id		= perf_event__process_build_id;
	tool->id_index		= perf_event__process_id_index;
	tool->event_update	= perf_event__process_event_update;
	tool->feature		= perf_event__process_feature;
	tool->ordering_requires_timestamps = true;
}

/* perf's reader warns of a file that was cut short, and then goes on with what is there. */
static bool is_whole(struct perf_session *session)
{
	struct perf_data *data = session->data;
	struct perf_header header = session->header;
	struct perf_file_header on_disk;

	if (perf_data__is_pipe(data))
		return true;

	return !perf_file_header__read(&on_disk, &header, perf_data__fd(data)) &&
	       on_disk.data.size && on_disk.data.offset + on_disk.data.size <= data->file.size;
}

/* perf's reader also skips the records that it cannot make sense of. */
static bool has_skipped_records(struct evlist *evlist)
{
	const struct events_stats *stats = evlist__stats(evlist);

	return stats->nr_unknown_events || stats->nr_unknown_id || stats->nr_unprocessable_samples;
}

static int set_up_filters(struct simd_reader *reader, struct perf_session *session)
{
	int err = evswitch__init(&reader->evswitch, session->evlist, stderr);

	if (!err)
		err = xregs_query__check(&reader->xregs, session->evlist);
	if (!err)
		err = symbol__init(perf_session__env(session));
	if (!err && reader->cpu_list)
		err = perf_session__cpu_bitmap(session, reader->cpu_list, reader->cpus);
	if (!err && reader->time_list)
		err = perf_time__parse_for_ranges(reader->time_list, session, &reader->times,
						  &reader->times_size, &reader->nr_times);
	return err;
}

static int report_on(struct simd_reader *reader, struct perf_session *session)
{
	const char *path = session->data->path;
	int err;

	if (!is_whole(session)) {
		pr_err("%s is incomplete. Was perf record killed, or is it still running?\n", path);
		return -EINVAL;
	}

	err = zstd_init(&session->zstd_data, 0) ?: set_up_filters(reader, session);
	if (err)
		return err;

	err = perf_session__process_events(session);
	if (reader->xregs.err)
		return reader->xregs.err;
	if (err || session->is_cut_short ||
	    (reader->results.failing && has_skipped_records(session->evlist))) {
		pr_err("Not all of %s could be read.\n", path);
		return -EINVAL;
	}

	/* The samples have been read, so their pages need not add to the memory of the report. */
	if (session->one_mmap_addr)
		madvise(session->one_mmap_addr, session->one_mmap_size, MADV_DONTNEED);

	if (!reader->results.json)
		setup_pager();
	return simd_results__fprintf(&reader->results, session->evlist, stdout);
}

static int parse_fail_on(const struct option *option, const char *list, int unset)
{
	struct simd_reader *reader = option->value;

	if (unset)
		reader->results.failing = 0;
	else if (simd_results__fail_on(&reader->results, list))
		reader->has_mistake = true;
	return 0;
}

static int parse_percent_limit(const struct option *option, const char *text, int unset)
{
	*(double *)option->value = unset ? 0 : strtod(text, NULL);
	return 0;
}

static int refuse_sort(const struct option *option, const char *keys __maybe_unused,
		       int unset __maybe_unused)
{
	pr_err("perf simd report has a table of its own; for other keys, use perf report --sort dso,loop,op_width or the like.\n");
	*(bool *)option->value = true;
	return 0;
}

static int simd_report(int argc, const char **argv)
{
	static const char * const usage[] = { "perf simd report [<options>]", NULL };
	struct simd_reader reader = {
		.results = { .min_percent = -1,
			     .profiles = LIST_HEAD_INIT(reader.results.profiles) },
		.xregs = XREGS_QUERY_INIT(reader.xregs),
		.socket = -1,
	};
	struct perf_data data = { .mode = PERF_DATA_MODE_READ };
	bool stdio;
	const struct option options[] = {
		OPT_STRING('i', "input", &data.path, "file", "input file name"),
		OPT_BOOLEAN(0, "stdio", &stdio, "write text, which is the default"),
		OPT_BOOLEAN(0, "json", &reader.results.json, "write JSON"),
		OPT_CALLBACK(0, "fail-on", &reader, "kind,...",
			     "end with status 2 if there is such a finding", parse_fail_on),
		OPT_CALLBACK(0, "percent-limit", &reader.results.min_percent, "percent",
			     "don't show functions under that percent", parse_percent_limit),
		OPT_INCR('v', "verbose", &verbose,
			 "be more verbose, and show the parameters of C++ functions"),
		OPT_BOOLEAN('q', "quiet", &quiet, "do not show any warnings"),
		OPT_BOOLEAN('f', "force", &symbol_conf.force,
			    "don't complain about the file's owner"),
		OPT_STRING('d', "dsos", &symbol_conf.dso_list_str, "dso[,dso...]",
			   "only these dsos"),
		OPT_STRING('c', "comms", &symbol_conf.comm_list_str, "comm[,comm...]",
			   "only these commands"),
		OPT_STRING('S', "symbols", &symbol_conf.sym_list_str, "symbol[,symbol...]",
			   "only these symbols"),
		OPT_STRING(0, "pid", &symbol_conf.pid_list_str, "pid[,pid...]",
			   "only these processes"),
		OPT_STRING(0, "tid", &symbol_conf.tid_list_str, "tid[,tid...]",
			   "only these threads"),
		OPT_STRING('C', "cpu", &reader.cpu_list, "cpu", "only these CPUs"),
		OPT_INTEGER(0, "socket-filter", &reader.socket, "only this socket"),
		OPT_STRING(0, "parallelism", &symbol_conf.parallelism_list_str, "parallelism",
			   "only these levels of parallelism"),
		OPT_STRING(0, "time", &reader.time_list, "str",
			   "only this span of time (start,stop)"),
		OPT_BOOLEAN('U', "hide-unresolved", &symbol_conf.hide_unresolved,
			    "only the samples that have a symbol"),
		OPT_XREGS_FILTER(&reader.xregs),
		OPTS_EVSWITCH(&reader.evswitch),
		OPT_CALLBACK(0, "symfs", NULL, "directory[,layout]", SYMFS_HELP,
			     symbol__config_symfs),
		OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
		OPT_BOOLEAN(0, "ignore-vmlinux", &symbol_conf.ignore_vmlinux, "don't load vmlinux"),
		OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
		OPT_BOOLEAN(0, "demangle", &symbol_conf.demangle,
			    "demangle symbols, which is the default"),
		OPT_CALLBACK('s', "sort", &reader.has_mistake, "key",
			     "not here, but in perf report", refuse_sort),
		OPT_END()
	};
	struct perf_session *session;
	int ret = -EINVAL;

	if (parse_options(argc, argv, options, usage, 0))
		usage_with_options(usage, options);
	if (quiet)
		perf_quiet_option();
	data.force = symbol_conf.force;
	init_tool(&reader.tool);
	if (symbol_conf.parallelism_list_str)
		reader.tool.context_switch = perf_event__process_switch;

	session = reader.has_mistake ? ERR_PTR(ret) : perf_session__new(&data, &reader.tool);
	if (!IS_ERR(session)) {
		ret = report_on(&reader, session);
		simd_results__exit(&reader.results);
		zstd_fini(&session->zstd_data);
		perf_session__delete(session);
	} else if (!reader.has_mistake) {
		pr_err("Cannot read the recording.\n");
	}

	free(reader.times);
	xregs_query__exit(&reader.xregs);
	if (reader.has_mistake || ret == XREGS_EUSAGE)
		return XREGS_EUSAGE;
	return ret < 0 ? STATUS_ERROR : ret;
}
#else
static int simd_report(int argc __maybe_unused, const char **argv __maybe_unused)
{
	pr_err("perf simd report: %s.\n", SIMD_MISSING);
	return STATUS_ERROR;
}
#endif

#ifdef HAVE_SIMD_TRAP_SUPPORT
static int parse_exceptions(const struct option *option, const char *list, int unset)
{
	static const char * const names[] = EXCEPTION_NAMES;

	if (!unset && simd__parse_words(list, names, ARRAY_SIZE(names), option->value))
		return 0;

	pr_err("--on: \"%s\" is no list of exceptions; they are invalid, denormal, divzero, overflow and underflow.\n",
	       list ?: "");
	exit(XREGS_EUSAGE & 0xff);
}

static int simd_trap(int argc, const char **argv)
{
	static const char * const usage[] = { "perf simd trap [<options>] [--] <command>", NULL };
	struct trap_command command = { .argv = argv, .jit = true };
	const struct option options[] = {
	OPT_CALLBACK(0, "on", &command.watched, "exception,...",
		     "invalid, denormal, divzero, overflow or underflow", parse_exceptions),
	OPT_BOOLEAN(0, "json", &command.json, "write the report as JSON"),
	OPT_STRING('o', "output", &command.path, "file",
		   "write the report there, not to standard error"),
	OPT_BOOLEAN(0, "fail", &command.fail, "end with status 2 if anything trapped"),
	OPT_BOOLEAN(0, "stop", &command.stop,
		    "leave the program stopped at its first bad number, for gdb"),
	OPT_BOOLEAN(0, "jit", &command.jit,
		    "ask Julia, the JVM and node for their code, which is the default"),
	OPT_INCR('v', "verbose", &verbose, "tell what the tracer decides"),
	OPT_END()
	};

	if (!parse_options(argc, argv, options, usage, PARSE_OPT_STOP_AT_NON_OPTION))
		usage_with_options(usage, options);
	if (!command.watched)
		command.watched = DEFAULT_EXCEPTIONS;
	return trap_command__run(&command);
}
#else
static int simd_trap(int argc __maybe_unused, const char **argv __maybe_unused)
{
	pr_err("perf simd trap: this perf was built without Zydis, or not for x86-64; install libzydis-dev and libdw-dev, and build it again.\n");
	return STATUS_ERROR;
}
#endif

static int simd_record(int argc, const char **argv)
{
	const char **all = calloc(argc + 3, sizeof(*all));
	int err;

	if (!all)
		return -ENOMEM;

	all[0] = argv[0];
	all[1] = "--simd-regs";
	all[2] = "--jit";
	memcpy(all + 3, argv + 1, (argc - 1) * sizeof(*argv));
	err = cmd_record(argc + 2, all);
	free(all);
	return err;
}

int cmd_simd(int argc, const char **argv)
{
	static const char * const usage[] = { "perf simd {record|report|trap} [<options>]", NULL };
	const struct option options[] = { OPT_END() };

	argc = parse_options(argc, argv, options, usage, PARSE_OPT_STOP_AT_NON_OPTION);
	if (argc && strlen(argv[0]) > 2 && strstarts("record", argv[0]))
		return simd_record(argc, argv);
	if (argc && strlen(argv[0]) > 2 && strstarts("report", argv[0]))
		return simd_report(argc, argv);
	if (argc && !strcmp(argv[0], "trap"))
		return simd_trap(argc, argv);
	usage_with_options(usage, options);
}
