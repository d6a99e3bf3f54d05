// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../../perf-sys.h"
#include "../evlist.h"
#include "../evsel.h"
#include "block.h"
#include "record.h"

#if defined(__i386__) || defined(__x86_64__)
#include <cpuid.h>
#define HOST_IS_X86 true
#else
#define HOST_IS_X86 false
#endif

static const struct perf_event_attr cpu_clock = {
	.type	= PERF_TYPE_SOFTWARE,
	.config	= PERF_COUNT_SW_CPU_CLOCK,
}, cycles = {
	.type	= PERF_TYPE_HARDWARE,
	.config	= PERF_COUNT_HW_CPU_CYCLES,
};

static const struct xregs_set nothing;

static bool cpu_has(const struct xregs_group *group __maybe_unused)
{
#if defined(__i386__) || defined(__x86_64__)
	unsigned int size, unused;

	return group->component == 1 ||
	       (__get_cpuid_count(0xd, group->component, &size, &unused, &unused, &unused) && size);
#else
	return false;
#endif
}

static void set_side(struct perf_event_attr *attr, const struct xregs_set *set,
		     enum xregs_side side)
{
	attr->size = sizeof(*attr);
	attr->sample_simd_regs_enabled = 1;
	/* Ask for a width even without vectors: a width of 0 in a sample means "not captured". */
	attr->sample_simd_vec_reg_qwords = max_t(u32, attr->sample_simd_vec_reg_qwords,
						 set->qwords ?: PERF_X86_XMM_QWORDS);
	if (set->preds)
		attr->sample_simd_pred_reg_qwords = PERF_X86_OPMASK_QWORDS;

	if (side == XREGS_INTR) {
		attr->sample_regs_intr = (attr->sample_regs_intr & XREGS_GPR_MASK) | set->words;
		attr->sample_simd_vec_reg_intr = set->vectors;
		attr->sample_simd_pred_reg_intr = set->preds;
	} else {
		attr->sample_regs_user = (attr->sample_regs_user & XREGS_GPR_MASK) | set->words;
		attr->sample_simd_vec_reg_user = set->vectors;
		attr->sample_simd_pred_reg_user = set->preds;
	}
}

static int try_open(struct perf_event_attr *attr)
{
	int fd;

	attr->disabled = 1;
	fd = sys_perf_event_open(attr, 0, -1, -1, 0);
	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

/* Return the error of opening @event with nothing but @set. */
static int probe_exactly(const struct perf_event_attr *event, const struct xregs_set *set)
{
	struct perf_event_attr attr = {
		.type		= event->type,
		.config		= event->config,
		.precise_ip	= event->precise_ip,
		.sample_type	= PERF_SAMPLE_REGS_USER,
		.exclude_kernel	= 1,
	};

	attr.config1 = event->config1;
	attr.sample_period = 100003;
	set_side(&attr, set, XREGS_USER);
	return try_open(&attr);
}

/* Like probe_exactly(), but on EINVAL try again with @set widened to whole classes. */
static int probe(const struct perf_event_attr *event, const struct xregs_set *set)
{
	struct xregs_set whole = xregs_set__whole(set);
	int err = probe_exactly(event, set);

	return err == EINVAL ? probe_exactly(event, &whole) : err;
}

/*
 * Set @witness to an event that can sample extended registers, for later trial opens. On Linux
 * 7.4 only a core PMU's events can. Return 0, or cpu-clock's errno if none can.
 */
static int find_witness(struct evlist *evlist, struct perf_event_attr *witness)
{
	int err = probe_exactly(&cpu_clock, &nothing);
	struct evsel *evsel;

	*witness = cpu_clock;
	if (!err)
		return 0;

	if (evlist) {
		evlist__for_each_entry(evlist, evsel) {
			*witness = evsel->core.attr;
			witness->precise_ip = 0;
			if (!probe_exactly(witness, &nothing))
				return 0;
		}
	}
	*witness = cycles;
	return probe_exactly(witness, &nothing) ? err : 0;
}

/* Return the first group of which @event cannot sample what @set has, or -1. */
static int first_refused(const struct perf_event_attr *event, const struct xregs_set *set)
{
	for (int i = 0; i < NR_XREGS_GROUPS; i++) {
		struct xregs_set part = xregs_set__within(set, &xregs_groups[i]);

		if (!xregs_set__is_empty(&part) && probe(event, &part) == EINVAL)
			return i;
	}
	return -1;
}

bool xregs_request__add(struct xregs_request *request, const char *name, enum xregs_side side)
{
	struct xregs_set named;

	if (!HOST_IS_X86)
		return false;

	if (!xregs_set__parse(&named, name)) {
		request->err = request->err ?:
			xregs__mistake("Unknown register \"%s\", check man page or run \"perf record %s?\"",
				       name, side == XREGS_INTR ? "-I" : "--user-regs=");
		return true;
	}

	xregs_set__add(&request->set[side], &named);
	if (!*request->first)
		strlcpy(request->first, name, XREGS_NAME_LEN);
	for (int i = 0; i < NR_XREGS_GROUPS; i++) {
		struct xregs_set part = xregs_set__within(&named, &xregs_groups[i]);

		if (!xregs_set__is_empty(&part) && !*request->asked_as[i])
			strlcpy(request->asked_as[i], name, XREGS_NAME_LEN);
	}
	return true;
}

int xregs_request__check(struct xregs_request *request, struct evlist *evlist)
{
	const struct xregs_set xmm0 = { 1, PERF_X86_XMM_QWORDS, 0, 0 };
	struct xregs_set all = request->set[XREGS_USER];
	struct perf_event_attr witness;
	int err, i;

	xregs_set__add(&all, &request->set[XREGS_INTR]);
	if (request->err || xregs_set__is_empty(&all))
		return request->err;

	err = find_witness(evlist, &witness);
	if (err == EINVAL || err == E2BIG || err == EOPNOTSUPP)
		return xregs__mistake("Cannot sample %s: this kernel has no support for extended registers; boot one that has.",
				      request->first);
	/* Any other error will come up again, and be explained, when the events are opened. */
	if (err)
		return 0;

	request->whole_classes = probe_exactly(&witness, &xmm0) == EINVAL;
	i = first_refused(&witness, &all);
	if (i < 0)
		return 0;

	if (cpu_has(&xregs_groups[i]))
		return xregs__mistake("Cannot sample %s: this kernel does not enable %s, which the CPU has; check its version, configuration and command line.",
				      request->asked_as[i], xregs_groups[i].feature);
	return xregs__mistake("Cannot sample %s: this CPU lacks %s; \"perf record --user-regs=?\" lists what it has.",
			      request->asked_as[i], xregs_groups[i].feature);
}

bool xregs__can_sample(const char *name)
{
	struct perf_event_attr witness;
	struct xregs_set set;

	return HOST_IS_X86 && !find_witness(NULL, &witness) && xregs_set__parse(&set, name) &&
	       !probe(&witness, &set);
}

void xregs__list(FILE *fp)
{
	static const char * const names[] = {
		"XMM", "XMM0-15", "XMM16-31", "YMM", "YMM0-15", "YMM16-31", "ZMM", "ZMM0-31",
		"OPMASK", "K0-7", "R16-R31", "SSP", "MXCSR",
	};

	if (!xregs__can_sample("xmm"))
		return;

	fputs("extended registers:", fp);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (xregs__can_sample(names[i]))
			fprintf(fp, " %s", names[i]);
	}
	fputc('\n', fp);
}

