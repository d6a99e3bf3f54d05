// SPDX-License-Identifier: GPL-2.0
/* A dso's decoded instructions, by their addresses in it. */
#include <stdlib.h>
#include <linux/err.h>
#include <linux/zalloc.h>

#include "../addr_location.h"
#include "../dso.h"
#include "../hashmap.h"
#include "../map.h"
#include "../maps.h"
#include "../symbol.h"
#include "../thread.h"
#include "decode.h"

#define MAX_INSN_SIZE		15
#define MAX_FUNCTION_SIZE	(256 * 1024)

static size_t hash_address(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool same_address(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

struct simd_site *dso__simd_site(struct dso *dso, u64 addr)
{
	struct hashmap *sites = RC_CHK_ACCESS(dso)->simd_sites;
	struct simd_site *site;

	return sites && hashmap__find(sites, (long)addr, &site) ? site : NULL;
}

static struct simd_site *add_site(struct dso *dso, u64 addr, const struct simd_insn *insn)
{
	struct simd_site *site = dso__simd_site(dso, addr);

	if (site)
		return site;

	site = zalloc(sizeof(*site));
	if (site && hashmap__add(RC_CHK_ACCESS(dso)->simd_sites, (long)addr, site))
		zfree(&site);
	if (site)
		site->insn = *insn;
	return site;
}

/*
 * Decode @size bytes from @start on. Each instruction that no jump leads to gets
 * its predecessor.
 */
static void decode_range(const struct addr_location *al, u64 start, size_t size, bool is_64_bit)
{
	struct machine *machine = maps__machine(thread__maps(al->thread));
	struct dso *dso = map__dso(al->map);
	struct simd_site *site, *last = NULL;
	u8 *code = malloc(size + MAX_INSN_SIZE);
	bool *is_target = zalloc(size);
	struct simd_insn insn;
	struct simd_jump jump;
	bool certain = true;
	ssize_t got = 0;
	size_t at, target;

	if (code && is_target)
		got = dso__data_read_offset(dso, machine, start, code, size + MAX_INSN_SIZE);

	for (at = 0; at < size && (ssize_t)at < got; at += insn.length) {
		if (!simd_insn__decode(&insn, &jump, code + at, got - at, is_64_bit) ||
		    !add_site(dso, start + at, &insn))
			break;

		target = at + insn.length + jump.distance;
		if ((jump.kind == JUMP_RELATIVE || jump.kind == JUMP_MAYBE) && target < size)
			is_target[target] = true;
		/* A branch out of the function is to its cold part, which comes back somewhere. */
		else if (jump.kind == JUMP_MAYBE || jump.kind == JUMP_ANYWHERE)
			certain = false;
	}

	/* What did not decode may have jumps too. */
	for (size_t i = 0; certain && at >= size && i < size; i += last->insn.length ?: size) {
		site = dso__simd_site(dso, start + i);
		site->before = is_target[i] ? NULL : last;
		last = site;
	}
	free(is_target);
	free(code);
}

/* Not if there is only a debug file, or a binary other than the one that ran. */
static bool has_code(struct dso *dso)
{
	enum dso_binary_type type = dso__binary_type(dso);
	enum dso_load_errno err = *dso__load_errno(dso);

	if (!dso__has_symbols(dso) && (err == DSO_LOAD_ERRNO__MISMATCHING_BUILDID ||
				       err == DSO_LOAD_ERRNO__CANNOT_READ_BUILDID))
		return false;

	return type == DSO_BINARY_TYPE__BUILD_ID_CACHE ||
	       type == DSO_BINARY_TYPE__SYSTEM_PATH_DSO ||
	       type == DSO_BINARY_TYPE__NOT_FOUND || dso__is_kcore(dso);
}

static void decode_around(const struct addr_location *al, bool is_64_bit)
{
	struct dso *dso = map__dso(al->map);
	struct symbol *sym = al->sym;

	if (!has_code(dso))
		return;

	if (sym && sym->end > sym->start && symbol__size(sym) <= MAX_FUNCTION_SIZE &&
	    !dso__simd_site(dso, sym->start))
		decode_range(al, sym->start, symbol__size(sym), is_64_bit);
	if (!dso__simd_site(dso, al->addr))
		decode_range(al, al->addr, 1, is_64_bit);
}

struct simd_site *simd_site__find(const struct addr_location *al, bool is_64_bit)
{
	struct dso *dso = al && al->map ? map__dso(al->map) : NULL;
	struct simd_site *site;

	if (!dso)
		return NULL;

	if (!RC_CHK_ACCESS(dso)->simd_sites) {
		struct hashmap *sites = hashmap__new(hash_address, same_address, NULL);

		if (IS_ERR(sites))
			return NULL;
		RC_CHK_ACCESS(dso)->simd_sites = sites;
	}

	site = dso__simd_site(dso, al->addr);
	if (!site) {
		decode_around(al, is_64_bit);
		/* An empty one keeps a failure from being repeated. */
		site = add_site(dso, al->addr, &(struct simd_insn) { .length = 0 });
	}
	return site && site->insn.length ? site : NULL;
}

void dso__free_simd_sites(struct dso *dso)
{
	struct hashmap *sites = RC_CHK_ACCESS(dso)->simd_sites;
	struct hashmap_entry *entry;
	size_t bucket;

	if (!sites)
		return;

	hashmap__for_each_entry(sites, entry, bucket)
		free(entry->pvalue);
	hashmap__free(sites);
}
