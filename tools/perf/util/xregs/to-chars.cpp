// SPDX-License-Identifier: GPL-2.0
#include <algorithm>
#include <charconv>
#include <cstdlib>

extern "C" {
#include "to-chars.h"
}

char *to_chars__decimal(uint64_t number, char *at)
{
	return std::to_chars(at, at + TO_CHARS_LEN, number).ptr;
}

char *to_chars__hex(uint64_t number, char *at)
{
	return std::to_chars(std::copy_n("0x", 2, at), at + TO_CHARS_LEN, number, 16).ptr;
}

template <typename... Format>
static char *put(double value, bool single, char *at, Format... format)
{
	return single ? std::to_chars(at, at + TO_CHARS_LEN, (float)value, format...).ptr :
			std::to_chars(at, at + TO_CHARS_LEN, value, format...).ptr;
}

char *to_chars__float(double value, bool single, char *at)
{
	char digits[TO_CHARS_LEN], *end = put(value, single, at), *last;

	if (value < (single ? 0x1p24 : 0x1p53) || std::find(at, end, 'e') != end)
		return end;

	/* A large integer comes with all its digits. Zero the needless ones, as the kernel does. */
	last = std::find(digits, put(value, single, digits, std::chars_format::scientific), 'e');
	std::fill(std::remove_copy(digits, last, at, '.'), end, '0');
	return end;
}

int to_chars__exponent(double value, bool single)
{
	char text[TO_CHARS_LEN + 1], *end = put(value, single, text, std::chars_format::scientific);

	*end = '\0';
	return atoi(std::find(text, end, 'e') + 1);
}
