// SPDX-License-Identifier: GPL-2.0
/* Eight digits are worked out side by side, one in each byte of a word. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <linux/types.h>

#include "digits.h"

#define EACH_BYTE	0x0101010101010101ULL
#define TEN_TO_8	100000000

/* The first digit is in the lowest byte. */
static void put_eight(u64 digits, char *at)
{
	u64 text = htole64(digits + '0' * EACH_BYTE);

	memcpy(at, &text, sizeof(text));
}

static u64 hex_digits(u32 number)
{
	u64 digits = number >> 16 | (u64)(number & 0xffff) << 32;

	digits = (digits >> 8 | digits << 16) & 0x00ff00ff00ff00ffULL;
	digits = (digits >> 4 | digits << 8) & 0xf * EACH_BYTE;
	/* From 10 on, skip what is between '9' and 'a'. */
	return digits + ((digits + 6 * EACH_BYTE) >> 4 & EACH_BYTE) * ('a' - '9' - 1);
}

char *digits__put_hex(u64 number, char *at)
{
	unsigned int zeros = __builtin_clzll(number | 1) / 4;

	number <<= 4 * zeros;
	at = mempcpy(at, "0x", 2);
	put_eight(hex_digits(number >> 32), at);
	put_eight(hex_digits(number), at + 8);
	return at + 16 - zeros;
}

static u64 decimal_digits(u32 number)
{
	u64 fours = number / 10000 | (u64)(number % 10000) << 32;
	/* For numbers this small, these products and shifts divide by 100 and by 10. */
	u64 hundreds = fours * 10486 >> 20 & 0x0000007f0000007fULL;
	u64 twos = hundreds | (fours - 100 * hundreds) << 16;
	u64 tens = twos * 103 >> 10 & 0x000f000f000f000fULL;

	return tens | (twos - 10 * tens) << 8;
}

static inline char *put_up_to_eight(u32 number, char *at)
{
	u64 digits = decimal_digits(number);
	unsigned int zeros = __builtin_ctzll(digits | 1ULL << 56) / 8;

	put_eight(digits >> 8 * zeros, at);
	return at + 8 - zeros;
}

/* Half of all doubles have 16 digits and half have 17, so no branch tells them apart. */
static inline char *put_up_to_17(u64 number, char *at)
{
	u32 high = number / TEN_TO_8, first = high / TEN_TO_8;
	unsigned int zeros;
	u64 middle;

	if (!high)
		return put_up_to_eight(number, at);

	middle = decimal_digits(high % TEN_TO_8);
	zeros = __builtin_ctzll(middle | !!first) / 8;
	*at = '0' + first;
	at += !!first;
	put_eight(middle >> 8 * zeros, at);
	put_eight(decimal_digits(number % TEN_TO_8), at + 8 - zeros);
	return at + 16 - zeros;
}

char *digits__put(u64 number, char *at)
{
	if (number < TEN_TO_8)
		return put_up_to_eight(number, at);

	at = put_up_to_17(number / TEN_TO_8, at);
	put_eight(decimal_digits(number % TEN_TO_8), at);
	return at + 8;
}

/* Move the @nr digits behind @at to where they belong in a text without an exponent. */
static char *place_point(char *at, int nr, int point)
{
	char *digits = at + 1, *end;

	if (point >= nr)
		return mempcpy(memmove(at, digits, nr) + nr, "000000", point - nr);
	if (point > 0) {
		memmove(at, digits, point);
		at[point] = '.';
		return digits + nr;
	}

	end = memmove(at + 2 - point, digits, nr) + nr;
	memcpy(at, "0.000000", 2 - point);
	return end;
}

char *decimal__put(struct decimal number, char *at)
{
	char *end = put_up_to_17(number.digits, at + 1);
	int nr = end - (at + 1), point = nr + number.exponent, exponent = abs(point - 1);
	int len = nr + (nr > 1) + 4;

	if (exponent < len && (point > 0 || 2 - point + nr <= len))
		return place_point(at, nr, point);

	at[0] = at[1];
	at[1] = '.';
	end -= nr == 1;
	*end++ = 'e';
	*end++ = "+-"[point < 1];
	*end = '0' + exponent / 100;
	end += exponent >= 100;
	*end++ = '0' + exponent / 10 % 10;
	*end++ = '0' + exponent % 10;
	return end;
}
