// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "../perf-sys.h"
#include "evsel.h"
#include "record.h"
#include "xregs-record.h"
#include "../../arch/x86/include/uapi/asm/perf_regs.h"

#if defined(__i386__) || defined(__x86_64__)
#include <cpuid.h>
#define HOST_IS_X86 true
#else
#define HOST_IS_X86 false
#endif

/* What a CPU has or lacks as a whole, and the XSAVE component that shows it. */
static const struct group {
	const char *feature;
	struct xregs_set set;
	unsigned int component;
} groups[] = {
	{ "SSE",		{ 0x0000ffff, PERF_X86_XMM_QWORDS, 0, 0 }, 1 },
	{ "AVX",		{ 0x0000ffff, PERF_X86_YMM_QWORDS, 0, 0 }, 2 },
	{ "AVX-512",		{ 0x0000ffff, PERF_X86_ZMM_QWORDS, 0, 0 }, 6 },
	{ "AVX-512",		{ 0xffff0000, PERF_X86_XMM_QWORDS, 0, 0 }, 7 },
	{ "AVX-512",		{ 0, 0, PERF_X86_SIMD_PRED_MASK, 0 }, 5 },
	{ "APX",		{ 0, 0, 0, PERF_X86_EGPRS_MASK }, 19 },
	{ "shadow stacks",	{ 0, 0, 0, 1ULL << PERF_REG_X86_SSP }, 11 },
};

static bool cpu_has(const struct group *group __maybe_unused)
{
#if defined(__i386__) || defined(__x86_64__)
	unsigned int size, unused;

	return group->component == 1 ||
	       (__get_cpuid_count(0xd, group->component, &size, &unused, &unused, &unused) && size);
#else
	return false;
#endif
}

static void set_side(struct perf_event_attr *attr, const struct xregs_set *set, bool intr)
{
	u64 mask = ((intr ? attr->sample_regs_intr : attr->sample_regs_user) & XREGS_GPR_MASK) |
		   set->words;

	attr->size = sizeof(*attr);
	attr->sample_simd_regs_enabled = 1;
	/* Even without vectors, a width makes a captured block differ from one that is not. */
	attr->sample_simd_vec_reg_qwords = max_t(u32, attr->sample_simd_vec_reg_qwords,
						 set->qwords ?: PERF_X86_XMM_QWORDS);
	if (set->preds)
		attr->sample_simd_pred_reg_qwords = PERF_X86_OPMASK_QWORDS;

	if (intr) {
		attr->sample_regs_intr = mask;
		attr->sample_simd_vec_reg_intr = set->vectors;
		attr->sample_simd_pred_reg_intr = set->preds;
	} else {
		attr->sample_regs_user = mask;
		attr->sample_simd_vec_reg_user = set->vectors;
		attr->sample_simd_pred_reg_user = set->preds;
	}
}

