// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../callchain.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../parse-events.h"
#include "../record.h"
#include "record.h"

#if defined(__i386__) || defined(__x86_64__)
#include "../../arch/x86/util/cpuid.h"
#endif

static bool in_virtual_machine(void)
{
	unsigned int features = 0;
#if defined(__i386__) || defined(__x86_64__)
	unsigned int unused;

	cpuid(1, 0, &unused, &unused, &features, &unused);
#endif
	return features >> 31;
}

static bool add_if_offered(struct record_opts *opts, const char *name)
{
	return xregs__can_sample(name) && xregs_request__add(&opts->xregs, name, XREGS_USER);
}

/*
 * Sample the general registers, except for a tracepoint. They hold each loop's counter and
 * pointers, and any x86-64 kernel can sample them.
 */
static void add_general_registers(struct evsel *evsel __maybe_unused)
{
#ifdef __x86_64__
	struct perf_event_attr *attr = &evsel->core.attr;

	if (attr->type == PERF_TYPE_TRACEPOINT)
		return;

	evsel__set_sample_bit(evsel, REGS_USER);
	attr->sample_regs_user |= SIMD_GPRS_MASK;

	/*
	 * Sample the top of the stack only if call chains are off. With both, perf report would
	 * try to unwind that stack.
	 */
	if (!callchain_param.enabled) {
		evsel__set_sample_bit(evsel, STACK_USER);
		attr->sample_stack_user = SIMD_STACK_BYTES;
	}
#endif
}

int simd__config_record(struct record_opts *opts, struct evlist *evlist)
{
	/*
	 * Add the second, slower event only if the user has chosen no events, no sampling rate
	 * and no registers.
	 */
	bool twins = evlist__empty(evlist) && opts->user_freq == UINT_MAX &&
		     opts->user_interval == ULLONG_MAX && !*opts->xregs.first;
	bool zmm = add_if_offered(opts, "zmm"), precise = false;
	bool vectors = zmm || add_if_offered(opts, "ymm") || add_if_offered(opts, "xmm");
	struct evsel *evsel;
	int err = 0;

	evlist__for_each_entry(evlist, evsel) {
		precise |= evsel->core.attr.precise_ip;
		/* A tracepoint's own IP is the kernel's. */
		if (vectors && evsel->core.attr.type == PERF_TYPE_TRACEPOINT)
			opts->sample_user_regs |= 1ULL << PERF_REG_X86_IP;
	}
	if (zmm)
		add_if_offered(opts, "opmask");
	if (vectors && !precise)
		add_if_offered(opts, "mxcsr");

	/*
	 * In a guest, each sample is an exit to the host, and perf's usual rate would cost over 2%.
	 */
	if (twins && in_virtual_machine())
		opts->freq = 1249;

	/* The event is not precise, as PEBS has no MXCSR and IBS not the registers of its IP. */
	if (evlist__empty(evlist))
		err = parse_event(evlist, "cycles:u");

	/*
	 * A time profile needs many samples, register values need few, and a sample with ZMM
	 * has 2,600 bytes. So only a second event with a lower rate gets the registers, and
	 * each CPU writes under 1 MB a second.
	 */
	if (twins && !err) {
		opts->xregs.first_event = evlist__nr_entries(evlist);
		err = parse_event(evlist, zmm ? "cycles/freq=277/u" : "cycles/freq=701/u");
	}

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.idx >= opts->xregs.first_event)
			add_general_registers(evsel);
	}
	return err;
}
