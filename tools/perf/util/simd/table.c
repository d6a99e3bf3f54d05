// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/compiler.h>
#include <linux/zalloc.h>

#include "../strlist.h"
#include "table.h"

static size_t hash_key(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool is_same_key(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

void simd_table__exit(struct simd_table *table)
{
	simd_table__for_each(table, entry)
		free(entry->pvalue);
	hashmap__clear(&table->map);
}

void *simd_table__find(const struct simd_table *table, long key)
{
	void *value = NULL;

	if (table->map.hash_fn)
		hashmap__find(&table->map, key, &value);
	return value;
}

void *simd_table__get(struct simd_table *table, long key, size_t size)
{
	void *value = simd_table__find(table, key);

	if (value)
		return value;

	if (!table->map.hash_fn)
		hashmap__init(&table->map, hash_key, is_same_key, NULL);
	value = zalloc(size);
	if (value && hashmap__add(&table->map, key, value))
		zfree(&value);
	return value;
}

void simd_table__remove(struct simd_table *table, long key)
{
	void *value;

	if (table->map.hash_fn && hashmap__delete(&table->map, key, NULL, &value))
		free(value);
}

const char *simd_text__intern(const char *text)
{
	static struct strlist *texts;

	if (!texts)
		texts = strlist__new(NULL, NULL);
	if (!texts || (!strlist__find(texts, text) && strlist__add(texts, text)))
		return "[out of memory]";
	return strlist__find(texts, text)->s;
}