/* Return the error of opening @event, or else cpu-clock, with nothing but @set. */
static int probe(const struct perf_event_attr *event, const struct xregs_set *set)
{
	struct perf_event_attr attr = {
		.type		= event ? event->type : PERF_TYPE_SOFTWARE,
		.config		= event ? event->config : PERF_COUNT_SW_CPU_CLOCK,
		.precise_ip	= event ? event->precise_ip : 0,
		.sample_type	= PERF_SAMPLE_REGS_USER,
		.disabled	= 1,
		.exclude_kernel	= 1,
	};
	int fd;

	attr.sample_period = 100003;
	set_side(&attr, set, false);
	fd = sys_perf_event_open(&attr, 0, -1, -1, 0);
	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

static int probe_nothing(const struct perf_event_attr *event)
{
	return probe(event, &(struct xregs_set) { .words = 0 });
}

/* Return the first group of which @event cannot sample what @set has, and that part. */
static const struct group *first_refused(const struct perf_event_attr *event,
					 const struct xregs_set *set, struct xregs_set *part)
{
	for (const struct group *group = groups; group < groups + ARRAY_SIZE(groups); group++) {
		*part = group->set;
		part->vectors &= part->qwords <= set->qwords ? set->vectors : 0;
		part->preds &= set->preds;
		part->words &= set->words;
		if (!xregs__set_is_empty(part) && probe(event, part) == EINVAL)
			return group;
	}
	return NULL;
}

static void check_available(const struct xregs_set *set, const char *name)
{
	int err = probe_nothing(NULL);
	const struct group *group;
	struct xregs_set part;

	if (err == EINVAL || err == E2BIG || err == EOPNOTSUPP)
		xregs_usage_err("Cannot sample %s: this kernel has no support for extended registers; boot one that has.\n",
				name);

	/* Any other error will come up again, and be explained, when the events are opened. */
	group = err ? NULL : first_refused(NULL, set, &part);
	if (group && cpu_has(group))
		xregs_usage_err("Cannot sample %s: this kernel does not enable %s, which the CPU has; check its version, configuration and command line.\n",
				name, group->feature);
	if (group)
		xregs_usage_err("Cannot sample %s: this CPU lacks %s; \"perf record --user-regs=?\" lists what it has.\n",
				name, group->feature);
}

bool xregs__add_name(struct xregs_set *set, const char *name, bool intr)
{
	struct xregs_set named;

	if (!HOST_IS_X86)
		return false;

	if (!xregs__parse_name(name, &named))
		xregs_usage_err("Unknown register \"%s\", check man page or run \"perf record %s?\"\n",
				name, intr ? "-I" : "--user-regs=");
	check_available(&named, name);

	set->vectors |= named.vectors;
	set->qwords = max(set->qwords, named.qwords);
	set->preds |= named.preds;
	set->words |= named.words;
	return true;
}

void xregs__list(FILE *fp)
{
	static const char * const names[] = {
		"XMM", "XMM0-15", "XMM16-31", "YMM", "YMM0-15", "YMM16-31", "ZMM", "ZMM0-31",
		"OPMASK", "K0-7", "R16-R31", "SSP",
	};
	struct xregs_set set;

	if (!HOST_IS_X86 || probe_nothing(NULL))
		return;

	fputs("extended registers:", fp);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (xregs__parse_name(names[i], &set) && !probe(NULL, &set))
			fprintf(fp, " %s", names[i]);
	}
	fputc('\n', fp);
}

/* Older readers cannot skip the new layout, so only a new name turns it on. */
void evsel__config_xregs(struct evsel *evsel, const struct record_opts *opts)
{
	struct perf_event_attr *attr = &evsel->core.attr;
	struct xregs_set sets[2] = { opts->sample_xregs[0], opts->sample_xregs[1] };

	if (xregs__set_is_empty(&sets[0]) && xregs__set_is_empty(&sets[1]))
		return;

	if (!xregs__set_is_empty(&sets[0]))
		evsel__set_sample_bit(evsel, REGS_USER);
	if (!xregs__set_is_empty(&sets[1]))
		evsel__set_sample_bit(evsel, REGS_INTR);

	/* The legacy XMM bits of -I are about to get another meaning. */
	sets[1].vectors |= xregs__requested(attr, true).vectors;
	for (int intr = 0; intr < 2; intr++)
		set_side(attr, &sets[intr], intr);
}

static const char *first_name(const struct xregs_set *set, char buf[XREGS_NAME_LEN])
{
	if (set->words)
		return xregs__word_name(__builtin_ctzll(set->words), true, buf);

	return xregs__name((struct xreg) { !set->vectors, __builtin_ctz(set->vectors ?: set->preds),
					   set->qwords }, buf);
}

static bool refuses_only_xregs(const struct perf_event_attr *event)
{
	struct perf_event_attr attr = *event;
	int fd;

	attr.disabled = 1;
	attr.sample_simd_regs_enabled = 0;
	attr.sample_type &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR);
	attr.sample_regs_user = 0;
	attr.sample_regs_intr = 0;
	fd = sys_perf_event_open(&attr, 0, -1, -1, 0);
	if (fd < 0)
		return false;
	close(fd);
	return true;
}

int evsel__xregs_strerror(struct evsel *evsel, int err, char *msg, size_t size)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	char name[XREGS_NAME_LEN];

	if (!attr->sample_simd_regs_enabled)
		return 0;

	/* An event that cannot sample at all, or lacks the precision, has EOPNOTSUPP too. */
	if (err == EOPNOTSUPP && (attr->aux_output || refuses_only_xregs(attr))) {
		return scnprintf(msg, size,
				 "%s: this event cannot sample extended registers; choose another, such as cpu-clock.",
				 evsel__name(evsel));
	}

	for (int intr = 0; intr < 2 && err == EINVAL && attr->precise_ip; intr++) {
		struct xregs_set set = xregs__requested(attr, intr), part;

		if (probe_nothing(attr) || !first_refused(attr, &set, &part))
			continue;

		part.qwords = set.qwords;
		return scnprintf(msg, size,
				 "%s: a precise event cannot record %s on this CPU; drop the :p, or use :P to settle for the precision that works.",
				 evsel__name(evsel), first_name(&part, name));
	}
	return 0;
}
