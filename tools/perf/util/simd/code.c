// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../addr_location.h"
#include "../data.h"
#include "../debug.h"
#include "../dso.h"
#include "../elf-image.h"
#include "../evsel.h"
#include "../hashmap.h"
#include "../map.h"
#include "../maps.h"
#include "../session.h"
#include "../string2.h"
#include "../symbol.h"
#include "../thread.h"
#include "../vdso.h"
#include "code.h"
#include "hooks.h"
#include "site.h"
#include "source.h"

#define MAX_FUNCTION_SIZE	(1024 * 1024)
#define NR_RECENT		1024

struct simd_dso {
	struct dso *dso;
	struct machine *machine;
	struct elf_image image;
	bool is_64_bit;
	unsigned int lookups;
	/* It stands for all that has no function. Its lack is the file's, if that has one. */
	struct simd_function *rest;
	/* struct simd_function by start, and simd_dso__notes() by address */
	struct hashmap functions, notes;
};

/* Most samples fall on few addresses. */
static struct simd_place recent[NR_RECENT];

static size_t hash_key(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool same_key(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

void simd_map__init(struct hashmap *map)
{
	hashmap__init(map, hash_key, same_key, NULL);
}

void simd_map__exit(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

void *simd_map__get(struct hashmap *map, long key, size_t size)
{
	void *value = NULL;

	if (hashmap__find(map, key, &value) || !size)
		return value;

	value = zalloc(size);
	if (value && hashmap__add(map, key, value))
		zfree(&value);
	return value;
}

/* Not if there is only a debug file, or a binary whose build ID is not the recorded one. */
static bool has_code(struct dso *dso)
{
	enum dso_binary_type type = dso__binary_type(dso);
	enum dso_load_errno err = *dso__load_errno(dso);

	if (!dso__has_symbols(dso) && (err == DSO_LOAD_ERRNO__MISMATCHING_BUILDID ||
				       err == DSO_LOAD_ERRNO__CANNOT_READ_BUILDID))
		return false;

	return type == DSO_BINARY_TYPE__BUILD_ID_CACHE ||
	       type == DSO_BINARY_TYPE__SYSTEM_PATH_DSO || type == DSO_BINARY_TYPE__NOT_FOUND ||
	       dso__is_kcore(dso);
}

/* Without a recorded build ID, a binary that is newer than the recording has been rebuilt. */
static bool is_rebuilt(struct dso *dso, int fd, struct perf_session *session)
{
	struct stat binary, data;

	if (!session || !session->data || perf_data__is_pipe(session->data) || dso__kernel(dso) ||
	    dso__is_vdso(dso) || fstat(fd, &binary) || fstat(perf_data__fd(session->data), &data))
		return false;
	if (dso__has_build_id(dso) && (!dso__id(dso)->mmap2_valid ||
				       perf_header__has_feat(&session->header, HEADER_BUILD_ID)))
		return false;

	return binary.st_mtim.tv_sec != data.st_mtim.tv_sec ?
	       binary.st_mtim.tv_sec > data.st_mtim.tv_sec :
	       binary.st_mtim.tv_nsec > data.st_mtim.tv_nsec;
}

static enum simd_lack open_file(struct simd_dso *simd, struct evsel *evsel)
{
	const char *name = dso__long_name(simd->dso);
	struct dso *dso = simd->dso;
	GElf_Ehdr header;
	bool usable;
	int fd;

	if (is_perf_pid_map_name(name) || is_anon_memory(name))
		return LACKS_JITDUMP;
	if (!has_code(dso) || !dso__data_get_fd(dso, simd->machine, &fd))
		return dso__kernel(dso) ? LACKS_KERNEL : LACKS_FILE;

	usable = dso__is_kcore(dso) ||
		 (!is_rebuilt(dso, fd, evsel ? evsel__session(evsel) : NULL) &&
		  elf_image__open(&simd->image, fd));
	dso__data_put_fd(dso);

	simd->is_64_bit = sizeof(long) == 8;
	if (gelf_getehdr(simd->image.elf, &header)) {
		simd->is_64_bit = header.e_machine == EM_X86_64;
		usable = simd->is_64_bit || header.e_machine == EM_386;
	}
	return usable ? LACKS_BOUNDS : LACKS_FILE;
}

static struct simd_dso *simd_dso__of(const struct addr_location *al, struct evsel *evsel)
{
	struct dso *dso = al->map ? map__dso(al->map) : NULL;
	struct simd_dso *simd = dso ? RC_CHK_ACCESS(dso)->simd : NULL;

	if (simd || !dso)
		return simd;

	simd = zalloc(sizeof(*simd) + sizeof(*simd->rest));
	if (!simd)
		return NULL;

	RC_CHK_ACCESS(dso)->simd = simd;
	simd->dso = dso;
	simd->machine = maps__machine(thread__maps(al->thread));
	simd_map__init(&simd->functions);
	simd_map__init(&simd->notes);
	simd->rest = (void *)(simd + 1);
	*simd->rest = (struct simd_function) { .dso = simd, .name = "[unknown]", .analysed = true };
	simd->rest->lack = open_file(simd, evsel);
	pr_debug("perf simd: %s the code of %s\n",
		 simd->rest->lack == LACKS_BOUNDS ? "reading" : "cannot read", dso__long_name(dso));
	return simd;
}

void simd_dso__delete(struct simd_dso *simd)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!simd)
		return;

	hashmap__for_each_entry((&simd->functions), entry, bucket) {
		struct simd_function *function = entry->pvalue;

		simd_function__free_lines(function);
		simd_graph__exit(&function->graph);
	}
	simd_map__exit(&simd->functions);
	simd_map__exit(&simd->notes);
	elf_image__close(&simd->image);
	memset(recent, 0, sizeof(recent));
	simd_site__forget();
	free(simd);
}

/* Not through the image or the dso's cache, which would keep the pages. */
size_t simd_dso__read(struct simd_dso *simd, u64 addr, u8 *bytes, size_t size)
{
	ssize_t got = 0;
	int fd;

	if (simd->rest->lack == LACKS_BOUNDS && dso__data_get_fd(simd->dso, simd->machine, &fd)) {
		got = pread(fd, bytes, size, addr);
		dso__data_put_fd(simd->dso);
	}
	return max_t(ssize_t, got, 0);
}

bool simd_dso__is_64_bit(const struct simd_dso *simd)
{
	return simd->is_64_bit;
}

void *simd_dso__notes(struct simd_dso *simd, u64 addr, size_t size, bool create)
{
	return simd ? simd_map__get(&simd->notes, addr, create ? size : 0) : NULL;
}

struct function_text {
	struct simd_text text;
	struct simd_function *function;
};

static const u8 *data_at(const struct simd_text *text, u64 address, u64 size)
{
	struct simd_function *function = container_of(text, struct function_text, text)->function;

	return elf_image__at(&function->dso->image, address, size);
}

static bool never_returns(const struct simd_text *text, s64 offset)
{
	static const char * const names[] = {
		"abort*", "exit", "exit@*", "_exit*", "__assert*fail*", "__*_chk_fail*", "*longjmp*",
		"__cxa_throw*", "__cxa_rethrow*", "_Unwind_Resume*", "std::__throw_*", "*terminate*",
		"core::panicking::*", "runtime.panic*", "runtime.gopanic", "_gfortran_*error*",
		"_gfortran_stop*",
	};
	struct simd_function *function = container_of(text, struct function_text, text)->function;
	struct symbol *sym = dso__find_symbol(function->dso->dso, function->start + offset);

	/* Go starts a function anew after its stack has grown. That is no loop either. */
	if (sym && strstarts(sym->name, "runtime.morestack"))
		return true;
	for (size_t i = 0; sym && i < ARRAY_SIZE(names); i++) {
		if (strglobmatch(sym->name, names[i]))
			return true;
	}
	return false;
}

static enum simd_lack analyse(struct simd_function *function)
{
	u64 size = function->size;
	struct simd_dso *simd = function->dso;
	struct function_text own = {
		{ NULL, size, elf_image__address(&simd->image, function->start), simd->is_64_bit,
		  data_at, never_returns },
		function,
	};
	enum simd_lack lack = simd->rest->lack;
	u8 *bytes = lack == LACKS_BOUNDS && size <= MAX_FUNCTION_SIZE ? malloc(size) : NULL;

	own.text.bytes = bytes;
	if (bytes && size && simd_dso__read(simd, function->start, bytes, size) == size &&
	    !simd_graph__build(&function->graph, &own.text)) {
		pr_debug("perf simd: %s has %u blocks and %u loops\n", function->name,
			 function->graph.nr_blocks, function->graph.nr_loops);
		lack = LACKS_NOTHING;
	}
	free(bytes);
	return lack;
}

static struct simd_function *find_function(struct simd_dso *simd, const struct addr_location *al)
{
	u64 address = elf_image__address(&simd->image, al->addr), first, last;
	u64 start = al->sym ? al->sym->start : 0, size = al->sym ? symbol__size(al->sym) : 0;
	struct simd_function *function;
	bool named = al->sym;

	/* The pages of a large library's .eh_frame would soon be most of perf's memory. */
	if (++simd->lookups % 32 == 0)
		madvise((void *)simd->image.bytes, simd->image.size, MADV_DONTNEED);

	/* perf stretches a symbol that has no size over the stripped functions behind it. */
	if (elf_image__function(&simd->image, address, &first, &last) &&
	    (!named || al->addr - (address - first) > start)) {
		named = false;
		start = al->addr - (address - first);
		size = last - first;
	} else if (!named) {
		return simd->rest;
	}

	function = simd_map__get(&simd->functions, start,
				 sizeof(*function) + (named ? 0 : sizeof("0x") + 16));
	if (function && !function->dso) {
		*function = (struct simd_function) { .dso = simd, .start = start, .size = size };
		function->name = named ? al->sym->name : function->address_name;
		function->analysed = simd->rest->lack != LACKS_BOUNDS;
		function->lack = function->analysed ? simd->rest->lack : LACKS_NOTHING;
		if (!named)
			sprintf(function->address_name, "0x%" PRIx64, first);
	}
	/* In a damaged file, two functions can claim one start. */
	return function && al->addr - start >= function->size ? simd->rest : function;
}

bool simd_place__find_function(struct simd_place *place, const struct addr_location *al,
			       struct evsel *evsel)
{
	struct simd_dso *simd = simd_dso__of(al, evsel);
	struct simd_place *known = &recent[(al->addr ^ al->addr >> 10) % NR_RECENT];

	if (!simd)
		return false;

	if (!known->function || known->function->dso != simd || known->addr != al->addr)
		*known = (struct simd_place) { find_function(simd, al), al->addr, 0 };
	*place = *known;
	return place->function;
}

void simd_place__find_block(struct simd_place *place)
{
	struct simd_function *function = place->function;

	if (!function->analysed)
		function->lack = analyse(function);
	function->analysed = true;
	place->block = simd_graph__block_at(&function->graph, place->addr - function->start);
}

bool simd_place__find(struct simd_place *place, const struct addr_location *al, struct evsel *evsel)
{
	if (!simd_place__find_function(place, al, evsel))
		return false;
	simd_place__find_block(place);
	return true;
}

enum simd_lack simd_place__lack(const struct simd_place *place)
{
	const struct simd_function *function = place->function;

	return function->lack ?: function->graph.blocks[place->block].unknown ? LACKS_DECODING :
										LACKS_NOTHING;
}
