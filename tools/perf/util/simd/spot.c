// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../addr_location.h"
#include "../dso.h"
#include "../evsel.h"
#include "../map.h"
#include "../maps.h"
#include "../symbol.h"
#include "../thread.h"
#include "../x86/bounds.h"
#include "../x86/libm.h"
#include "../x86/symbols.h"
#include "hooks.h"
#include "neighbours.h"
#include "spot.h"

#define NR_RECENT		1024

struct simd_dso {
	struct simd_binary binary;
	/* It stands for all the code that is in no function. */
	struct simd_function rest;
	/* struct simd_function by its address */
	struct simd_table functions;
	struct simd_table annotations;
};

/* Most samples fall on few addresses. */
static struct recent_spot {
	struct simd_dso *simd;
	u64 offset;
	struct simd_spot spot;
} recent[NR_RECENT];

static struct simd_dso *simd_dso__of(const struct addr_location *al, struct evsel *evsel)
{
	struct dso *dso = map__dso(al->map);
	struct simd_dso *simd = RC_CHK_ACCESS(dso)->simd;

	if (simd)
		return simd;

	simd = zalloc(sizeof(*simd));
	if (!simd)
		return NULL;

	RC_CHK_ACCESS(dso)->simd = simd;
	simd_binary__open(&simd->binary, dso, maps__machine(thread__maps(al->thread)),
			  evsel__session(evsel));
	simd->rest = (struct simd_function) {
		.binary = &simd->binary,
		.name = "[unknown]",
		.is_in_libm = x86_libm__is_file(dso__short_name(dso)),
		.lack = simd->binary.lack ?: LACKS_BOUNDS,
	};
	return simd;
}

void simd_dso__delete(struct simd_dso *simd)
{
	if (!simd)
		return;

	memset(recent, 0, sizeof(recent));
	simd_neighbours__forget();
	simd_table__for_each(&simd->functions, entry)
		simd_function__exit(entry->pvalue);
	simd_table__exit(&simd->functions);
	simd_table__exit(&simd->annotations);
	simd_binary__close(&simd->binary);
	free(simd);
}

struct simd_table *simd_dso__annotations(struct dso *dso)
{
	struct simd_dso *simd = RC_CHK_ACCESS(dso)->simd;

	return simd ? &simd->annotations : NULL;
}

/*
 * Find the function around @address. perf's symbol, which may come from a debug file, has the
 * bounds @of_perf. But perf stretches a symbol without a size over all that is behind it.
 */
static bool find_bounds(struct x86_image *image, u64 address, const struct x86_function *of_perf,
			struct x86_function *bounds)
{
	const struct x86_symbol *own;

	if (x86_image__frame_bounds(image, address, bounds)) {
		if (of_perf && of_perf->start >= bounds->start) {
			bounds->start = of_perf->start;
			bounds->end = min(bounds->end, of_perf->end);
		}
		return true;
	}
	if (!of_perf)
		return false;

	own = x86_image__symbol_at(image, address);
	if (own && !own->size && own->address == of_perf->start)
		return x86_image__function(image, address, bounds);

	*bounds = *of_perf;
	return true;
}

static struct simd_function *find_function(struct simd_dso *simd, const struct addr_location *al,
					   u64 address)
{
	struct x86_image *image = &simd->binary.image;
	struct x86_function of_perf = { .start = 0 }, bounds;
	struct simd_function *function;
	char name[32];

	if (al->sym) {
		of_perf.start = address - (al->addr - al->sym->start);
		of_perf.end = of_perf.start + symbol__size(al->sym);

		function = simd_table__find(&simd->functions, of_perf.start);
		if (function && address - function->code.address < function->code.size)
			return function;
	}

	simd_binary__has_read(&simd->binary);
	if (!find_bounds(image, address, al->sym ? &of_perf : NULL, &bounds))
		return &simd->rest;

	function = simd_table__get(&simd->functions, bounds.start, sizeof(*function));
	if (function && !function->binary) {
		u64 size = bounds.end - bounds.start;

		scnprintf(name, sizeof(name), "%#" PRIx64, bounds.start);
		*function = (struct simd_function) {
			.binary = &simd->binary,
			.code = { x86_image__at(image, bounds.start, size), bounds.start, size,
				  image->elf ? image->is_64_bit : sizeof(long) == 8 },
			.offset = al->addr - (address - bounds.start),
			.has_symbol = al->sym && of_perf.start == bounds.start,
			.lack = simd->binary.lack,
		};
		function->name = function->has_symbol ? al->sym->name : simd_text__intern(name);
		function->is_in_libm = simd->rest.is_in_libm ||
				       x86_libm__is_function(function->name);
	}

	/* In a damaged file, two functions can claim one start. */
	if (function && address - function->code.address >= function->code.size)
		return &simd->rest;
	return function;
}

