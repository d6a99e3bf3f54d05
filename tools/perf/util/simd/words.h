/* SPDX-License-Identifier: GPL-2.0 */
/* Options that take a list of words, such as --fail-on nan,inf. */
#ifndef __PERF_SIMD_WORDS_H
#define __PERF_SIMD_WORDS_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/*
 * Add a bit to @bits for each of the @nr @words that is in @list. Fail if @list has
 * another word, or none at all.
 */
static inline bool simd__parse_words(const char *list, const char * const *words, int nr,
				     unsigned int *bits)
{
	static const char separators[] = ", \t\r\n";

	list += strspn(list, separators);
	do {
		size_t length = strcspn(list, separators);
		int i = 0;

		while (i < nr &&
		       (strlen(words[i]) != length || strncasecmp(list, words[i], length)))
			i++;
		if (i == nr)
			return false;

		*bits |= 1U << i;
		list += length;
		list += strspn(list, separators);
	} while (*list);
	return true;
}

#endif /* __PERF_SIMD_WORDS_H */
