// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../parse-events.h"
#include "../record.h"
#include "summary.h"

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

int simd__config_record(struct record_opts *opts, struct evlist *evlist)
{
	/* Whoever chooses the events, their rate or their registers gets just that. */
	bool twins = evlist__empty(evlist) && opts->user_freq == UINT_MAX &&
		     opts->user_interval == ULLONG_MAX && !*opts->xregs.first;
	bool zmm = add_if_offered(opts, "zmm"), precise = false;
	bool vectors = zmm || add_if_offered(opts, "ymm") || add_if_offered(opts, "xmm");
	struct evsel *evsel;
	int err;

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

	/* There each sample leaves the guest, and perf's usual 4,000 would cost over 2%. */
	if (twins && in_virtual_machine())
		opts->freq = 2203;

	/* Not precise: PEBS has no MXCSR, and IBS not the registers of its IP. */
	err = evlist__empty(evlist) ? parse_event(evlist, "cycles:u") : 0;
	if (err || !vectors || !twins)
		return err;

	/*
	 * Time needs many samples and values few, and a sample with ZMM has 2,200 bytes.
	 * So only a slower twin gets the registers, and a CPU writes under 1 MB a second.
	 */
	opts->xregs.first_event = evlist__nr_entries(evlist);
	return parse_event(evlist, zmm ? "cycles/freq=293/u" : "cycles/freq=997/u");
}
