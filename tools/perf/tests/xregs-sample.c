// SPDX-License-Identifier: GPL-2.0
#include "../../arch/x86/include/uapi/asm/perf_regs.h"
#include "evlist.h"
#include "evsel.h"
#include "xregs-sample.h"

#define GENERAL_REGISTERS	0xff01ffULL

/* All samples are of one event, which stays in this list to the end. */
static struct evsel *the_evsel(void)
{
	static struct evlist *evlist;
	struct perf_event_attr attr = {
		.size				= sizeof(attr),
		.sample_type			= PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER,
		.sample_regs_user		= GENERAL_REGISTERS | 1ULL << PERF_REG_X86_MXCSR,
		.sample_simd_regs_enabled	= 1,
		.sample_simd_vec_reg_qwords	= 2,
		.sample_simd_vec_reg_user	= 3,
	};
	struct evsel *evsel;

	if (evlist && !evlist__empty(evlist))
		return evlist__first(evlist);

	evlist = evlist__new();
	evsel = evlist ? evsel__new(&attr) : NULL;
	if (!evsel)
		return NULL;

	evlist__add(evlist, evsel);
	/* It is of x86, whatever this machine is. */
	evsel->xregs = (struct xregs_event) {
		.known = true, .has = { true }, .set = { xregs__requested(&attr, XREGS_USER) },
	};
	return evsel;
}

struct xregs_sample *test_sample__make(struct test_registers registers)
{
	static struct {
		struct perf_event_header header;
		u64 ip, abi;
		struct test_registers registers;
	} record = {
		.header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(record) },
		.abi	= PERF_SAMPLE_REGS_ABI_64 | PERF_SAMPLE_REGS_ABI_SIMD,
	};
	static struct perf_sample sample;
	static struct xregs_sample at = { .sample = &sample };

	record.ip = registers.ip;
	record.registers = registers;
	/* Two vectors of two qwords */
	record.registers.counts[0] = 2;
	record.registers.counts[1] = 2;

	at.evsel = the_evsel();
	perf_sample__exit(&sample);
	return at.evsel && !evsel__parse_sample(at.evsel, (void *)&record, &sample) ? &at : NULL;
}
