/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SIMD_NAMES_H
#define __PERF_SIMD_NAMES_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* Set a bit for each of the @nr @names that is in @list. Fail if it has another word, or none. */
static inline bool simd__parse_names(const char *list, const char * const *names, int nr,
				     unsigned int *bits)
{
	static const char separators[] = ", \t\r\n";

	for (*bits = 0; *(list += strspn(list, separators));) {
		size_t len = strcspn(list, separators);
		int i = 0;

		while (i < nr && (strlen(names[i]) != len || strncasecmp(list, names[i], len)))
			i++;
		if (i == nr)
			return false;
		*bits |= 1U << i;
		list += len;
	}
	return *bits;
}

#endif /* __PERF_SIMD_NAMES_H */
