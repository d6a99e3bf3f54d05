/* SPDX-License-Identifier: GPL-2.0 */
/* The code of the functions that have samples. It is analysed once, and kept with its dso. */
#ifndef __PERF_SIMD_CODE_H
#define __PERF_SIMD_CODE_H

#include "loops.h"

struct addr_location;
struct evsel;
struct map;

/* Why a function's code is not known */
enum simd_lack {
	LACKS_NOTHING,
	LACKS_FILE,
	LACKS_JITDUMP,
	LACKS_KERNEL,
	/* Neither a symbol nor .eh_frame gives its bounds, or it is too large. */
	LACKS_BOUNDS,
	LACKS_DECODING,
	NR_SIMD_LACKS
};

struct simd_function {
	struct simd_dso *dso;
	/* As in a symbol */
	u64 start, size;
	const char *name;
	/* These two are valid once it has been analysed. */
	bool analysed;
	enum simd_lack lack;
	struct simd_graph graph;
	/* For each loop, once it has been looked for */
	struct simd_line *lines;
	char address_name[];
};

/* The place of a sample. All samples without a function have one for their dso in common. */
struct simd_place {
	struct simd_function *function;
	u64 addr;
	u32 block;
};

/* Return false if @al has no map, or if memory is short. */
bool simd_place__find(struct simd_place *place, const struct addr_location *al,
		      struct evsel *evsel);
/* The same in two steps, of which the second decodes the function and fills in the block. */
bool simd_place__find_function(struct simd_place *place, const struct addr_location *al,
			       struct evsel *evsel);
void simd_place__find_block(struct simd_place *place);
enum simd_lack simd_place__lack(const struct simd_place *place);
/* Read code at @addr, which counts as a symbol's does. Return how many bytes there are. */
size_t simd_dso__read(struct simd_dso *dso, u64 addr, u8 *bytes, size_t size);
bool simd_dso__is_64_bit(const struct simd_dso *dso);
/* Memory of @size for the caller's notes on @addr, which starts as zeros; or only look for it. */
void *simd_dso__notes(struct simd_dso *dso, u64 addr, size_t size, bool create);

/* A map for keys that are pointers or numbers, and whose values come from malloc(). */
struct hashmap;
void simd_map__init(struct hashmap *map);
void simd_map__exit(struct hashmap *map);
/* Return the value of @key. If there is none, add @size zero bytes, or return NULL for 0. */
void *simd_map__get(struct hashmap *map, long key, size_t size);

#endif /* __PERF_SIMD_CODE_H */