struct simd_spot simd_spot__of_location(const struct addr_location *al, struct evsel *evsel)
{
	struct recent_spot *known = &recent[(al->addr ^ al->addr >> 10) % NR_RECENT];
	struct simd_dso *simd = al->map && map__dso(al->map) ? simd_dso__of(al, evsel) : NULL;
	u64 address;

	if (!simd)
		return (struct simd_spot) { NULL, al->addr };

	if (known->simd != simd || known->offset != al->addr) {
		address = x86_image__address(&simd->binary.image, al->addr);
		if (address == X86_NOT_LOADED)
			address = map__rip_2objdump(al->map, al->addr);
		*known = (struct recent_spot) {
			simd, al->addr, { find_function(simd, al, address), address },
		};
	}
	return known->spot;
}

bool evsel__has_vectors(struct evsel *evsel)
{
	const struct xregs_event *xregs = evsel__xregs(evsel);

	return xregs->set[XREGS_USER].vectors || xregs->set[XREGS_INTR].vectors;
}

/* A tracepoint's own instruction is of no interest, but the one that trapped may be. */
static bool get_user_ip(const struct xregs_sample *at, u64 *ip)
{
	const struct regs_dump *regs = at->sample->user_regs;

	if (at->sample->cpumode == PERF_RECORD_MISC_USER ||
	    at->evsel->core.attr.type != PERF_TYPE_TRACEPOINT || !evsel__has_vectors(at->evsel) ||
	    !regs || !regs->regs || !(regs->mask >> PERF_REG_X86_IP & 1))
		return false;

	*ip = regs->regs[hweight64(regs->mask & (BIT_ULL(PERF_REG_X86_IP) - 1))];
	return true;
}

bool simd_sample__is_of_user(const struct xregs_sample *at)
{
	u64 ip;

	return at->sample->cpumode == PERF_RECORD_MISC_USER || get_user_ip(at, &ip);
}

struct simd_spot simd_spot__of_sample(const struct xregs_sample *at)
{
	const struct addr_location *given = at->al;
	struct simd_spot spot = { NULL, at->sample->ip };
	u8 cpumode = at->sample->cpumode;
	struct addr_location al;

	if (!given || !given->thread)
		return spot;

	/*
	 * Use @given only if it matches the sample's IP. It may be the location of a caller or
	 * a branch, to which the registers do not belong.
	 */
	if (get_user_ip(at, &spot.address))
		cpumode = PERF_RECORD_MISC_USER;
	else if (given->map && map__map_ip(given->map, spot.address) == given->addr)
		return simd_spot__of_location(given, at->evsel);

	addr_location__init(&al);
	thread__find_symbol(given->thread, cpumode, spot.address, &al);
	if (al.map)
		spot = simd_spot__of_location(&al, at->evsel);
	addr_location__exit(&al);
	return spot;
}

enum simd_lack simd_spot__lack(struct simd_spot spot)
{
	const struct x86_cfg *cfg = &spot.function->cfg;

	if (!simd_function__decode(spot.function))
		return spot.function->lack;
	if (cfg->blocks[x86_cfg__block_at(cfg, spot.address)].is_unknown)
		return LACKS_DECODING;
	return LACKS_NOTHING;
}

struct simd_line simd_spot__line(struct simd_spot spot)
{
	return simd_source__own_line(simd_binary__source(spot.function->binary), spot.address);
}