/* Older readers cannot skip the new layout, so only a new name turns it on. */
void evsel__config_xregs(struct evsel *evsel, const struct xregs_request *request)
{
	struct xregs_set user = request->set[XREGS_USER], intr = request->set[XREGS_INTR], both;
	struct perf_event_attr *attr = &evsel->core.attr;

	if ((xregs_set__is_empty(&user) && xregs_set__is_empty(&intr)) ||
	    evsel->core.idx < request->first_event)
		return;

	if (!xregs_set__is_empty(&user))
		evsel__set_sample_bit(evsel, REGS_USER);
	if (!xregs_set__is_empty(&intr))
		evsel__set_sample_bit(evsel, REGS_INTR);

	/* The legacy XMM bits of -I are about to get another meaning. */
	intr.vectors |= xregs__requested(attr, XREGS_INTR).vectors;

	if (request->whole_classes) {
		/* The sides share one width, and so one class. */
		both = user;
		xregs_set__add(&both, &intr);
		user.qwords = xregs_set__whole(&both).qwords;
		intr.qwords = user.qwords;
		user = xregs_set__whole(&user);
		intr = xregs_set__whole(&intr);
	}
	set_side(attr, &user, XREGS_USER);
	set_side(attr, &intr, XREGS_INTR);
}

static bool refuses_only_xregs(const struct perf_event_attr *event)
{
	struct perf_event_attr attr = *event;

	attr.sample_simd_regs_enabled = 0;
	attr.sample_type &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR);
	attr.sample_regs_user = 0;
	attr.sample_regs_intr = 0;
	return !try_open(&attr);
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
				 "%s: this event cannot sample extended registers; choose another, such as %s.",
				 evsel__name(evsel),
				 probe_exactly(&cpu_clock, &nothing) ? "cycles" : "cpu-clock");
	}

	for (int side = 0; side < NR_XREGS_SIDES && err == EINVAL && attr->precise_ip; side++) {
		struct xregs_set set = xregs__requested(attr, side), part;
		int group = probe_exactly(attr, &nothing) ? -1 : first_refused(attr, &set);

		if (group < 0)
			continue;

		part = xregs_set__within(&set, &xregs_groups[group]);
		part.qwords = set.qwords;
		return scnprintf(msg, size,
				 "%s: a precise event cannot record %s on this CPU; drop the :p, or use :P to settle for the precision that works.",
				 evsel__name(evsel), xreg__name(xregs_set__first(&part), name));
	}
	return 0;
}
