/* SPDX-License-Identifier: GPL-2.0 */
/* Hash tables whose keys are numbers or pointers, and whose values come from malloc(). */
#ifndef __PERF_SIMD_TABLE_H
#define __PERF_SIMD_TABLE_H

#include <linux/types.h>

#include "../hashmap.h"

/* A table that is all zeros is empty, and ready for use. */
struct simd_table {
	struct hashmap map;
};

/* Free the table and its values. It is then empty again. */
void simd_table__exit(struct simd_table *table);
void *simd_table__find(const struct simd_table *table, long key);
/* Find the value of @key, or add one of @size zero bytes. Return NULL if memory is short. */
void *simd_table__get(struct simd_table *table, long key, size_t size);
/* Remove @key, and free its value. */
void simd_table__remove(struct simd_table *table, long key);

static inline size_t simd_table__size(const struct simd_table *table)
{
	return table->map.sz;
}

/* @entry->key and @entry->pvalue are each key and its value. A break does not end the loop. */
#define simd_table__for_each(table, entry)						\
	for (size_t bucket__ = 0; bucket__ < (table)->map.cap; bucket__++)		\
		for (struct hashmap_entry *entry = (table)->map.buckets[bucket__];	\
		     entry; entry = entry->next)

/* Add @value to @hash, to make one key of several numbers. */
static inline u64 simd_hash__add(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 29;
}

/* A copy of @text that lives as long as perf. Equal texts get the same pointer. */
const char *simd_text__intern(const char *text);

#endif /* __PERF_SIMD_TABLE_H */
